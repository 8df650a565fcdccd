"""The plain API, `--url`, `context`, `save` and `setup`."""

import json
import tomllib
from pathlib import Path

import jsonschema
import pytest

from app import about
from app.cli.paste_text import snapshot_in
from app.settings import NAMES
from brain.caller import CLI
from brain.errors import BrainError
from tests.support.server import BEARER, COMMAND, TOKEN, call, free_port, run_command, serving, stdio_client

ROOT = Path(__file__).parents[3]
SNAPSHOT = """Here is the snapshot, as {"asked": true}:

```json
{"project": "Tides", "version": "1.0.2", "facts": {"stack": ["Go"]}, "nextSteps": ["Tag a release"]}
```
"""


@pytest.fixture
def hosted(tmp_path):
    with serving(tmp_path / "hosted") as server:
        yield server


def test_the_api_has_the_gate_the_grants_and_fitting_statuses(hosted, tmp_path):
    def status(tool, headers=BEARER, **arguments):
        return hosted.http.post(f"/api/tools/{tool}", json=arguments, headers=headers).status_code

    note = hosted.http.post(
        "/api/tools/remember", json={"kind": "user", "title": "Tea", "body": "x"}, headers=BEARER
    ).json()["noteId"]
    token = run_command(tmp_path / "hosted", "token", "create", "viewer", "--access", "read").stdout.strip()
    viewer = {"Authorization": f"Bearer {token}"}
    assert status("recall", {}, query="tea") == hosted.http.get("/api/openapi.json").status_code == 401
    assert (status("recall", viewer, query="tea"), status("forget", viewer, noteId=note)) == (200, 403)
    assert status("revise", noteId=note, body="y", expectedVersion=7) == 409
    assert (status("nothing"), status("forget", noteId="absent"), status("recall", qery="x")) == (
        404,
        404,
        400,
    )
    assert hosted.http.post("/api/tools/start", content="[", headers=BEARER).json()["error"] == "invalid_json"
    assert hosted.http.get("/api/tools/start", headers=BEARER).status_code == 405
    paths = hosted.http.get("/api/openapi.json", headers=viewer).json()["paths"]
    assert "/api/tools/forget" not in paths
    quick = hosted.http.get("/api/openapi.json?results=false", headers=viewer)
    assert quick.json()["paths"].keys() == paths.keys() and '"passages"' not in quick.text
    jsonschema.validate(
        {"query": "tea"},
        paths["/api/tools/recall"]["post"]["requestBody"]["content"]["application/json"]["schema"],
    )
    result = paths["/api/tools/recall"]["post"]["responses"]["200"]["content"]["application/json"]["schema"]
    jsonschema.validate(
        hosted.http.post("/api/tools/recall", json={"query": "*"}, headers=viewer).json(), result
    )
    assert "passages" in result["properties"]["results"]["items"]["required"]


@pytest.mark.anyio
async def test_stdio_and_commands_reach_a_hosted_brain(hosted, tmp_path):
    local, token = tmp_path / "local", {"MCP_AUTH_TOKEN": TOKEN}
    async with stdio_client(local, command=[*COMMAND, "--url", hosted.url], PORT="1", **token) as client:
        listed = [tool.name for tool in (await client.list_tools()).tools]
        assert listed == [tool["name"] for tool in hosted.toolbox.listing(CLI)]
        await call(client, "remember", kind="user", title="Tea", body="Oolong.")
        assert (await client.call_tool("forget", {"noteId": "absent"})).is_error
    assert (
        "Oolong"
        in run_command(local, "call", "recall", '{"query": "tea"}', "--url", hosted.origin, **token).stdout
    )
    assert run_command(local, "--url", hosted.url, "save", stdin=SNAPSHOT, **token).returncode == 0
    assert (
        "Tag a release"
        in run_command(local, "context", "--project", "Tides", "--url", hosted.url, **token).stdout
    )
    assert "MCP_AUTH_TOKEN" in run_command(local, "call", "start", "--url", hosted.url).stdout
    assert (
        "server_unreachable"
        in run_command(local, "call", "start", "--url", f"http://127.0.0.1:{free_port()}").stdout
    )
    assert not local.exists()


def test_a_snapshot_goes_in_and_the_context_comes_out(brain):
    brain.remember(kind="preferences", section="Communication", body="Be brief.")
    run_command(brain.data_dir, "call", "remember", '{"kind": "thread", "title": "Kiln", "goal": "Fire it."}')
    assert '"nextSteps"' in run_command(brain.data_dir, "save", "--prompt").stdout
    assert "created" in run_command(brain.data_dir, "save", stdin=SNAPSHOT).stdout
    (file := brain.data_dir / "later.json").write_text('{"facts": {"stack": ["SQLite"]}}', encoding="utf-16")
    assert "updated" in run_command(brain.data_dir, "save", str(file), "--project", "tides").stdout
    text = run_command(brain.data_dir, "context", "--project", "Tides").stdout
    assert (
        all(word in text for word in ("Be brief.", "- Kiln", '"Go"', '"SQLite"', "Tag a release"))
        and "Working style" not in text
    )
    for arguments, stdin, said in (
        (["save"], "No JSON.", "no snapshot"),
        (["context", "--project", "x"], "", "Tides"),
    ):
        done = run_command(brain.data_dir, *arguments, stdin=stdin)
        assert done.returncode == 1 and said in done.stderr


