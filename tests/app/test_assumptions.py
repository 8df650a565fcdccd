"""What we rely on in clients, hosts and libraries."""

import json
import os
import socket
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from app.mcp.hosted import HostedTools
from app.setup.clients import client_named, entry_for
from brain.caller import CLI
from brain.policy.core.paging import MOST_CHARS
from tests.support import needs
from tests.support.server import (
    ROOT,
    TOKEN,
    ServerProcess,
    call,
    http_client,
    serving,
    stdio_client,
    wait_until,
)


@pytest.mark.parametrize(
    "module", ["brain.search.semantic.embedding", "brain.search.semantic.bert_to_onnx", "brain.home"]
)
def test_the_model_libraries_keep_no_telemetry(tmp_path, module):
    needs.module("onnxruntime")
    script = (
        f"import {module}, onnxruntime, huggingface_hub.constants as hub; print(hub.HF_HUB_DISABLE_TELEMETRY)"
    )
    # A bare environment, since onnxruntime is quiet anyway where CI is set. Should this fail, nothing gets out.
    with socket.create_server(("127.0.0.1", 0)) as proxy:
        environment = {
            **dict.fromkeys(("HOME", "TMPDIR", "USERPROFILE", "LOCALAPPDATA"), str(tmp_path)),
            "SYSTEMROOT": os.environ.get("SYSTEMROOT", ""),
            "https_proxy": f"http://127.0.0.1:{proxy.getsockname()[1]}",
            "ORT_DISABLE_TELEMETRY": "0",
        }
        done = subprocess.run(
            [sys.executable, "-c", script], cwd=ROOT, env=environment, capture_output=True, check=True
        )
    assert list(tmp_path.rglob("*")) == []
    assert done.stdout.strip() == b"True"


@pytest.mark.anyio
@pytest.mark.parametrize("mode", ["core", "lean"])
async def test_tools_declare_a_closed_world_and_their_larger_results(tmp_path, mode):
    with serving(tmp_path, BRAINLLM_MODE=mode) as server:
        async with http_client(server.url) as client:
            tools = (await client.list_tools()).tools
        hosted = HostedTools(server.origin, TOKEN)
        assert hosted.listing(CLI) == server.toolbox.listing(CLI)
        hosted.close()
    assert {tool.annotations.open_world_hint for tool in tools} == {False}
    larger = {tool.name: tool.meta for tool in tools if tool.meta}
    assert {"read", "recall"} <= larger.keys() and "remember" not in larger
    assert all(meta == {"anthropic/maxResultSizeChars": MOST_CHARS} for meta in larger.values())


@pytest.mark.anyio
async def test_the_entry_starts_a_per_user_install_from_inside_another_project(tmp_path, monkeypatch):
    base = tmp_path / "user"
    site = Path(sysconfig.get_path("purelib", sysconfig.get_preferred_scheme("user"), {"userbase": base}))
    site.mkdir(parents=True)
    (site / "install.pth").write_text(f"{ROOT}\n{sysconfig.get_path('purelib')}\n", encoding="utf-8")
    (project := tmp_path / "project").mkdir()
    for name in ("app", "auth", "brain", "brainllm", "typer"):
        (project / f"{name}.py").write_text("raise SystemExit('not ours')", encoding="utf-8")
    monkeypatch.setenv("PYTHONUSERBASE", str(base))
    entry = entry_for(client_named("cursor"), tmp_path / "data", None, None, None, "lean")
    monkeypatch.delenv("PYTHONUSERBASE")
    monkeypatch.chdir(project)
    outside_the_venv = [sys._base_executable, *entry["args"]]
    async with stdio_client(tmp_path, command=outside_the_venv, PYTHONPATH=project, **entry["env"]) as client:
        assert (await call(client, "start"))["status"] == "ready"


def test_claude_desktop_is_found_inside_its_windows_package(tmp_path, monkeypatch):
    usual, package = tmp_path / "Roaming/Claude", tmp_path / "Packages/Claude_abc123"
    monkeypatch.setattr("platformdirs.user_config_path", lambda *_, **__: usual)

    def folder():
        return client_named("claude-desktop", {"LOCALAPPDATA": str(tmp_path)}).file.parent

    assert folder() == usual
    package.mkdir(parents=True)
    own = package / "LocalCache/Roaming/Claude"
    assert folder() == own
    usual.mkdir(parents=True)
    assert folder() == usual
    own.mkdir(parents=True)
    assert folder() == own


def test_oauth_offers_offline_access_and_the_challenge_names_the_scope(tmp_path):
    with serving(tmp_path, BRAINLLM_OWNER_PASSWORD="a long enough owner password") as server:
        offered = [
            server.http.get(f"/.well-known/oauth-{name}").json()["scopes_supported"]
            for name in ("authorization-server", "protected-resource")
        ]
        assert offered == [["brain", "offline_access"], ["brain"]]
        assert 'scope="brain"' in server.http.post("/mcp").headers["www-authenticate"]


def test_a_log_line_has_a_message_and_a_level(tmp_path):
    (tmp_path / "backups").touch()
    with ServerProcess(tmp_path) as server:
        server.http.get("/nowhere")
        server.tool("backup")
        wait_until(lambda: len(server.events("request")) == 2)
    lines = {(line["level"], line["message"]) for line in map(json.loads, server.lines)}
    assert {("info", "started http"), ("info", "request GET unknown 404")} <= lines
    assert any(level == "error" and message.endswith(" 503") for level, message in lines)
