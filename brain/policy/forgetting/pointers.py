"""A name as a place where it stands, for a link. No address has the name, and once it is erased none leads to it."""

import re
from collections.abc import Iterator
from itertools import islice

from brain.policy.forgetting import mentions
from brain.policy.forgetting.mentions import Found
from brain.policy.forgetting.names import Names, folded
from brain.store import View
from brain.store.keys import id_from

MOST_SPELLINGS = 10
_POINTER = re.compile(r"(\w+)-(\w{12})-(\d{1,9})-(\d{1,9})")


def pointers_to(names: Names, found: list[Found]) -> dict[str, str]:
    """By name, for those that were found. Dots part several."""
    every = {name: ".".join(islice(_spellings(Names([name]), found), MOST_SPELLINGS)) for name in names.each}
    return {name: pointers for name, pointers in every.items() if pointers}


def name_at(view: View, pointer: str) -> str | None:
    if not (match := _POINTER.fullmatch(pointer)):
        return None
    holder, digest, start, end = match.groups()
    for text in mentions.texts_of(view, holder):
        if id_from(holder, text) == digest:
            name = folded(text)[int(start) : int(end)]
            written = text[int(start) : int(end)]
            return written if folded(written) == name else name
    return None


def _spellings(name: Names, found: list[Found]) -> Iterator[str]:
    """One place for each spelling that the others would not find, as "Kruger" would not "Krueger"."""
    known = Names([])
    for each in found:
        for text in each.sources:
            for start, end in name.places(plain := folded(text)):
                if not known.are_in(plain[start:end]):
                    known = Names([*known.each, plain[start:end]])
                    yield f"{each.id}-{id_from(each.id, text)}-{start}-{end}"
