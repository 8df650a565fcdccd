"""Other people's clients against a real server. `make interop` installs them and runs this file.

Their versions are in package.json, and they go into the virtual environment's folder. Checked outside this file: after
`brainllm setup`, Claude Code and Gemini CLI connect over stdio, and Codex lists the server.
"""

import json
import os
import re
import shlex
import subprocess
import threading
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

import httpx
import pytest
from selectolax.lexbor import LexborHTMLParser

from app.connect import claude_code_command
from auth.oauth.public_fetch import PublicFetcher, Unreachable
from tests.support.server import (
    BEARER,
    COMMAND,
    PATIENCE,
    TOKEN,
    environment,
    free_port,
    greeting,
    serving,
    tool_request,
    tool_result,
)

MODULES = Path(os.environ["INTEROP_MODULES"]).resolve()
PASSWORD = "a long enough password"
HEADER = f"Authorization: {BEARER['Authorization']}"
CONSENT_URL = r"http://127\.0\.0\.1:\d+/authorize\?[^\s\x07\x1b]+"

# Each scenario that needs no fixture, and those of its checks that do.
SCENARIOS = {
    ("2025-11-25", "server-initialize"): set(),
    ("2025-11-25", "ping"): set(),
    ("2025-11-25", "tools-list"): set(),
    ("2025-11-25", "dns-rebinding-protection"): set(),
    ("2026-07-28", "tools-list"): set(),
    ("2026-07-28", "dns-rebinding-protection"): set(),
    ("2026-07-28", "http-header-validation"): set(),
    ("2026-07-28", "server-stateless"): {  # These need a fixture tool.
        "sep-2575-missing-capability-http-400",
        "sep-2575-server-rejects-undeclared-capability",
    },
    ("2026-07-28", "caching"): set(),
    ("2026-07-28", "sep-2164-resource-not-found"): set(),
    **{
        (version, scenario): set()
        for version in ("2025-11-25", "2026-07-28")
        for scenario in ("prompts-list", "resources-list", "completion-complete")
    },
}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    # Nothing is fetched from outside: Claude Code's client document comes from the built-in stand-in.
    with (
        mock.patch.object(PublicFetcher, "get", side_effect=Unreachable("is not fetched in tests")),
        serving(tmp_path_factory.mktemp("brain"), BRAINLLM_OWNER_PASSWORD=PASSWORD) as served,
    ):
        yield served


@pytest.fixture(scope="module")
def open_server(tmp_path_factory):
    """The conformance suite's server scenarios cannot send a token."""
    settings = {"MCP_AUTH_TOKEN": "", "BRAINLLM_ALLOW_UNAUTHENTICATED_HTTP": "true"}
    with serving(tmp_path_factory.mktemp("brain"), **settings) as served:
        yield served


@pytest.fixture
def start(tmp_path):
    """Starts a client with an empty home, so that the developer's own accounts and servers stay out of it."""
    base = environment(tmp_path / "brain", HOME=tmp_path, NO_COLOR=1, NODE_PATH=MODULES)
    environ = {
        name: value for name, value in base.items() if not re.match("CLAUDE|ANTHROPIC|XDG_|MCP_", name)
    }
    environ["PATH"] = f"{MODULES / '.bin'}{os.pathsep}{environ['PATH']}"
    environ["CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC"] = "1"

    @contextmanager
    def started(*command, stdin=subprocess.PIPE, stdout=subprocess.PIPE):
        options = {"cwd": tmp_path, "env": environ, "encoding": "utf-8", "stdin": stdin, "stdout": stdout}
        with subprocess.Popen([str(word) for word in command], **options) as process:
            watchdog = threading.Timer(2 * PATIENCE, process.kill)
            watchdog.start()
            try:
                yield process
            finally:
                watchdog.cancel()
                process.kill()

    return started


@pytest.fixture
def run(start):
    def output_of(*command, check=True):
        with start(*command) as process:
            output, _ = process.communicate()
        assert process.returncode == 0 or not check, output
        return output

    return output_of


def first_match(pattern, lines):
    return next(found[0] for line in lines if (found := re.search(pattern, line)))


def approve(server, consent_url):
    """Does the owner's part, and returns the URL that the browser is sent back to."""
    page = LexborHTMLParser(server.http.get(consent_url).text)
    form = {field.attrs["name"]: field.attrs["value"] for field in page.css("[name=ticket], [checked]")}
    response = server.http.post("/authorize", data=form | {"password": PASSWORD, "decision": "approve"})
    assert response.status_code == 303
    return httpx.URL(response.headers["location"])


