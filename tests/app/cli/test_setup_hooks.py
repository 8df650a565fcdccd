"""`brainllm setup --hooks`, and the plugin's files. `make interop` runs both with the real agents."""

import json
import os
import shlex
import subprocess
from uuid import uuid4

import pytest
from typer.testing import CliRunner

from app import about
from app.cli import cli
from app.hooks.command import Run
from app.settings import NAMES, read_settings
from brain.errors import BrainError
from tests.support.needs import program
from tests.support.server import ROOT

FILES = {
    "claude-code": ".claude/settings.json",
    "codex": ".codex/hooks.json",
    "gemini": ".gemini/settings.json",
}
THEIRS = {"type": "command", "command": "echo 'not a brainllm hook' && say done"}
PLUGIN = json.loads((ROOT / "skills/.claude-plugin/plugin.json").read_text(encoding="utf-8"))


@pytest.fixture
def home(tmp_path, monkeypatch):
    (home := tmp_path / "Jo's home").mkdir()
    for name in (*NAMES, "CODEX_HOME", "CLAUDE_CONFIG_DIR"):
        monkeypatch.delenv(name, raising=False)
    for name in ("HOME", "USERPROFILE", "XDG_CONFIG_HOME"):
        monkeypatch.setenv(name, str(home))
    monkeypatch.setenv("BRAINLLM_DATA_DIR", str(home / "data"))
    return home


