"""The image, run as a host runs it. `make image` runs this.

Three containers run in turn behind nginx and TLS, with the search models off: one on a volume that root owns, one on
the same volume, and one that restores a copy onto an empty volume.
"""

import base64
import json
from contextlib import contextmanager
from types import SimpleNamespace

import httpx
import pytest

from benchmarks.sample_files import pdf
from tests.auth.harness import PASSWORD, answer_of, authorization_query, exchange_form, ticket_of
from tests.image import engines
from tests.image.engines import output
from tests.support.server import (
    MCP_HEADERS,
    PATIENCE,
    ServerProcess,
    free_port,
    run_command,
    tool_request,
    tool_result,
    wait_until,
)
from tests.support.sshd import key_pair, sshd
from tests.support.tls_proxy import tls_proxy

SERVICE_USER = "10001"


@pytest.fixture(scope="module")
def image(tmp_path_factory):
    with engines.chosen(tmp_path_factory.mktemp("engine")) as engine:
        config = engine.build()
        yield SimpleNamespace(
            engine=engine, entrypoint=config["Entrypoint"], health_check=config["Healthcheck"]["Test"][1:]
        )


@contextmanager
def deployed(image, folder, volumes, settings):
    """A new container. Gives a function that runs a command in it, and ends with SIGTERM."""
    container = image.engine.container(image.entrypoint, volumes, settings)
    with ServerProcess(folder, command=container.start, arguments=[]) as server:
        try:
            yield lambda *command: output(*container.inside, *command)
        finally:
            print(server.log)
            output(*container.terminate)
            status = server.wait()
        assert status == 0 and server.events("stopped") and not server.events("fault"), server.log


class Connector:
    """A client that signs in once, as Claude does."""

    def __init__(self, http):
        self._http = http
        assert "resource_metadata" in http.post("/mcp").headers["www-authenticate"]
        metadata = http.get("/.well-known/oauth-authorization-server").json()
        about = {"client_name": "Phone", "redirect_uris": [authorization_query("")["redirect_uri"]]}
        self._id = http.post(metadata["registration_endpoint"], json=about).json()["client_id"]
        page = http.get(metadata["authorization_endpoint"], params=authorization_query(self._id))
        approval = http.post("/authorize", data={"ticket": ticket_of(page), "password": PASSWORD})
        self._ask_for_tokens(exchange_form(self._id, answer_of(approval)["code"]))

    def refresh(self):
        token = self._tokens["refresh_token"]
        self._ask_for_tokens({"grant_type": "refresh_token", "client_id": self._id, "refresh_token": token})

    def call(self, tool, /, **arguments):
        headers = MCP_HEADERS | {"Authorization": f"Bearer {self._tokens['access_token']}"}
        reply = self._http.post("/mcp", json=tool_request(tool, **arguments), headers=headers)
        result = tool_result(reply.raise_for_status().json())
        assert "error" not in result, result
        return result

    def finds(self, query):
        return " ".join(" ".join(each["passages"]) for each in self.call("recall", query=query)["results"])

    def _ask_for_tokens(self, form):
        self._tokens = self._http.post("/token", data=form).raise_for_status().json()


def test_a_deploy_a_redeploy_and_the_loss_of_the_volume(image, tmp_path):
    port, public_port, ssh_port = free_port(), free_port(), free_port()
    origin, remote = f"https://127.0.0.1:{public_port}", tmp_path / "vault.git"
    output("git", "init", "--quiet", "--bare", remote)
    ssh_key, ssh_public_key = key_pair(tmp_path / "vault-key")
    backup_key = run_command(tmp_path, "backup-key", tmp_path / "key.txt").stdout.split("=")[-1].strip()
    volumes = {"/data": image.engine.volume(), "/copies": image.engine.volume()}

    with (
        sshd(tmp_path / "sshd", ssh_port, ssh_public_key) as ssh_origin,
        tls_proxy(tmp_path / "proxy", public_port, port) as trust,
        httpx.Client(base_url=origin, verify=trust, trust_env=False, timeout=PATIENCE) as http,
    ):
        settings = {
            "PORT": port,
            "BRAINLLM_HOST": "127.0.0.1",
            "BRAINLLM_PUBLIC_URL": origin,
            "BRAINLLM_TRUST_PROXY": "true",
            "BRAINLLM_OWNER_PASSWORD": PASSWORD,
            "BRAINLLM_EMBEDDING_MODEL": "off",
            "BRAINLLM_BACKUP_URL": "/copies",
            "BRAINLLM_BACKUP_KEY": backup_key,
            "BRAINLLM_VAULT_DIR": "/data/vault",
            "BRAINLLM_GIT_REMOTE": f"{ssh_origin}{remote}",
            "BRAINLLM_GIT_SSH_KEY": ssh_key,
        }
        prepare = f"chown {SERVICE_USER} /copies && stat --format=%u /data"
        assert output(*image.engine.container(["sh", "-c", prepare], volumes, {}).start) == "0"

        def is_pushed(title):
            return title in output("git", "-C", remote, "log", "--all", "--name-only")

        with deployed(image, tmp_path, volumes, settings) as run:
            run(*image.health_check)
            run("/opt/brainllm/bin/python", "-c", "import app.cli, onnx, onnxruntime, tokenizers")
            assert run("python", "--version").startswith("Python 3.13.")
            assert http.get("/ready").json() == {"status": "ready"}
            client = Connector(http)
            note = client.call("remember", kind="user", title="Boiler", body="Serviced in March.")
            content = base64.b64encode(pdf(["The warranty covers the heat exchanger."])).decode()
            file = {"title": "warranty.pdf", "mime": "application/pdf", "encoding": "base64"}
            client.call("attach", noteId=note["noteId"], content=content, **file)
            wait_until(lambda: "heat exchanger" in client.finds("exchanger"), "the PDF's text")
            wait_until(lambda: is_pushed("Boiler"), "a push")
            # The command finds the server's brain, and leaves nothing that only root can write.
            assert "Boiler" in run("brainllm", "call", "recall", json.dumps({"query": "serviced"}))
            assert run("find", "/data", "-ignore_readdir_race", "!", "-uid", SERVICE_USER) == ""

        with deployed(image, tmp_path, volumes, settings) as run:
            assert ssh_host_key(tmp_path) in run("cat", "/data/ssh/known_hosts")
            assert "March" in client.finds("serviced")
            client.refresh()
            client.call("remember", kind="user", title="Bicycle", body="The frame number is WX42.")
            wait_until(lambda: is_pushed("Bicycle"), "a push from the second container")
            run("brainllm", "backup")
            starts = run("find", "/copies", "-name", "*.age", "-exec", "head", "-qn1", "{}", "+")
            assert set(starts.splitlines()) == {"age-encryption.org/v1"}

        secret = (tmp_path / "key.txt").read_text(encoding="utf-8").split()[-1]
        # With no vault, so that the notes can come only from the copy.
        settings = {
            name: value for name, value in settings.items() if "GIT" not in name and "VAULT" not in name
        }
        settings |= {"BRAINLLM_RESTORE": "latest", "BRAINLLM_BACKUP_SECRET_KEY": secret}
        with deployed(image, tmp_path, volumes | {"/data": image.engine.volume()}, settings):
            assert "WX42" in client.finds("frame number")
            wait_until(lambda: "heat exchanger" in client.finds("exchanger"), "the PDF's text, restored")


def ssh_host_key(folder):
    return (folder / "sshd/host.pub").read_text(encoding="utf-8").strip()
