"""Checks on titles: each by itself, and beside the others in its folder."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from brain.policy.upkeep.finding import Check, Finding, Flagged, flag, named
from brain.store import Entry, View, Where
from brain.store.keys import title_key

TITLED = ("user", "information", "thread")
_MOST_WORDS = 4
_DATED = re.compile(r"\b(\d{4}-\d\d(-\d\d)?|run \d+|v\d+(\.\d+)*)\b")


def own_fault(title: str) -> Check | None:
    key = title_key(title)
    return "dated_title" if _DATED.search(key) else "long_title" if len(key.split()) > _MOST_WORDS else None


def title_findings(view: View, titled: Where) -> Iterator[Finding | Flagged]:
    yield from _clashes(view.find(replace(titled, title_keys=_alike(view.title_keys(titled)))))
    yield flag(
        view,
        "dated_title",
        view.ids(replace(titled, trait="dated_title")),
        lambda entry: ("A date, run or version in a title goes out of date.", _rename(entry)),
    )
    yield flag(
        view,
        "long_title",
        view.ids(replace(titled, trait="long_title")),
        lambda entry: (f"{len(title_key(entry.title).split())} words.", _rename(entry)),
    )


def _alike(keys: list[str]) -> set[str]:
    """The keys that repeat, that begin another, or that another begins."""
    keys.sort()
    found: set[str] = set()
    for at, (key, following) in enumerate(pairwise(keys)):
        if key == following:
            found.add(key)
        elif following.startswith(key) and " " in key:
            while (at := at + 1) < len(keys) and keys[at].startswith(f"{key} "):
                found.update((key, keys[at]))
    return found


def _clashes(notes: list[Entry]) -> Iterator[Finding]:
    first: dict[tuple[str | None, str], Entry] = {}
    keyed = [(each, title_key(each.title)) for each in notes]
    for entry, key in keyed:
        if (twin := first.setdefault((entry.parent, key), entry)) is not entry:
            detail = f"{named(twin.title, twin.id)} has the same title."
            fix = f'merge it into {twin.id}, then forget(noteId="{entry.id}")'
            yield Finding("duplicate_title", entry.id, entry.title, detail, fix, twin.id)
    for entry, key in keyed:
        words = key.split()
        for count in range(2, len(words)):
            if other := first.get((entry.parent, " ".join(words[:count]))):
                detail = f"It may belong in {named(other.title, other.id)}."
                yield Finding("overlapping_title", entry.id, entry.title, detail, _rename(entry), other.id)
                break


def _rename(entry: Entry) -> str:
    return f'revise(noteId="{entry.id}", title=…)'
