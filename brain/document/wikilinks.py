"""`[[Title#Section|shown]]`. A body keeps it as the text that was typed, and its note is looked up on reading."""

import re
from typing import NamedTuple

INSIDE = r"[^][\n]{1,500}+"
WIKILINK = re.compile(rf"\[\[({INSIDE})\]\]")
LITERAL = "literal-brackets"  # the class of a span around one that was escaped
LITERAL_START = f'<span class="{LITERAL}">'


class Wikilink(NamedTuple):
    place: str  # with the heading or block
    shown: str
    embeds: bool

    @classmethod
    def parse(cls, inside: str, *, embeds: bool = False) -> "Wikilink":
        place, _, alias = inside.replace("\\|", "|").partition("|")
        is_size = embeds and re.fullmatch(r"\d+(x\d+)?", alias) is not None
        return cls(place.strip(), (alias if alias and not is_size else place).strip(), embeds)

    @property
    def target(self) -> str:
        return self.place.partition("#")[0].strip()
