"""What a save leaves standing though it seems to outdate it. Only the caller can tell, so the receipt asks."""

import re
from collections.abc import Iterator

from brain.hints import REWRITING, Hint, joined, needing
from brain.policy.core.paging import compact, fitting
from brain.policy.projects import handoff_note
from brain.policy.projects.handoff_state import Entry, Slot

_WORD = re.compile(r"\w[\w+#-]*")
_FILLER = re.compile(r"an?|and|are|as|at|be|by|for|from|in|is|it|of|on|or|our|the|to|uses?|using|we|with")
_ROOM = 600  # bytes


def hint(before: str, after: str, given: dict[Slot, list[Entry]]) -> Hint:
    was, now = handoff_note.entries(before), handoff_note.entries(after)
    present, known = set(now), {(each.slot, each.key) for each in was}
    said = {(each.slot, each.key) for entries in given.values() for each in entries}
    standing = [each for each in now if (each.slot, each.key) not in said and not each.slot.part.is_progress]
    dropped = [_words(e) for e in was if e.slot.part.heading == "Stack" and e not in present]
    decided = [
        _words(each)
        for each in now
        if each.slot.part.heading == "Decisions" and (each.slot, each.key) not in known
    ]

    def is_in_doubt(entry: Entry) -> bool:
        words, part = _words(entry), entry.slot.part
        if part.shape == "union" and _is_restated(entry.slot, was, said):
            return True
        if part.heading == "Decisions" and any(2 * len(words & each) >= len(words) > 0 for each in decided):
            return True
        return part.heading != "Stack" and part.shape != "text" and any(e and e <= words for e in dropped)

    names = fitting([each.full_name for each in standing if is_in_doubt(each)], _ROOM)
    advice = [f"These stay. If any no longer holds, drop it: remove={compact(names)}."] if names else []
    advice += [
        f"If that finishes the workstream, end it: remove={compact([f'Workstream: {name}'])}."
        for name in _finished(now, given)
    ]
    return joined(*(needing(REWRITING, each) for each in advice))


def _is_restated(slot: Slot, was: list[Entry], said: set[tuple[Slot, str]]) -> bool:
    """A save that repeats most of a list probably means to give all of it."""
    repeated = [(slot, each.key) in said for each in was if each.slot == slot]
    return 2 * sum(repeated) >= len(repeated)


def _finished(now: list[Entry], given: dict[Slot, list[Entry]]) -> Iterator[str]:
    for name in {slot.workstream for slot in given if slot.workstream}:
        shapes = {each.slot.part.shape for each in now if each.slot.workstream == name}
        if "latest" in shapes and "list" not in shapes:
            yield name


def _words(entry: Entry) -> set[str]:
    return {word for word in _WORD.findall(entry.cells[0].casefold()) if not _FILLER.fullmatch(word)}
