"""What each hook does. Each gives the text to add to the conversation, or None if it did not try the brain."""

import time
from pathlib import Path
from typing import NamedTuple

from app.hooks.brains import Brain
from app.hooks.capture import capture, is_behind
from app.hooks.failures import Failures, explained
from app.hooks.journal import Journal, digest, now
from brain.agents.folders import allows_capture, project_of
from brain.agents.records import Record, string
from brain.agents.transcripts import typed
from brain.errors import BrainError, Unavailable

_CATCH_UP_SECONDS = 2.5  # after which no further session is begun
_QUIET_SECONDS = 60  # after a time-out, so that a brain that hangs does not delay every prompt
_LONGEST_PROMPT = 20_000  # of which so much is searched for
_MOST_SHOWN = 1000


class Call(NamedTuple):
    brain: Brain
    data_dir: Path
    agent: str
    given: Record  # the agent's JSON
    folder: str
    is_capture_chosen: bool
    problems: list[BrainError]  # that do not end the run

    @property
    def session(self) -> str:
        return string(self.given["session_id"])


def session_start(call: Call) -> str:
    journal, _ = _mark(call, "session-start")
    _catch_up(call, journal)  # first, since the last session may have ended with an interrupt, and no `stop`
    text = call.brain.briefing(project_of(call.folder), call.agent, call.session)
    if digest(text) in journal.shown():
        return ""  # a resumed session still holds it
    journal.add(shown=[digest(text)])
    return text


def prompt(call: Call) -> str | None:
    journal, _ = _mark(call, "prompt")
    last = Failures(call.data_dir).of("prompt")
    is_resting = last and last.code == "timeout" and 0 <= time.time() - last.at < _QUIET_SECONDS
    if is_resting or not (words := typed(string(call.given.get("prompt")))[:_LONGEST_PROMPT]):
        return None
    project, shown = project_of(call.folder), journal.shown()[-_MOST_SHOWN:]
    text, keys = call.brain.cues(words, project, call.agent, call.session, shown)
    if keys:
        journal.add(shown=keys)
    return text


def stop(call: Call) -> str:
    journal, is_on = _mark(call, "stop")
    if is_on:
        reply = call.given.get("last_assistant_message") or call.given.get("prompt_response")
        capture(call.brain, journal, string(reply))
    _catch_up(call, journal)
    return ""


def _mark(call: Call, event: str) -> tuple[Journal, bool]:
    """Notes that the hook ran, and whether capture was on. Nothing is ever stored without such a note."""
    at, given = now(), call.given
    folders = {call.folder, string(given.get("cwd")) or call.folder}
    is_on = call.is_capture_chosen and all(map(allows_capture, folders))
    journal = Journal.of(call.data_dir, call.brain.name, call.agent, call.session)
    path = string(given.get("transcript_path"))
    places = (
        {"path": path and str(Path(path).expanduser().absolute()), "folder": call.folder} if is_on else {}
    )
    journal.add(event=event, at=at, capture=is_on, source=string(given.get("source"))[:20], **places)
    return journal, is_on


def _catch_up(call: Call, own: Journal) -> None:
    """On the other sessions, the latest first. One that cannot be stored does not hold up the rest."""
    if not call.is_capture_chosen:
        return
    deadline = time.monotonic() + _CATCH_UP_SECONDS
    behind = [journal for journal in own.others() if is_behind(journal)]
    for journal in sorted(behind, key=lambda each: each.latest("at") or 0, reverse=True):
        if time.monotonic() > deadline:
            return
        try:
            capture(call.brain, journal)
        except Exception as error:  # noqa: BLE001 - reported with the run's other problems
            call.problems.append(explained(error))
            if isinstance(error, Unavailable):
                return
