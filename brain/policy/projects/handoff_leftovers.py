"""What a save leaves standing though it seems to outdate it. Only the caller can tell, so the receipt asks.

An item is in doubt if the save restates its list without it, adds another version of it to the stack, makes a decision
with at least half of its words, removes from the stack something that it names, or completes a step that
has nearly the same words.
"""

import re
from collections.abc import Iterator

from brain.hints import REWRITING, Hint, joined, needing
from brain.policy.core.paging import compact, fitting
from brain.policy.projects import handoff_note
from brain.policy.projects.handoff_state import Entry, Slot

_WORD = re.compile(r"\w[\w+#-]*")
_FILLER = re.compile(r"an?|and|are|as|at|be|by|for|from|in|is|it|of|on|or|our|the|to|uses?|using|we|with")
_VERSION = re.compile(r"[ @]v?\d[\w.]*$")
_LEFT = re.compile(r"\b(?:replac(?:e|ed|ing)|drop(?:ped)?|removed?|off|instead of|not) +\S+", re.IGNORECASE)
_ENDING = re.compile(r"(?<=\w\w)(?:ed|e|ing)$")
_ROOM = 600  # bytes


def hint(before: str, after: str, given: dict[Slot, list[Entry]]) -> Hint:
    was, now = handoff_note.entries(before), handoff_note.entries(after)
    present, known = set(now), {(each.slot, each.key) for each in was}
    said = {(each.slot, each.key) for entries in given.values() for each in entries}
    standing = [each for each in now if (each.slot, each.key) not in said]
    fresh = [each for each in now if (each.slot, each.key) not in known]
    versioned = {_unversioned(each) for each in fresh if each.slot.part.heading == "Stack"}
    done = [(each.slot.workstream, _stems(each)) for each in fresh if each.slot.part.shape == "latest"]
    dropped = [_words(e.cells[0]) for e in was if e.slot.part.heading == "Stack" and e not in present]
    decided = [_words(each.cells[0]) for each in fresh if each.slot.part.heading == "Decisions"]

    def is_in_doubt(entry: Entry) -> bool:
        words, part = _words(entry.cells[0]), entry.slot.part
        if part.is_progress:
            return part.shape == "list" and _seems_done(entry, done)
        if part.heading == "Stack" and _unversioned(entry) in versioned:
            return True
        if part.shape == "union" and _is_restated(entry.slot, was, said):
            return True
        if part.heading == "Decisions" and any(2 * len(words & each) >= len(words) > 0 for each in decided):
            return True
        # "Replace Redux with Zustand" holds all the more once Redux is gone.
        used = _words(_LEFT.sub("", entry.cells[0]))
        return part.heading != "Stack" and part.shape != "text" and any(e and e <= used for e in dropped)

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


def _seems_done(step: Entry, done: list[tuple[str, set[str]]]) -> bool:
    """A step of the project as a whole may be completed in any workstream."""
    own = _stems(step)
    return any(
        step.slot.workstream in ("", workstream) and 3 * len(own & stems) >= 2 * len(own | stems) > 0
        for workstream, stems in done
    )


def _finished(now: list[Entry], given: dict[Slot, list[Entry]]) -> Iterator[str]:
    for name in {slot.workstream for slot in given if slot.workstream}:
        shapes = {each.slot.part.shape for each in now if each.slot.workstream == name}
        if "latest" in shapes and "list" not in shapes:
            yield name


def _unversioned(entry: Entry) -> str:
    return _VERSION.sub("", entry.cells[0].casefold())


def _stems(entry: Entry) -> set[str]:
    return {_ENDING.sub("", word) for word in _words(entry.cells[0])}


def _words(text: str) -> set[str]:
    return {word for word in _WORD.findall(text.casefold()) if not _FILLER.fullmatch(word)}
