"""The faults that a note shows by itself, which are worked out whenever it is written."""

from brain.kinds import SINGLETONS
from brain.policy import markup
from brain.policy.upkeep import bodies, titles
from brain.store import Note

FORMAT = 1  # raise it whenever a note's traits could come out differently

UNMERGED = "unmerged"
UNCHECKED = "unchecked"  # too long to parse at every edit, so its body is checked when findings are asked for

_MERGED_KINDS = (*SINGLETONS, "user", "information", "sources")
_LONGEST_CHECKED = 200_000


def traits_of(note: Note) -> set[str]:
    if note.kind in (None, "log") or note.is_record:
        return set()
    traits: set[str] = set()
    if note.kind in titles.TITLED and (check := titles.own_fault(note.title)):
        traits.add(check)
    if note.kind in _MERGED_KINDS and markup.addenda(note.content):
        traits.add(UNMERGED)
    return traits | ({UNCHECKED} if len(note.content) > _LONGEST_CHECKED else set(bodies.faults(note)))
