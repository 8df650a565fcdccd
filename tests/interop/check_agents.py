"""The real coding agents with our hooks, against a mock model. `make interop` installs them and runs this file."""

import json
import os
import shlex
import signal
import subprocess
import tomllib
from contextlib import ExitStack, closing
from datetime import UTC
from pathlib import Path

import pytest
import tomlkit

from app.connect import claude_code_command
from app.tools.catalogue import TOOLS
from brain.clock import Clock
from brain.home import Home
from tests.interop.mock_model import REPLY, MockModel
from tests.support.server import COMMAND, PATIENCE, ROOT, TOKEN, rpc, serving
from tests.support.transcripts import said

MODULES = Path(os.environ["INTEROP_MODULES"]).resolve()
FACT = "Our staging database is called walrus-seven, and it lives in Frankfurt."
QUESTION = "What is our staging database called?"
# The briefing quotes a session's last turn. With this one last, only the prompt's hook can bring the fact.
GOODBYE = "That is all for today."
BRIEFING = f"User: {GOODBYE}"
PLUGIN = "brainllm@brainllm"
LEAN = {tool.name for tool in TOOLS if tool.lean is not None} - {
    "share"
}  # which only a space's member is shown


class Machine:
    """An empty home and a project. Nothing of the developer's accounts, settings or proxies reaches an agent."""

    def __init__(self, folder, model):
        self.home, self.project, self.model = folder / "home", folder / "shop", model
        self.data = self.home / "brain"  # where conversations are expected to arrive
        self.server, self.running = None, ExitStack()
        for each in (self.home, self.project, folder / "bin"):
            each.mkdir()
        (command := folder / "bin/brainllm").write_text(
            f'#!/bin/sh\nexec {shlex.join(COMMAND)} "$@"\n', "utf-8"
        )
        command.chmod(0o700)
        trusted = {"projects": {str(self.project): {"hasTrustDialogAccepted": True}}}
        (self.home / ".claude.json").write_text(json.dumps(trusted), "utf-8")
        self.environ = {
            "HOME": str(self.home),
            "PATH": os.pathsep.join([str(command.parent), str(MODULES / ".bin"), os.environ["PATH"]]),
            "BRAINLLM_DATA_DIR": str(self.data),
            "BRAINLLM_TZ": "UTC",
            "BRAINLLM_EMBEDDING_MODEL": "off",
            "ANTHROPIC_BASE_URL": model.origin,
            "ANTHROPIC_API_KEY": "dummy",
            "GOOGLE_GEMINI_BASE_URL": model.origin,
            "GEMINI_API_KEY": "dummy",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL": "1",
            "CLAUDE_CODE_MCP_STARTUP_WAIT_MS": "60000",  # or a busy machine's first turn has no tools
            "DISABLE_TELEMETRY": "1",
            "DISABLE_ERROR_REPORTING": "1",
            "DISABLE_AUTOUPDATER": "1",
        }

    def run(self, *command, stdin="", **settings):
        options = {"cwd": self.project, "env": self.environ | settings, "timeout": 3 * PATIENCE}
        done = subprocess.run(command, input=stdin, capture_output=True, encoding="utf-8", **options)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def host(self):
        """Again after `running.close()`, it is the same brain at the same address."""
        self.data = self.home.parent / "hosted"
        self.server = self.running.enter_context(
            serving(self.data, port=self.server.port if self.server else 0)
        )

    def setup(self, client, *options):
        hosted = ["--url", self.server.origin] if self.server else []
        self.run("brainllm", "setup", client, *options, *hosted, MCP_AUTH_TOKEN=TOKEN)

    def install_plugin(self, **options):
        self.run("claude", "plugin", "install", "brainllm", "--marketplace", ROOT)
        options |= {"url": self.server.url, "token": TOKEN} if self.server else {}
        if options:
            self.run("claude", "plugin", "configure", PLUGIN, "--values-stdin", stdin=json.dumps(options))

    def turn(self, *command):
        """The request that the model got. It never calls a tool, so there is only one."""
        self.model.requests.clear()
        self.output = self.run(*command)
        assert REPLY in self.output
        (request,) = self.model.requests
        return json.dumps(request)

    def claude(self, prompt, *options):
        return self.turn("claude", "-p", prompt, "--output-format", "stream-json", "--verbose", *options)

    def listed(self):
        """Our tools among those that Claude Code had in its last turn."""
        (began,) = (each for each in map(json.loads, self.output.splitlines()) if "tools" in each)
        return {name.rpartition("__")[2] for name in began["tools"] if name.startswith("mcp__")}

    def stored(self):
        with closing(Home(self.data, Clock(UTC))) as home:
            return sorted(said(home).values())


def turns(*prompts):
    return [text for prompt in prompts for text in (prompt, REPLY)]


@pytest.fixture
def machine(tmp_path):
    with MockModel() as model, (machine := Machine(tmp_path, model)).running:
        yield machine


def test_the_marketplace_and_the_plugin_are_valid(machine):
    for folder in (ROOT, ROOT / "skills"):
        assert "Validation passed" in machine.run("claude", "plugin", "validate", "--strict", folder)


