"""One run of a hook: its arguments, its deadline and its output. Whatever happens, the exit status is 0.

Any other status could block the agent's prompt. No hook calls an LLM or leaves a process behind.
"""

import argparse
import json
import os
import sys
import threading
import traceback
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NoReturn

from app import about
from app.environment import data_dir, layered
from app.hooks import events, plugin
from app.hooks.brains import HostedBrain, LocalBrain
from app.hooks.events import Call
from app.hooks.failures import Failures, explained
from brain.agents.records import MEMORY_TAG, Record, string
from brain.agents.transcripts import SOURCES
from brain.errors import BrainError, Unavailable

SECONDS = {"session-start": 8.0, "prompt": 4.0, "stop": 8.0}
_EVENTS = {"session-start": events.session_start, "prompt": events.prompt, "stop": events.stop}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        # The words themselves may be a token that was put in the wrong place.
        cause = message.partition(": invalid")[0].partition("arguments:")[0].strip()
        cause = "an argument is unknown" if cause == "unrecognized" else cause
        raise BrainError("usage", f"Its command line is wrong ({cause}).", "See `brainllm hook --help`.")


def run_hook(arguments: list[str]) -> NoReturn:
    try:
        print(Run(arguments, os.environ, lambda: sys.stdin.buffer.read()).output(), end="", flush=True)
    except Exception:  # noqa: BLE001 - such as a closed pipe, and stderr is all that is left
        traceback.print_exc()
    finally:
        os._exit(0)  # without waiting for work that overran: a write is either committed or not


class Run:
    def __init__(self, arguments: list[str], environ: Mapping[str, str], read: Callable[[], bytes]) -> None:
        self._arguments, self._environ, self._read = arguments, environ, read
        self._event = next((each for each in arguments if each in _EVENTS), "hook")
        self._is_gemini = any(each.endswith("gemini-cli") for each in arguments)
        self._data_dir: Path | None = None
        self._text: str | None = None  # None if it did not try the brain
        self._problems: list[BrainError] = []
        self._remark = ""

    def output(self) -> str:
        seconds = SECONDS.get(self._event, 4.0)
        worker = threading.Thread(target=self._attempt, daemon=True)
        worker.start()
        worker.join(seconds)
        if worker.is_alive():
            hint = "Check that the brain answers, with `brainllm doctor`."
            self._problems.append(Unavailable("timeout", f"It gave up after {seconds:g} seconds.", hint))
        notice = f"{self._report()}\n{self._remark}".strip()
        reply: Record = {"systemMessage": notice} if notice else {}
        if self._text:
            name = "BeforeAgent" if self._is_gemini else "UserPromptSubmit"
            reply["hookSpecificOutput"] = {
                "hookEventName": name if self._event == "prompt" else "SessionStart",
                "additionalContext": f"<{MEMORY_TAG}>\n{self._text}\n</{MEMORY_TAG}>",
            }
        return json.dumps(reply) + "\n" if reply or self._is_gemini else ""

    def _attempt(self) -> None:
        try:
            if call := self._call():
                self._text = _EVENTS[self._event](call)
        except Exception as error:  # noqa: BLE001 - reported by `_report`
            self._problems.append(explained(error))

    def _call(self) -> Call | None:
        parser = _Parser(add_help=False, allow_abbrev=False)
        parser.add_argument("command")
        parser.add_argument("event", choices=_EVENTS)
        parser.add_argument("--url")
        parser.add_argument("--user")
        parser.add_argument("--agent", choices=SOURCES, default=SOURCES[0])
        parser.add_argument("--no-capture", action="store_true")
        parser.add_argument("--plugin", action="store_true")
        parser.add_argument("--env-file", type=Path)
        options, environ = parser.parse_args(self._arguments), self._environ
        values = layered(options.env_file, environ)
        self._data_dir = data_dir(values)
        given = _input(self._read())
        if given.get("agent_id"):
            return None  # a subagent's
        if options.plugin and plugin.is_in_settings(options.event, environ):
            return None
        self._is_gemini |= given.get("hook_event_name") in ("BeforeAgent", "AfterAgent")
        url, token = options.url, values.get("MCP_AUTH_TOKEN")
        if not url and (url := values.get(f"{plugin.OPTION}URL")):
            token = values.get(f"{plugin.OPTION}TOKEN", token)
        if url and options.user is not None:
            hint = "Leave out --user, and use that person's token."
            raise BrainError(
                "usage", "--user does not go with a URL: the token says whose brain it is.", hint
            )
        # The plugin can be installed without its question being asked.
        choice = values.get(f"{plugin.OPTION}CAPTURE", "" if options.plugin else "true")
        if not choice and given.get("source") == "startup":
            self._remark = plugin.CAPTURE_UNCHOSEN
        is_chosen = choice.lower() in ("true", "1", "yes", "on")
        # `cwd` follows the agent's `cd`, and the project does not.
        home = environ.get("CLAUDE_PROJECT_DIR") if options.agent == SOURCES[0] else None
        return Call(
            HostedBrain(url, token, self._problems)
            if url
            else LocalBrain(values, options.user, self._problems),
            self._data_dir,
            "gemini-cli" if self._is_gemini else options.agent,
            given,
            home or string(given.get("cwd")) or str(Path.cwd()),
            is_chosen and not options.no_capture,
            self._problems,
        )

    def _report(self) -> str:
        """Notes how the run went, and gives what the person is to be told now."""
        problem = next(iter(self._problems), None)
        said = problem and f"{about.NAME}: the {self._event} hook failed. {problem.detail} {problem.hint}"
        if said:
            print(said, file=sys.stderr, flush=True)
        try:
            failures = Failures(self._data_dir or data_dir(self._environ))
            if problem or self._text is not None:
                failures.note(self._event, problem)
            return failures.news() if self._event == "session-start" else ""
        except (OSError, BrainError) as error:
            # With nowhere to keep it, it is told at once.
            return said or f"{about.NAME}: {explained(error).detail}"


def _input(data: bytes) -> Record:
    try:
        given = json.loads(data)
    except (ValueError, RecursionError):
        given = None
    if not isinstance(given, dict) or not string(given.get("session_id")):
        hint = "A coding agent runs this command: see `brainllm hook --help`."
        raise BrainError("invalid_json", "Its input is not a JSON object with a session_id.", hint)
    return given
