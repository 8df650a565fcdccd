import json
import shlex
import socket
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from app import about
from app.connect import claude_code_command
from auth.credentials import FILE_NAME, create_credentials, read_credentials
from tests.support import needs
from tests.support.server import ROOT, ServerProcess, call, http_client, run_command

HEAVY = {"mcp", "starlette", "uvicorn", "pydantic", "authlib", "httpx", "sqlite3", "structlog"}


def connect_line(output):
    (line,) = [line for line in output.splitlines() if "claude mcp add" in line]
    return shlex.split(line)


def assert_one_message(done, *words):
    assert done.returncode == 1
    (line,) = done.stderr.splitlines()
    assert line.startswith("brainllm: ")
    for word in words:
        assert word in line


def test_help_does_not_import_the_server():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", ROOT / "brainllm.py", "--help"],
        capture_output=True,
        encoding="utf-8",
        check=True,
    )
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & HEAVY
    assert "serve" in done.stdout


def test_version(command, tmp_path):
    assert command(tmp_path, "--version").stdout == f"brainllm {about.VERSION}\n"


def test_init_shows_secrets_once_and_keeps_them(command, tmp_path):
    first = command(tmp_path, "init").stdout
    made = read_credentials(tmp_path)
    again = command(tmp_path, "init").stdout
    shown = command(tmp_path, "init", "--show-token").stdout

    assert read_credentials(tmp_path) == made
    for secret in (made.token, made.owner_password):
        assert secret in first
        assert secret in shown
        assert secret not in again
    assert connect_line(first)[-5:] == [
        "http://127.0.0.1:8000/mcp",
        "--header",
        "BrainLLM-Mode: lean",
        "--header",
        f"Authorization: Bearer {made.token}",
    ]


def test_what_init_stores_is_private(command, tmp_path):
    needs.posix()
    command(tmp_path / "brain", "init")
    assert stat.S_IMODE((tmp_path / "brain").stat().st_mode) == 0o700
    assert stat.S_IMODE((tmp_path / "brain" / FILE_NAME).stat().st_mode) == 0o600


@pytest.mark.parametrize(
    "setting",
    [
        {"MCP_AUTH_TOKEN": "my-own-token"},
        {"BRAINLLM_OWNER_PASSWORD": "my-own-password"},
        {"BRAINLLM_ALLOW_UNAUTHENTICATED_HTTP": "true"},
    ],
)
def test_init_makes_no_credential_when_the_owner_has_chosen(command, tmp_path, setting):
    done = command(tmp_path, "init", **setting)
    assert done.returncode == 0
    assert "my-own" not in done.stdout
    assert read_credentials(tmp_path) is None


def test_parallel_inits_agree_on_one_credential(tmp_path):
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(create_credentials, [tmp_path] * 4)) == {read_credentials(tmp_path)}


@pytest.mark.parametrize("token", ["plain", "with space", '$(reboot) `id` "it\'s" \\!'])
def test_the_connect_line_carries_any_token_through_a_shell(token):
    line = claude_code_command("http://[::1]:8000", token).removeprefix("claude ")
    shell = [needs.program("sh"), "-c", f"printf '%s\\n' {line}"]
    words = subprocess.check_output(shell, encoding="utf-8").splitlines()
    assert words[-3:] == ["http://[::1]:8000/mcp", "--header", f"Authorization: Bearer {token}"]


@pytest.mark.anyio
async def test_with_port_set_the_bare_command_serves_http_to_the_token_from_init(command, tmp_path):
    token = connect_line(command(tmp_path, "init").stdout)[-1].split()[-1]
    with ServerProcess(tmp_path, arguments=[], PORT=0, MCP_AUTH_TOKEN="") as server:
        async with http_client(server.url, token) as client:
            assert (await call(client, "start"))["status"] == "ready"
        assert server.events("started")[0]["oauth"] is True


def test_call_runs_a_tool_from_arguments_or_stdin(command, tmp_path):
    note = {"kind": "user", "title": "Tea", "body": "Sencha, 70 °C"}
    note_id = json.loads(command(tmp_path, "call", "remember", "-", stdin=json.dumps(note)).stdout)["noteId"]
    done = command(tmp_path, "call", "read", json.dumps({"ids": [note_id]}))
    assert done.returncode == 0
    assert "Sencha, 70 °C" in json.loads(done.stdout)["notes"][0]["content"]


@pytest.mark.parametrize(
    "arguments", [("remembr",), ("remember", '{"kind": "user", "title": " ", "body": "x"}'), ("read", "{}")]
)
def test_call_exits_with_1_when_the_tool_refuses(command, tmp_path, arguments):
    done = command(tmp_path, "call", *arguments)
    assert done.returncode == 1
    assert {"error", "detail", "hint"} <= json.loads(done.stdout).keys()


@pytest.mark.parametrize("text", ["{", "[1]", "", "[" * 100_000], ids=["cut", "list", "empty", "deep"])
def test_call_explains_bad_json(command, tmp_path, text):
    assert_one_message(command(tmp_path, "call", "read", text), "JSON", "For example")


@pytest.mark.parametrize("arguments", [(), ("init",), ("serve",), ("call", "start")])
def test_an_unknown_time_zone_gets_one_message_and_changes_nothing(command, tmp_path, arguments):
    assert_one_message(
        command(tmp_path, *arguments, BRAINLLM_TZ="Mars/Olympus"), "BRAINLLM_TZ", "Mars/Olympus"
    )
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("arguments", [("init",), ("serve", "--port", 0)])
def test_an_unwritable_data_directory_gets_one_message(tmp_path, arguments):
    (tmp_path / "file").touch()  # Not even root can make a folder inside a file.
    done = run_command(tmp_path / "file" / "brain", *arguments, MCP_AUTH_TOKEN="token")
    assert_one_message(done, str(tmp_path / "file" / "brain"), "BRAINLLM_DATA_DIR")


def test_the_server_never_invents_a_credential(command, tmp_path):
    done = command(tmp_path, "serve", "--port", 0)
    assert_one_message(done, "brainllm init", "MCP_AUTH_TOKEN", "BRAINLLM_ALLOW_UNAUTHENTICATED_HTTP")
    assert not list(tmp_path.iterdir())


def test_a_busy_port_gets_one_message(command, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        done = command(tmp_path, "serve", "--port", port, MCP_AUTH_TOKEN="token")
    assert_one_message(done, f"port {port}", "--port")


@pytest.mark.parametrize(("volume", "advice"), [("", "Attach Volume"), ("elsewhere", "BRAINLLM_DATA_DIR")])
def test_on_railway_a_brain_outside_a_volume_is_refused(command, tmp_path, volume, advice):
    railway = {"RAILWAY_ENVIRONMENT_ID": "1", "RAILWAY_VOLUME_MOUNT_PATH": volume and tmp_path / volume}
    done = command(tmp_path / "brain", "serve", "--port", 0, MCP_AUTH_TOKEN="token", **railway)
    assert_one_message(done, "erase the brain", advice)
    assert not list(tmp_path.iterdir())


def test_env_file_may_stand_before_or_after_the_command(command, tmp_path):
    env_file = tmp_path / "settings.env"
    env_file.write_text("BRAINLLM_PUBLIC_URL=https://brain.example", encoding="utf-8")
    for arguments in (("--env-file", env_file, "init"), ("init", "--env-file", env_file)):
        assert "https://brain.example/mcp" in connect_line(command(tmp_path, *arguments).stdout)