@pytest.mark.parametrize("brain", ["local", "hosted"])
@pytest.mark.parametrize("way", ["plugin", "setup"])
def test_claude_code_knows_in_the_next_session_and_after_a_compaction(machine, way, brain):
    if brain == "hosted":
        machine.host()
    if way == "plugin":
        machine.install_plugin(capture="true")
    else:
        machine.setup("claude-code", "--hooks")

    assert "Long-term memory through the BrainLLM connector" in machine.claude(FACT)  # the skill
    assert machine.listed() == LEAN
    assert machine.run("claude", "mcp", "list").count(" Connected") == 1
    machine.claude(GOODBYE, "--continue")

    request = machine.claude(QUESTION)
    assert (request.count(FACT), request.count(BRIEFING)) == (1, 1)

    machine.run("claude", "-p", "/compact", "--continue")
    request = machine.claude("Carry on.", "--continue")
    assert FACT not in request and request.count(BRIEFING) == 1
    assert machine.claude(QUESTION, "--continue").count(FACT) == 1

    assert machine.stored() == [turns(FACT, GOODBYE), turns(QUESTION, "Carry on.", QUESTION)]


def test_the_line_that_init_prints_gives_the_lean_list_and_the_prompts(machine):
    machine.host()
    machine.run(*shlex.split(claude_code_command(machine.server.origin, TOKEN, "lean")))
    machine.claude(FACT)
    assert machine.listed() == LEAN
    assert "Brief me" in machine.claude("/mcp__brainllm__brief_me")


def test_the_plugin_beside_setups_hooks_adds_nothing_twice_and_captures_only_once_chosen(machine):
    machine.setup("claude-code", "--hooks")
    machine.install_plugin()
    assert machine.claude(FACT).count("</brainllm-memory>") == 1
    machine.run("brainllm", "setup", "claude-code", "--remove-hooks")
    assert FACT in machine.claude(QUESTION)
    assert "stores no session until you choose" in machine.output
    assert machine.stored() == [turns(FACT)]


def test_a_dead_server_breaks_nothing_and_is_caught_up(machine):
    machine.host()
    machine.install_plugin(capture="true")
    machine.running.close()
    assert "brainllm-memory" not in machine.claude(FACT)
    assert "does not answer" in machine.output
    machine.host()
    assert FACT in machine.claude(QUESTION)
    assert machine.stored() == [turns(FACT), turns(QUESTION)]


def test_an_interrupted_turn_is_caught_up_and_a_fork_stores_only_its_own(machine):
    machine.setup("claude-code", "--hooks")
    machine.model.may_answer.clear()
    options = {"cwd": machine.project, "env": machine.environ, "stdin": subprocess.DEVNULL}
    with subprocess.Popen(["claude", "-p", FACT], **options) as claude:
        assert machine.model.is_asked.wait(3 * PATIENCE)
        claude.send_signal(signal.SIGINT)
    machine.model.may_answer.set()
    assert FACT in machine.claude(QUESTION)
    machine.claude(GOODBYE, "--continue", "--fork-session")
    assert machine.stored() == [[FACT], turns(GOODBYE), turns(QUESTION)]


def trust_hooks(machine, config):
    """Records what Codex records when its user answers "Trust all"."""
    options = {
        "env": machine.environ,
        "stdin": subprocess.PIPE,
        "stdout": subprocess.PIPE,
        "encoding": "utf-8",
    }
    with subprocess.Popen(["codex", "app-server"], cwd=machine.project, **options) as codex:
        client = {"clientInfo": {"name": "test-client", "version": "1"}}
        for request in (rpc("initialize", client), rpc("hooks/list", id=2)):
            print(json.dumps(request), file=codex.stdin, flush=True)
            reply = next(each for each in map(json.loads, codex.stdout) if each.get("id") == request["id"])
    state = {
        each["key"]: {"trusted_hash": each["currentHash"]} for each in reply["result"]["data"][0]["hooks"]
    }
    config.write_text(
        tomlkit.dumps(tomllib.loads(config.read_text("utf-8")) | {"hooks": {"state": state}}), "utf-8"
    )


def test_codex_knows_in_the_next_session(machine):
    (config := machine.home / ".codex/config.toml").parent.mkdir()
    settings = {
        "model": "mock",
        "model_provider": "mock",
        "check_for_update_on_startup": False,
        "model_providers": {"mock": {"name": "mock", "base_url": f"{machine.model.origin}/v1"}},
        "analytics": {"enabled": False},
        "feedback": {"enabled": False},
        "features": {"plugins": False, "apps": False},
    }
    config.write_text(tomlkit.dumps(settings), "utf-8")
    machine.setup("codex", "--hooks")
    trust_hooks(machine, config)
    check_two_sessions(machine, "codex", "exec", "--skip-git-repo-check")


def test_gemini_cli_knows_in_the_next_session(machine):
    (config := machine.home / ".gemini/settings.json").parent.mkdir()
    settings = {
        "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        "privacy": {"usageStatisticsEnabled": False},
        "telemetry": {"enabled": False},
        "security": {"auth": {"selectedType": "gemini-api-key"}, "folderTrust": {"enabled": False}},
    }
    config.write_text(json.dumps(settings), "utf-8")
    machine.setup("gemini", "--hooks")
    check_two_sessions(machine, "gemini", "--model", "gemini-2.5-flash", "--prompt")


def check_two_sessions(machine, *command):
    machine.turn(*command, FACT)
    machine.turn(*command, GOODBYE)
    request = machine.turn(*command, QUESTION)
    assert (request.count(FACT), request.count(BRIEFING)) == (1, 1)
    assert machine.stored() == [turns(FACT), turns(GOODBYE), turns(QUESTION)]
