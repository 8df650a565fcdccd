"""What the hooks know of one session: times, paths, ids and digests, and never its text.

A journal is a file of JSON lines that is only added to, so hooks that run at once need no lock.
"""

import hashlib
import json
import os
import time
from pathlib import Path
from typing import Any, NamedTuple, Self

from brain.agents.records import Record

PROMPT_LAG = 10_000  # milliseconds between a prompt's hook and its time in the transcript, either way


class Period(NamedTuple):
    """In which the hooks ran and capture was on. UTC milliseconds."""

    start: int
    end: int


def folder_of(data_dir: Path) -> Path:
    data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    (data_dir / "hooks").mkdir(mode=0o700, exist_ok=True)
    return data_dir / "hooks"


def digest(*parts: object) -> str:
    return hashlib.blake2b(json.dumps(parts).encode(), digest_size=8).hexdigest()


def now() -> int:
    return time.time_ns() // 1_000_000


class Journal:
    def __init__(self, file: Path) -> None:
        self.file = file

    @classmethod
    def of(cls, data_dir: Path, brain: str, agent: str, session: str) -> Self:
        """Each brain has its own, so that what was meant for one never goes to another."""
        return cls(folder_of(data_dir) / f"{digest(brain)}-{digest(agent, session)}.jsonl")

    def others(self) -> list["Journal"]:
        files = self.file.parent.glob(f"{self.file.name.partition('-')[0]}-*.jsonl")
        return [Journal(file) for file in files if file != self.file]

    def add(self, **entry: object) -> None:
        # The line break comes first, to end whatever a full disk left of the line before.
        with open(self.file, "ab", 0, opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
            file.write(b"\n" + json.dumps(entry).encode())

    def entries(self, last: int = 0) -> list[Record]:
        try:
            lines = self.file.read_bytes().splitlines()
        except FileNotFoundError:
            return []
        return [entry for line in lines[-last:] if (entry := _entry(line))]

    def latest(self, name: str) -> Any:
        return next((entry[name] for entry in reversed(self.entries()) if entry.get(name)), None)

    def shown(self) -> list[str]:
        """The keys of what the agent has been given and still holds."""
        keys: list[str] = []
        for entry in self.entries():
            keys = [] if entry.get("source") in ("compact", "clear") else keys + entry.get("shown", [])
        return keys

    def periods(self, last_prompt: int) -> list[Period]:
        """`last_prompt` is the time of the prompt that a first `stop` answers, if no hook came before it."""
        periods: list[Period] = []
        is_open, settled = False, 0
        for index, mark in enumerate(entry for entry in self.entries() if "event" in entry):
            event, at, source = mark["event"], mark["at"], mark.get("source")
            if not mark["capture"]:
                if is_open:  # a turn in which capture was turned off is not kept
                    periods = [each._replace(end=min(each.end, settled)) for each in periods]
                is_open = False
                continue
            # The hooks may have been off for the time before a resume.
            if not is_open or source == "resume":
                start = at
                if index == 0 and source == "startup":
                    start = 0
                elif index == 0 and event == "stop":
                    start = min(at, last_prompt)
                periods.append(Period(start, at))
                is_open, settled = True, start - 1
            elif (
                event == "prompt"
            ):  # so may they since the last turn, or have failed before they could note it
                periods.append(Period(max(min(periods[-1].end, at), at - PROMPT_LAG), at))
            periods[-1] = periods[-1]._replace(end=at + PROMPT_LAG * (event == "prompt"))
            settled = at if event == "stop" else settled
        return [each for each in periods if each.start <= each.end]


def _entry(line: bytes) -> Record | None:
    try:
        entry = json.loads(line)
    except ValueError:
        return None  # half written. What it would have noted as stored is sent again, which is harmless
    return entry if isinstance(entry, dict) else None