def failed_checks(results):
    checks = [check for path in results.rglob("checks.json") for check in json.loads(path.read_bytes())]
    assert any(check["status"] == "SUCCESS" for check in checks)
    print(sum(check["status"] == "SUCCESS" for check in checks), "checks passed")
    return {check["id"]: check.get("errorMessage") for check in checks if check["status"] == "FAILURE"}


@pytest.mark.parametrize(("version", "scenario"), SCENARIOS)
def test_conformance_of_the_server(run, open_server, tmp_path, version, scenario):
    options = "--scenario", scenario, "--spec-version", version, "--output-dir", "results"
    run("conformance", "server", "--url", open_server.url, *options, check=False)
    failed = failed_checks(tmp_path / "results")
    assert failed.keys() == SCENARIOS[version, scenario], failed


def test_conformance_of_the_authorization_server(start, server, tmp_path):
    port = free_port()
    client = {"redirect_uris": [f"http://127.0.0.1:{port}/callback"], "token_endpoint_auth_method": "none"}
    client_id = server.http.post("/register", json=client).json()["client_id"]
    options = "--client-id", client_id, "--port", port, "--resource", server.url, "--output-dir", "results"
    with start("conformance", "authorization", "--url", server.origin, *options) as suite:
        server.http.get(approve(server, first_match(CONSENT_URL, suite.stdout)))
        output, _ = suite.communicate()
    assert suite.returncode == 0, output
    assert failed_checks(tmp_path / "results") == {}


def test_the_typescript_sdk_registers_signs_in_refreshes_and_calls(start, server):
    script = Path(__file__).with_name("sdk_client.cjs")
    with start("node", script, server.origin, "http://127.0.0.1/callback") as client:
        code = approve(server, first_match(CONSENT_URL, client.stdout)).params["code"]
        report, _ = client.communicate(f"{code}\n")
    assert json.loads(report) == {"http": "ready", "sse": "ready", "refreshed": "ready", "rotated": True}


def test_the_inspector_finds_the_schemas_portable_and_calls_a_tool(run, server):
    inspector = "mcp-inspector", "--cli", server.url, "--transport", "http", "--header", HEADER, "--method"
    assert json.loads(run(*inspector, "tools/list", "--strict"))["tools"]
    arguments = "kind=user", "title=Inspected", "body=Seen"
    result = json.loads(run(*inspector, "tools/call", "--tool-name", "remember", "--tool-arg", *arguments))
    assert tool_result({"result": result})["action"] == "created"


def test_mcp_remote_bridges_stdio_to_the_server(start, server):
    with start("mcp-remote", server.url, free_port(), "--header", HEADER) as bridge:
        for message in (greeting(), tool_request("start") | {"id": 2}):
            print(json.dumps(message), file=bridge.stdin, flush=True)
            reply = json.loads(bridge.stdout.readline())
    assert tool_result(reply)["status"] == "ready"


def connected(listing):
    return {line.partition(":")[0] for line in listing.splitlines() if line.endswith(" Connected")}


def test_claude_code_connects_over_every_transport(run, server):
    run(*shlex.split(claude_code_command(server.origin, TOKEN)))
    run("claude", "mcp", "add", "--transport", "sse", "legacy", f"{server.origin}/sse", "--header", HEADER)
    run("claude", "mcp", "add", "local", "--", *COMMAND)
    run("claude", "mcp", "add", "--transport", "http", "stranger", server.url, "--header", f"{HEADER}x")
    assert connected(run("claude", "mcp", "list")) == {"brainllm", "legacy", "local"}


def test_claude_code_signs_in_with_its_client_document(start, run, server):
    run(*shlex.split(claude_code_command(server.origin, None)))
    ours, theirs = os.openpty()  # It signs in only at a terminal.
    with (
        os.fdopen(ours, encoding="utf-8", errors="replace") as screen,
        start("claude", "mcp", "login", "--no-browser", "brainllm", stdin=theirs, stdout=theirs) as login,
    ):
        os.close(theirs)
        consent_url = first_match(CONSENT_URL, screen)
        assert httpx.URL(consent_url).params["client_id"].startswith("https://claude.ai/")
        server.http.get(approve(server, consent_url))
        assert login.wait() == 0
    assert connected(run("claude", "mcp", "list")) == {"brainllm"}
