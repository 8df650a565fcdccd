"""A real S3 server on loopback, `rclone serve s3`, behind a relay that can stall an upload or drop out."""

import os
import socket
import socketserver
import subprocess
import threading
from contextlib import contextmanager, suppress

from tests.support import needs
from tests.support.server import free_port, wait_until

KEY_ID, SECRET = "AKIATESTONLY", "not-a-real-secret-0123456789"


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

    def __init__(self, folder, relay):
        self.folder = folder  # where the server keeps the objects under `url`
        self.relay = relay
        self.access = {
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{relay.server_address[1]}",
            "AWS_ACCESS_KEY_ID": KEY_ID,
            "AWS_SECRET_ACCESS_KEY": SECRET,
        }

    def objects(self):
        return sorted(self.folder.glob("*/*.age"))


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def served_bucket(root):
    rclone, port = needs.program("rclone"), free_port()
    if (
        " s3 "
        not in subprocess.run([rclone, "serve", "--help"], capture_output=True, encoding="utf-8").stdout
    ):
        needs.missing("needs an rclone that has `serve s3`")
    (root / "memory").mkdir(parents=True)
    command = [rclone, "serve", "s3", root, f"--addr=127.0.0.1:{port}", f"--auth-key={KEY_ID},{SECRET}"]
    command += [f"--config={os.devnull}", "--dir-cache-time=0s", "--quiet"]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            wait_until(lambda: _listens(port), "the S3 server")
            with Relay(port) as relay:
                threading.Thread(target=relay.serve_forever, args=(0.05,), daemon=True).start()
                yield Bucket(root / "memory" / "brain", relay)
                relay.shutdown()
        finally:
            process.kill()
