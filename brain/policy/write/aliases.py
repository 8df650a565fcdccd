"""A note's other names, by which links, `recall` and `remember` find it."""

from collections.abc import Sequence
from dataclasses import replace

from brain.errors import BrainError
from brain.policy.core.titles import ALIAS, aliases_of, clean_title
from brain.store import Note
from brain.store.keys import title_key

MOST_ALIASES = 20
MAX_ALIAS = 100
_REMOVE = "-"


def with_aliases(note: Note, changes: Sequence[str]) -> Note:
    """Adds each name that the note lacks, and removes each that is given as "-Name"."""
    before = note.values(ALIAS)
    for change in map(str.strip, changes):
        name = clean_title(change.removeprefix(_REMOVE), "alias")
        if change.startswith(_REMOVE):
            note = _without(note, name)
        elif len(name) > MAX_ALIAS:
            detail = f"An alias has {len(name)} characters; the most is {MAX_ALIAS}. Nothing was saved."
            raise BrainError("invalid_value", detail, "Give only the name, and put the rest in the body.")
        elif title_key(name) not in map(title_key, [note.title, *note.values(ALIAS)]):
            note = note.with_values(ALIAS, [name])
    if len(note.values(ALIAS)) > max(MOST_ALIASES, len(before)):
        raise BrainError(
            "invalid_value",
            f"A note has at most {MOST_ALIASES} aliases. Nothing was saved.",
            'Give fewer, or remove one as "-Name".',
        )
    return note


def _without(note: Note, name: str) -> Note:
    kept = [each for each in note.labels if each.name != ALIAS or title_key(each.value) != title_key(name)]
    if len(kept) == len(note.labels):
        raise BrainError(
            "not_found",
            f"{note.title} has no alias {name}. Nothing was saved.",
            "Leave it out, or choose one of aliases." if note.has(ALIAS) else "Leave it out.",
            aliases=aliases_of(note) or None,
        )
    return replace(note, labels=tuple(kept))