def setup(*arguments, **environ):
    done = CliRunner().invoke(cli, ["setup", *map(str, arguments)], env=environ, catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.output


def put(file, config):
    file.parent.mkdir(exist_ok=True)
    file.write_text(config if isinstance(config, str) else json.dumps(config), encoding="utf-8")
    return file


def ours(file):
    """The words of each hook that is not THEIRS."""
    events = json.loads(file.read_bytes())["hooks"].values()
    handlers = [each for groups in events for group in groups for each in group["hooks"] if each != THEIRS]
    return [each.get("args") or shlex.split(each["command"]) for each in handlers]


def settings_of(words):
    return read_settings(ROOT / words[words.index("--env-file") + 1], {})


def files_in(home):
    return {file: file.read_bytes() for file in home.rglob("*") if file.is_file()}


@pytest.mark.parametrize("client", FILES)
def test_hooks_are_added_once_follow_the_url_and_leave_no_trace(home, client):
    theirs = {"theme": "café", "hooks": {"SessionStart": [{"matcher": "startup", "hooks": [THEIRS]}]}}
    file, token = put(home / FILES[client], theirs), "it's a \\n ${marker} #1"
    before = files_in(home)
    assert "Capture is ON" in setup(client, "--hooks", "--dry-run") and files_in(home) == before

    assert "--no-capture" in setup(client, "--hooks")
    assert [words[words.index("hook") + 1] for words in ours(file)] == ["session-start", "prompt", "stop"]
    assert settings_of(ours(file)[0]).data_dir == home / "data"
    assert json.loads(file.with_name(f"{file.name}.before-brainllm").read_bytes()) == theirs
    once = files_in(home)
    assert setup(client, "--hooks").count("already") == 2 and files_in(home) == once

    said = setup(client, "--url", "https://brain.example.com/mcp", MCP_AUTH_TOKEN=token)
    assert [words[-2:] for words in ours(file)] == [["--url", "https://brain.example.com"]] * 3
    assert settings_of(ours(file)[0]).auth_token == token and "marker" not in f"{said}{ours(file)}"
    assert os.name == "nt" or file.with_name("brainllm-hooks.env").stat().st_mode & 0o077 == 0

    entries = json.loads(file.read_bytes()).get("mcpServers")
    setup(client, "--remove-hooks")
    assert json.loads(file.read_bytes()) == theirs | ({"mcpServers": entries} if entries else {})
    assert not file.with_name("brainllm-hooks.env").exists()
    assert "has no hooks" in setup(client, "--remove-hooks") and "hooks" not in setup(client).replace(
        str(home), ""
    )


def test_a_refusal_of_capture_stands_until_it_is_taken_back(home):
    for options, refused in (
        (["--hooks", "--no-capture"], True),
        (["--hooks"], True),
        ([], True),
        (["--capture"], False),
    ):
        assert ("Capture is OFF" if refused else "Capture is ON") in setup("claude-code", *options)
        assert ["--no-capture" in words for words in ours(home / FILES["claude-code"])] == [refused] * 3


def test_a_comment_after_a_value_is_named_as_the_cause(home):
    put(home / FILES["gemini"], '{"theme": "dark" // mine\n}')
    with pytest.raises(BrainError, match="it has comments"):
        setup("gemini", "--hooks")


def test_only_hooks_are_taken_for_hooks(home):
    file = put(
        home / FILES["claude-code"], config := {"permissions": {"allow": ["Bash(brainllm hook stop)"]}}
    )
    setup("claude-code")
    assert json.loads(file.read_bytes()) == config
    put(file, {"hooks": {"UserPromptSubmit": [{"hooks": [{"command": "brainllm hook prompt"}]}]}})
    assert "Capture is OFF" in setup("claude-code")


def test_the_plugins_hook_asks_before_it_captures_and_rests_beside_setups(home):
    def start(**options):
        given = json.dumps({"session_id": str(uuid4()), "cwd": str(home), "source": "startup"}).encode()
        run = Run(["hook", "session-start", "--plugin"], {**os.environ, **options}, lambda: given)
        return json.loads(run.output() or "{}")

    assert "stores no session" in start()["systemMessage"]
    assert start(CLAUDE_PLUGIN_OPTION_CAPTURE="false").keys() == {"hookSpecificOutput"}
    put(home / FILES["claude-code"], {"enabledPlugins": {"brainllm@brainllm": True}})
    assert "The plugin is enabled too" in setup("claude-code", "--hooks")
    assert start() == {}
    setup("claude-code", "--remove-hooks")
    assert "hookSpecificOutput" in start()


def test_a_hook_written_by_hand_is_replaced_in_its_place(home):
    by_hand = {"type": "command", "command": "/opt/bin/brainllm hook stop"}
    file = put(
        home / FILES["codex"], {"hooks": {"Stop": [{"hooks": [by_hand, THEIRS]}, {"hooks": [by_hand]}]}}
    )
    assert "/opt/bin/brainllm" in setup("codex", "--hooks")
    (group,) = json.loads(file.read_bytes())["hooks"]["Stop"]
    assert group["hooks"][1:] == [THEIRS] and len(ours(file)) == 3


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("client", FILES)
def test_settings_saved_on_windows_keep_their_content_and_line_ends(home, client, encoding):
    config = {"env": {"NAME": "Zoë"}, "hooks": {"Stop": [{"hooks": [THEIRS]}]}}
    file = put(home / FILES[client], "")
    file.write_text(json.dumps(config, indent=2, ensure_ascii=False), encoding, newline="\r\n")
    setup(client, "--hooks")
    assert len(ours(file)) == 3
    setup(client, "--remove-hooks")
    saved = file.read_bytes()
    assert json.loads(saved).items() >= config.items()
    assert saved.count(b"\r\n") == saved.count(b"\n") > 0


@pytest.mark.parametrize("text", ["// mine\n{}", "[]", '{"hooks": {"Stop": "x"}}', '{"hooks": ["x"]}'])
def test_unreadable_settings_stop_every_change_but_only_with_hooks(home, text):
    put(home / FILES["claude-code"], text)
    before = files_in(home)
    with pytest.raises(BrainError, match="left as it is"):
        setup("claude-code", "--hooks")
    assert files_in(home) == before
    assert "Restart" in setup("claude-code")


@pytest.mark.parametrize(
    ("arguments", "refusal"),
    [
        ("cursor --hooks", "no hooks for cursor"),
        ("codex --no-capture", "there are none"),
        ("codex --hooks --remove-hooks", "does not go with"),
        ("claude-code --hooks --url https://brain.example.com", "by a token"),
    ],
)
def test_options_that_cannot_work_are_refused(home, arguments, refusal):
    with pytest.raises(BrainError, match=refusal):
        setup(*arguments.split())
    assert files_in(home) == {}


def test_the_owners_settings_file_is_used_only_if_it_leads_to_the_brain(home, monkeypatch):
    monkeypatch.chdir(home)
    monkeypatch.delenv("BRAINLLM_DATA_DIR")
    put(home / "my.env", "BRAINLLM_DATA_DIR=beside")
    with pytest.raises(BrainError, match="does not lead to this brain"):
        setup("claude-code", "--hooks", "--env-file", "my.env")
    put(home / "my.env", "BRAINLLM_DATA_DIR=~/beside")
    setup("claude-code", "--hooks", "--env-file", "my.env")
    assert {words[-1] for words in ours(home / FILES["claude-code"])} == {str(home / "my.env")}


def test_the_plugin_follows_the_package_and_keeps_the_token_off_command_lines():
    (listed,) = json.loads((ROOT / ".claude-plugin/marketplace.json").read_bytes())["plugins"]
    assert (PLUGIN["name"], PLUGIN["version"]) == (about.NAME, about.VERSION)
    assert (listed["name"], listed["description"]) == (PLUGIN["name"], PLUGIN["description"])
    server = PLUGIN["mcpServers"][about.NAME]
    assert server["env"].keys() <= NAMES and "token" not in json.dumps([server["args"], PLUGIN["hooks"]])


@pytest.mark.parametrize("installed", [False, True], ids=["missing", "a release without hooks"])
def test_without_a_fit_command_the_plugin_says_so_at_the_start_and_blocks_nothing(tmp_path, installed):
    shell = program("sh")
    if installed:  # Bad usage exits with 2, which would make Claude Code drop the prompt.
        put(tmp_path / "brainllm", f"#!{shell}\nexit 2").chmod(0o700)
    said = {
        event: subprocess.check_output(
            [shell, "-c", group["hooks"][0]["command"]], env={"PATH": str(tmp_path)}
        )
        for event, (group,) in PLUGIN["hooks"].items()
    }
    assert "PATH" in json.loads(said.pop("SessionStart"))["systemMessage"]
    assert said == {"UserPromptSubmit": b"", "Stop": b""}
