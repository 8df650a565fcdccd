"""moto's S3 server on loopback, checking signatures and rights, behind a relay that can stall an upload or drop out."""

import json
import os
import socket
import socketserver
import subprocess
import sys
import threading
from contextlib import contextmanager, suppress
from xml.etree import ElementTree

import httpx

from brain.backups.offsite import places
from tests.support.server import free_port, wait_until


class Relay(socketserver.ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, port):
        super().__init__(("127.0.0.1", 0), _Pipe)
        self.port = port
        self.is_down = False
        self.allowance = None  # bytes that may still go up before all of them stall
        self.stalled = threading.Event()


class _Pipe(socketserver.BaseRequestHandler):
    def handle(self):
        relay = self.server
        with suppress(OSError), socket.create_connection(("127.0.0.1", relay.port)) as upstream:
            threading.Thread(target=self._answer, args=(upstream,), daemon=True).start()
            while (data := self.request.recv(65536)) and not relay.is_down:
                if relay.allowance is not None:
                    relay.allowance -= len(data)
                    if relay.allowance < 0:
                        relay.stalled.set()
                        continue
                upstream.sendall(data)
            upstream.shutdown(socket.SHUT_RDWR)

    def _answer(self, upstream):
        with suppress(OSError):
            while data := upstream.recv(65536):
                self.request.sendall(data)
            self.request.shutdown(socket.SHUT_RDWR)


class Bucket:
    url = "s3://memory/brain"

    def __init__(self, relay, key_id, secret):
        self.relay = relay
        self.access = {
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{relay.server_address[1]}",
            "AWS_ACCESS_KEY_ID": key_id,
            "AWS_SECRET_ACCESS_KEY": secret,
        }
        # Past the relay.
        self.place = places.Bucket("memory", "brain", f"http://127.0.0.1:{relay.port}", None, key_id, secret)


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def _set_up(http):
    """Makes the bucket, and a key with the rights that the manual asks for. Only these four go unsigned."""

    def iam(**form):
        scope = {"Authorization": "AWS4-HMAC-SHA256 Credential=none/20260101/us-east-1/iam/aws4_request"}
        return http.post("/", data=form | {"UserName": "brain"}, headers=scope).raise_for_status().text

    rights = ["s3:ListBucket", "s3:GetObject", "s3:PutObject", "s3:DeleteObject"]
    policy = {"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Action": rights, "Resource": "*"}]}
    http.put("/memory").raise_for_status()
    iam(Action="CreateUser")
    iam(Action="PutUserPolicy", PolicyName="copies", PolicyDocument=json.dumps(policy))
    key = ElementTree.fromstring(iam(Action="CreateAccessKey"))
    return key.findtext(".//{*}AccessKeyId"), key.findtext(".//{*}SecretAccessKey")


@contextmanager
def served_bucket():
    port = free_port()
    command = [sys.executable, "-m", "moto.server", "--host=127.0.0.1", f"--port={port}"]
    given = os.environ | {"INITIAL_NO_AUTH_ACTION_COUNT": "4", "AWS_EC2_METADATA_DISABLED": "true"}
    with subprocess.Popen(
        command, env=given, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as process:
        try:
            wait_until(lambda: _listens(port), "the S3 server")
            with httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=120, trust_env=False) as http:
                key = _set_up(http)
            with Relay(port) as relay:
                threading.Thread(target=relay.serve_forever, args=(0.05,), daemon=True).start()
                yield Bucket(relay, *key)
                relay.shutdown()
        finally:
            process.kill()