def test_a_snapshots_unknown_key_is_a_fact_and_its_workstreams_come_back(brain):
    snapshot = '{"facts":{"stack":["Go"],"remarks":"checked"},"nextSteps":["Add export"],"remove":["Go"]}'
    assert "remarks: checked" in run_command(brain.data_dir, "save", "--project", "A", stdin=snapshot).stdout
    brain.handoff(project="A", workstream="docs", nextSteps=["Proofread"])
    text = run_command(brain.data_dir, "context", "--project", "A").stdout
    brain.handoff(project="B", nextSteps=["Theirs"])
    assert "Theirs" in run_command(brain.data_dir, "save", "--project", "B", stdin=text).stdout
    state = brain.handoff(project="B")
    assert state["facts"] == {"stack": ["Go"], "custom": ['remove: ["Go"]', "remarks: checked"]}
    assert state["workstreams"] == [{"name": "docs", "nextSteps": ["Proofread"]}]


@pytest.mark.parametrize(
    "later",
    ['{"nextSteps": ["New",]}', "{'project': 'Tides', 'nextSteps': ['New']}", '{"project": "Tides", "nex'],
)
def test_a_broken_snapshot_is_not_passed_over_for_an_older_one(later):
    with pytest.raises(BrainError, match="last snapshot is not valid JSON"):
        snapshot_in(f"{SNAPSHOT}\nNow:\n```json\n{later}\n```", None)
    corrected = f'```json\n{later}\n```\n{SNAPSHOT}\nAnd {{"other": ...}} is no snapshot.'
    assert snapshot_in(corrected, None)["nextSteps"] == ["Tag a release"]


def setup(home, *arguments, **settings):
    places = dict.fromkeys(("HOME", "USERPROFILE", "XDG_CONFIG_HOME"), str(home)) | {
        "CODEX_HOME": "",
        "CLAUDE_CONFIG_DIR": "",
    }
    return run_command(home / "data", "setup", *arguments, **places, **settings)


@pytest.mark.anyio
@pytest.mark.parametrize(
    ("client", "file", "skills"),
    [
        ("claude-code", ".claude.json", ".claude"),
        ("cursor", ".cursor/mcp.json", ".cursor"),
        ("gemini", ".gemini/settings.json", ".gemini"),
    ],
)
async def test_setup_adds_an_entry_that_works_and_keeps_the_rest(tmp_path, client, file, skills):
    (config := tmp_path / file).parent.mkdir(exist_ok=True)
    config.write_text(
        before := json.dumps({"theme": "café", "mcpServers": {"other": {"command": "x"}}}), encoding="utf-8"
    )
    assert "would be" in setup(tmp_path, client, "--dry-run").stdout
    assert config.read_text(encoding="utf-8") == before and not (tmp_path / skills / "skills").exists()
    setup(tmp_path, client)
    after = json.loads(config.read_text(encoding="utf-8"))
    entry = after["mcpServers"].pop("brainllm")
    assert after == json.loads(before) and (tmp_path / skills / "skills/brainllm/SKILL.md").is_file()
    assert "already" in setup(tmp_path, client).stdout
    async with stdio_client(
        tmp_path, command=[entry["command"], *entry["args"]], **entry["env"]
    ) as connected:
        assert (await call(connected, "start"))["status"] == "ready" and (tmp_path / "data/brain.db").exists()


def test_setup_keeps_tomls_comments_hides_the_token_and_leaves_a_broken_file(tmp_path):
    (config := tmp_path / ".codex/config.toml").parent.mkdir()
    config.write_text(
        before := '# mine\nmodel = "x"  # why\n\n[mcp_servers.other]\ncommand = "y"\n', encoding="utf-8"
    )
    done = setup(tmp_path, "codex", "--url", "https://brain.example.com", MCP_AUTH_TOKEN="marker")
    after = config.read_text(encoding="utf-8")
    assert after.startswith(before) and "marker" not in done.stdout
    assert tomllib.loads(after)["mcp_servers"]["brainllm"] == {
        "url": "https://brain.example.com/mcp",
        "http_headers": {"Authorization": "Bearer marker", "BrainLLM-Mode": "lean"},
    }
    config.write_text("[broken", encoding="utf-8")
    assert (
        "left as it is" in setup(tmp_path, "codex").stderr and config.read_text(encoding="utf-8") == "[broken"
    )
    assert (
        '"--url"'
        in setup(
            tmp_path, "claude-desktop", "--dry-run", "--url", "https://brain.example.com", MCP_AUTH_TOKEN="t"
        ).stdout
    )


def test_the_registry_entry_and_the_bundle_manifest_follow_the_package():
    server, manifest = (
        json.loads((ROOT / name).read_text(encoding="utf-8")) for name in ("server.json", "manifest.json")
    )
    (package,) = server["packages"]
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    assert {project["name"], manifest["name"], package["identifier"], server["name"].partition("/")[2]} == {
        about.NAME
    }
    assert {server["version"], package["version"], manifest["version"]} == {about.VERSION}
    assert {server["description"], manifest["description"], project["description"]} == {about.DESCRIPTION}
    assert {
        *(each["name"] for each in package["environmentVariables"]),
        *manifest["server"]["mcp_config"]["env"],
    } <= NAMES
    assert (ROOT / manifest["server"]["entry_point"]).is_file() and (ROOT / manifest["icon"]).is_file()
