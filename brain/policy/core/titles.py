"""Titles as they are stored. `brain.store.keys.title_key` says which are the same."""

import html
import re
import unicodedata

from brain.errors import BrainError
from brain.policy.core import paging
from brain.store import Note
from brain.store.keys import title_key

MAX_TITLE = 500
ALIAS = "alias"  # the label
_ALIASES_ROOM = 9_000
_ENTITY = re.compile(r"&(?:amp|lt|gt|quot|apos|nbsp|mdash|ndash|#\d{1,7}|#x[0-9a-fA-F]{1,6});")
_WRAPPED = re.compile(r"<(b|i|em|strong|code|p|h[1-6])>(.*?)</\1>", re.IGNORECASE)


def aliases_of(note: Note) -> list[str]:
    """For a reply. All that `remember` allows fit, but an import may bring any number, of any length."""
    return paging.fitting((each[:MAX_TITLE] for each in note.values(ALIAS)), _ALIASES_ROOM)


def clean_title(title: str, name: str = "title") -> str:
    """One line of plain text. Nothing that tells two titles apart is dropped, so a long one is refused."""
    if len(title := " ".join(title.split())) > MAX_TITLE:
        raise BrainError(
            "invalid_value",
            f"{name} has {len(title)} characters; the most is {MAX_TITLE}.",
            "Name the subject in a few words, and put the rest in the body.",
        )
    title = _ENTITY.sub(lambda entity: html.unescape(entity[0]), _WRAPPED.sub(r"\2", title))
    title = " ".join("".join(" " if unicodedata.category(char) == "Cc" else char for char in title).split())
    if not title_key(title):
        raise BrainError("missing_param", f"{name} is blank.", f"Give a short {name} that names the subject.")
    return title
