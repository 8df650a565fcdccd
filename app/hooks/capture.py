"""From a session's transcript to the brain: which turns are new, and may be kept."""

import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from app.hooks.brains import Brain
from app.hooks.journal import Journal, digest, now
from brain.agents import transcripts
from brain.agents.folders import allows_capture, project_of
from brain.errors import BrainError
from brain.transcript import Message, Transcript

LONGEST_MESSAGE = 1_000_000
_BATCH_CHARS, _BATCH_ITEMS = 200_000, 500
_WAITS = (0.1, 0.15, 0.25)  # seconds, for a transcript that lags
_KEPT_SECONDS = 60 * 86_400  # a journal, after its last entry


def is_behind(journal: Journal) -> bool:
    """Cheap, since it is asked of every journal. It also removes one that is long done with."""
    last = next(iter(journal.entries(last=1)), {})
    if "stamp" not in last or (last["stamp"] and last["stamp"] != _stamp(last["stamp"][0])):
        return True
    if time.time() - last["at"] / 1000 > _KEPT_SECONDS:
        journal.file.unlink(missing_ok=True)
    return False


def capture(brain: Brain, journal: Journal, reply: str = "") -> None:
    """Safe to repeat. `reply` is the assistant's last message, which the transcript may not have yet."""
    path, folder = journal.latest("path"), journal.latest("folder")
    stamp = path and _stamp(path)
    damaged: list[int] = []
    if journal.periods(0) and stamp and stamp[1] is not None:
        if not allows_capture(folder):
            journal.add(event="catch-up", at=now(), capture=False)
        elif found := _read(Path(path), reply, damaged):
            _send(brain, journal, found._replace(project=found.project or project_of(folder)), reply)
    is_news = len(damaged) > (journal.latest("damaged") or 0)
    journal.add(stamp=stamp, at=now(), damaged=len(damaged))
    if is_news:
        detail = f"Line {damaged[-1]} of {path} is not valid JSON, and was left out."
        raise BrainError("unreadable", detail, "The rest of the session is stored.")


def _stamp(path: str) -> list[str | int | None]:
    try:
        status = Path(path).stat()
    except FileNotFoundError:
        return [path, None]
    return [path, status.st_size, status.st_mtime_ns]


def _read(path: Path, reply: str, damaged: list[int]) -> Transcript | None:
    stamp = _stamp(str(path))
    found = transcripts.read(path, damaged.append)
    for wait in _WAITS if reply else ():
        if found and not transcripts.missing_reply(found, reply, 0):
            break
        time.sleep(wait)
        if stamp != (stamp := _stamp(str(path))):
            damaged.clear()
            found = transcripts.read(path, damaged.append)
    if reply and not found and not transcripts.is_transcript(path):
        hint = "The agent's format may have changed: upgrade BrainLLM."
        raise BrainError("unreadable", f"{path} is not a transcript that can be read.", hint)
    return found


def _send(brain: Brain, journal: Journal, transcript: Transcript, reply: str) -> None:
    stored: set[str] = set()
    early: dict[str, str] = {}  # a reply that was stored before the transcript had it, and the message before
    for entry in journal.entries():
        stored = stored.difference(entry.get("dropped", ())).union(entry.get("stored", ()))
        early |= entry.get("early", {})
    allowed = _allowed(transcript.messages, journal)
    if len(allowed) < len(transcript.messages):  # the agent's title may tell of the turns that are left out
        transcript = transcript._replace(title=None)
    late = transcripts.missing_reply(transcript, reply, now())
    if late and allowed[-1:] == transcript.messages[-1:]:
        journal.add(early={late.id: allowed[-1].id})
        allowed.append(late)
    new = [each for each in allowed if each.id not in stored]
    dropped = sorted(stored & {*transcript.abandoned, *_replaced(early, transcript)})
    title = digest(transcript.title)
    if new or dropped or (stored and transcript.title and title != journal.latest("title")):
        for messages, abandoned in _batches(new, dropped):
            brain.keep(transcript._replace(messages=messages, abandoned=abandoned))
            journal.add(stored=[each.id for each in messages], dropped=abandoned, title=title)


def _allowed(messages: Sequence[Message], journal: Journal) -> list[Message]:
    """The turns, each a prompt with its replies, that took place while capture was on."""
    turns: list[list[Message]] = []
    for message in messages:
        if message.speaker == "user" or not turns:
            turns.append([])
        turns[-1].append(message)
    first_mark = next(entry["at"] for entry in journal.entries() if "event" in entry)
    periods = journal.periods(
        max((at for turn in turns if (at := turn[0].at or 0) <= first_mark), default=first_mark)
    )
    allowed: list[Message] = []
    times = [0]
    for turn in turns:
        times = [each.at for each in turn if each.at] or times[-1:]
        if any(times[0] <= period.end and times[-1] >= period.start for period in periods):
            allowed += turn
    return allowed


def _replaced(early: dict[str, str], transcript: Transcript) -> Iterator[str]:
    """The early replies that the transcript now tells itself under another id, or has abandoned."""
    position = {each.id: index for index, each in enumerate(transcript.messages)}
    last_reply = max(
        (position[each.id] for each in transcript.messages if each.speaker != "user"), default=-1
    )
    for reply, before in early.items():
        if reply not in position and position.get(before, -2) < last_reply:
            yield reply


def _batches(messages: list[Message], dropped: list[str]) -> Iterator[tuple[list[Message], list[str]]]:
    """At least one. What replaces a message is stored before that is dropped."""
    batch: list[Message] = []
    size = 0
    for message in map(_sendable, messages):
        if batch and (size + len(message.text) > _BATCH_CHARS or len(batch) == _BATCH_ITEMS):
            yield batch, []
            batch, size = [], 0
        batch.append(message)
        size += len(message.text)
    yield batch, dropped[:_BATCH_ITEMS]
    for start in range(_BATCH_ITEMS, len(dropped), _BATCH_ITEMS):
        yield [], dropped[start : start + _BATCH_ITEMS]


def _sendable(message: Message) -> Message:
    if (excess := len(message.text) - LONGEST_MESSAGE) <= 0:
        return message
    notice = f"\n\n[The remaining {excess:,} characters of this message were not kept.]"
    return message._replace(text=message.text[:LONGEST_MESSAGE] + notice)
