"""`[[Title#Section|shown]]`. A body keeps it as the text that was typed, and its note is looked up on reading."""

import posixpath
import re
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

INSIDE = r"[^][\n]{1,500}+"
WIKILINK = re.compile(rf"\[\[({INSIDE})\]\]")
LITERAL = "literal-brackets"  # the class of a span around one that was escaped
LITERAL_START = f'<span class="{LITERAL}">'


class Wikilink(NamedTuple):
    place: str  # with the heading or block
    shown: str
    embeds: bool
    typed: str

    @classmethod
    def parse(cls, inside: str, *, embeds: bool = False) -> "Wikilink":
        place, _, alias = inside.replace("\\|", "|").partition("|")
        is_size = embeds and re.fullmatch(r"\d+(x\d+)?", alias) is not None
        return cls(
            place.strip(),
            (alias if alias and not is_size else place).strip(),
            embeds,
            f"{'!' * embeds}[[{inside}]]",
        )

    @property
    def target(self) -> str:
        return self.place.partition("#")[0].strip()


def file_key(path: str) -> str:
    """The same for a file's path and for each spelling of it in a link."""
    return re.sub(r"\.(md|markdown)$", "", unicodedata.normalize("NFC", path).casefold().strip())


def nearest(target: str, paths: Iterable[str], beside: str) -> str | None:
    """The file that a link in the file `beside` means: from the top, or else the nearest whose path ends so."""
    wanted, folder = file_key(target), posixpath.dirname(file_key(beside))
    is_whole = wanted.startswith(("./", "../", "/"))
    wanted = posixpath.normpath(posixpath.join(folder, wanted)).lstrip("/") if is_whole else wanted
    name = posixpath.basename(target)  # of two files that differ only in case, the one that is spelled so
    keys = {file_key(path): path for path in sorted(paths, key=lambda each: (name in each, each))}
    if wanted in keys or is_whole:
        return keys.get(wanted)
    ending = [key for key in keys if key.endswith(f"/{wanted}")]
    return keys.get(
        min(ending, key=lambda key: (not key.startswith(f"{folder}/"), len(key), key), default="")
    )
