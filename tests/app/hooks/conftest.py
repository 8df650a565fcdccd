import json
from contextlib import ExitStack, closing
from datetime import UTC

import pytest

from app.hooks.command import Run
from brain.clock import Clock
from brain.home import Home
from tests.support.agents import ClaudeSession, repository
from tests.support.server import TOKEN, environment, serving
from tests.support.transcripts import said


class Machine:
    """Runs hooks in this process, as a coding agent would run them in another."""

    def __init__(self, folder, is_hosted):
        self.folder, self.data = folder, folder / "data"
        self.state = folder / "client" if is_hosted else self.data
        self.shop = repository(folder / "shop", "git@github.com:acme/shop.git")
        self.settings, self.flags, self.port = {}, [], 0
        self.running = ExitStack()
        if is_hosted:
            self.serve()
            self.settings, self.flags = {"MCP_AUTH_TOKEN": TOKEN}, ["--url", self.server.url]

    def serve(self):
        self.server = self.running.enter_context(serving(self.data, port=self.port, BRAINLLM_MODE="lean"))
        self.port = self.server.port

    def session(self, cwd=None, *flags):
        """A new one, with what its start was told."""
        session = ClaudeSession(self.folder, cwd or self.shop)
        session.told = self.hook("session-start", session, *flags, source="startup")
        return session

    def hook(self, event, session, *flags, **fields):
        given = {"session_id": session.id, "transcript_path": str(session.path), "cwd": session.cwd, **fields}
        settings = environment(self.state, CLAUDE_PROJECT_DIR="", **self.settings)
        run = Run(["hook", event, *self.flags, *flags], settings, lambda: json.dumps(given).encode())
        reply = json.loads(run.output() or "{}")
        self.notice = reply.get("systemMessage", "")
        return reply.get("hookSpecificOutput", {}).get("additionalContext", "")

    def turn(self, session, prompt, reply, *flags, **fields):
        session.user(prompt, **fields)
        told = self.hook("prompt", session, *flags, prompt=prompt)
        session.assistant(reply)
        self.hook("stop", session, *flags, last_assistant_message=reply)
        return told

    def said(self):
        with closing(Home(self.data, Clock(UTC))) as home:
            return sorted(said(home).values())


@pytest.fixture
def local(tmp_path):
    return Machine(tmp_path, is_hosted=False)


@pytest.fixture
def hosted(tmp_path):
    machine = Machine(tmp_path, is_hosted=True)
    with machine.running:
        yield machine


@pytest.fixture(params=["local", "hosted"])
def machine(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(autouse=True)
def _patience(monkeypatch):
    """A busy machine must not make a hook give up."""
    monkeypatch.setattr("app.hooks.command.SECONDS", dict.fromkeys(("session-start", "prompt", "stop"), 60))
    monkeypatch.setattr("app.hooks.events._CATCH_UP_SECONDS", 60)
