"""JSON files that are too large to hold, read an item at a time.

They must be Unicode, as exports are. Reading stops at the first byte that is not.
"""

import codecs
import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from typing import IO, Any, NamedTuple

import ijson

from brain.formats.members import Member
from brain.formats.text import Unreadable

_CHUNK = 2**16
_OUTLINE_EVENTS = 2000
_LISTS = ("item", "conversations.item")  # where the items are, unless each top value is one
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_ESCAPE = re.compile(r"\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w|(\\ud[89a-f]\w\w)", re.IGNORECASE)


class Outline(NamedTuple):
    prefix: str  # of the items, as ijson writes it
    keys: set[str]  # that the first items have


class _Utf8:
    """What the parser takes. It would stop at half a surrogate pair, which a text cut inside an emoji holds."""

    def __init__(self, file: IO[bytes], errors: str, advance: Callable[[int], None]) -> None:
        self._file, self._advance, self._rest = file, advance, ""
        self._decoder = codecs.getincrementaldecoder(json.detect_encoding(file.read(4)))(errors)
        file.seek(0)

    def read(self, size: int) -> bytes:
        text = ""
        while size and not text:
            data = self._file.read(size)
            self._advance(len(data))
            text = self._rest + self._decoder.decode(data)
            if not data:
                self._rest = ""
                break
            cut = max(text.rfind(" "), text.rfind('"')) + 1  # never inside an escape
            text, self._rest = text[:cut], text[cut:]
        if _SURROGATE.search(text):
            text = _ESCAPE.sub(lambda found: "\ufffd" if found[1] else found[0], text)
        return text.encode("utf-8", "surrogateescape")


def outline(member: Member) -> Outline:
    """From the start of the file alone. Damage is for `items` to report."""
    keys: dict[str, set[str]] = {prefix: set() for prefix in (*_LISTS, "")}
    with member.open() as file, suppress(ijson.JSONError):
        events = ijson.parse(_Utf8(file, "replace", lambda _: None), multiple_values=True)
        for prefix, event, value in islice(events, _OUTLINE_EVENTS):
            if event == "map_key" and prefix in keys:
                keys[prefix].add(value)
    return next((Outline(*each) for each in keys.items() if each[1]), Outline("", set()))


def items(member: Member, prefix: str, advance: Callable[[int], None] = lambda _: None) -> Iterator[Any]:
    """Gives all that precedes any damage, and then raises Unreadable. `advance` hears of the bytes read.

    A number with a fraction comes as a Decimal.
    """
    with member.open() as file:
        text = _Utf8(file, "surrogateescape", advance)  # so that the parser reaches a bad byte
        try:
            yield from ijson.items(text, prefix, multiple_values=True, buf_size=_CHUNK)
        except (ijson.JSONError, UnicodeError) as error:
            raise Unreadable(_cause(error)) from error


def _cause(error: Exception) -> str:
    """The parser's message goes on to quote the file, which may hold a secret."""
    said = re.split(r"\n|\\n", str(error))[0].rpartition("error: ")[2].rstrip(".")
    if isinstance(error, UnicodeError) or "UTF8" in said:
        return "It is not Unicode, or is damaged. Save it as UTF-8, or download it again."
    if "EOF" in said or "Incomplete" in said:
        return "It is cut short. Download it again, and repeat the import."
    return f"It is not valid JSON ({said})."
