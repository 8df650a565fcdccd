"""A page as a tree of blocks, read from Logseq's Markdown and written as CommonMark."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

DEEPEST = 24  # a body may nest 64 elements, and a level takes two
HEADING = re.compile(r"#{1,6}[ \t]+\S")

_BULLET = re.compile(r"([ \t]*)-(?:[ \t]|$)")
_ANY_BULLET = re.compile(r"([ \t]*)(?:-(?:[ \t]|$)|[*+][ \t](?![* ]+$))")
_PROPERTY = re.compile(r"[ \t]*([^\s:`\[(]+)::(?:[ \t]+(.*))?")
_DRAWER_PROPERTY = re.compile(r"[ \t]*:([^\s:]+):(?:[ \t]+(.*))?")
_OPENS_CODE = re.compile(r"[ \t]*(?:(`{3,}(?!.*`)|~{3,})|#\+BEGIN_(SRC|EXAMPLE|QUERY|EXPORT)\b)", re.I)


@dataclass
class Block:
    indent: int
    is_bare: bool = False  # without a bullet, as a heading or ordinary Markdown may be
    lines: list[tuple[str, bool]] = field(default_factory=list)  # and whether each is code
    properties: dict[str, str] = field(default_factory=dict)
    children: list["Block"] = field(default_factory=list)
    code_end: str = ""  # how the last line of the open code will begin
    _in_drawer: bool = False

    def add(self, line: str) -> None:
        word = line.strip().upper()
        if self.code_end:
            is_last = word.startswith(self.code_end) and (word[0] == "#" or not word.strip("`~"))
            self.lines.append((self._fence(line) if is_last else line, True))
            self.code_end = "" if is_last else self.code_end
        elif code := _OPENS_CODE.match(line):
            self.code_end, rest = code[1] or f"#+END_{code[2].upper()}", line[code.end() :].split()
            language = "query" if word.startswith("#+BEGIN_QUERY") else "".join(rest[:1])
            self.lines.append((self._fence(line) + ("" if code[1] else language), True))
        elif word in (":PROPERTIES:", ":LOGBOOK:", ":END:"):
            self._in_drawer = word == ":PROPERTIES:"
        elif pair := (_DRAWER_PROPERTY if self._in_drawer else _PROPERTY).fullmatch(line):
            key, value = pair[1].lower(), (pair[2] or "").strip()
            earlier = self.properties.get(key)
            self.properties[key] = f"{earlier}, {value}" if earlier and earlier != value else value
        else:
            self.lines.append((line, False))

    def _fence(self, line: str) -> str:
        return "~~~~~~" if self.code_end[0] == "#" else line  # long, since an example may show a fence

    @property
    def is_empty(self) -> bool:
        return not any(line.strip() for line, _ in self.lines)


def blocks_in(text: str) -> list[Block]:
    """In the order written, and not yet nested. The first is whatever precedes the outline."""
    blocks, margin, after_gap = [Block(0, is_bare=True)], 0, False
    is_dashed = False  # within such a block, another bullet only begins a list in its text
    for line in text.split("\n"):
        block, bullet = blocks[-1], (_BULLET if is_dashed else _ANY_BULLET).match(line)
        indent = len(bullet[1].expandtabs(4)) if bullet else 0
        # Code ends with its block, closed or not.
        if bullet and (not block.code_end or (not block.is_bare and indent <= block.indent)):
            blocks.append(Block(indent))
            is_dashed = "-" in bullet[0]
            margin, line = len(bullet[1]) + 2, line[bullet.end() :].lstrip()
        elif not block.code_end and (HEADING.match(line) or (after_gap and margin and line[:1].strip())):
            blocks.append(Block(0, is_bare=True))
            margin, is_dashed = 0, False
        else:
            line = line[:margin].lstrip(" \t") + line[margin:]
        blocks[-1].add(line)
        after_gap = not line.strip()
    return blocks


def nested(blocks: list[Block]) -> tuple[list[Block], bool]:
    """The top blocks, and whether any lay too deep and were moved up."""
    top: list[Block] = []
    above: list[Block] = []
    is_cut = False
    for block in blocks:
        while above and above[-1].indent >= block.indent:
            above.pop()
        is_cut |= len(above) >= DEEPEST
        (above[: DEEPEST - 1][-1].children if above else top).append(block)
        above.append(block)
    return top, is_cut


def written(blocks: list[Block], text_of: Callable[[Block], str], *, is_top: bool = True) -> str:
    """A heading leaves the list, to become a section, unless a later block would then fall under it."""
    texts = [(block, text) for block in blocks if (text := text_of(block)) or block.children]
    last_item = max((at for at, (_, text) in enumerate(texts) if not HEADING.match(text)), default=-1)
    parts = []
    for at, (block, text) in enumerate(texts):
        if block.is_bare or (is_top and at > last_item):
            parts.append(f"\n{text}\n\n{written(block.children, text_of)}\n\n")
            continue
        bullet = "1. " if block.properties.get("logseq.order-list-type") == "number" else "- "
        below = written(block.children, text_of, is_top=False)
        # A lone dash would underline the text, and a list can follow HTML or a table only after a gap.
        gap = "\n" * bool(text and (below.startswith(("- \n", "1. \n")) or text.endswith((">", "|"))))
        inside = f"{text}\n{gap}{below}".rstrip().replace("\n", "\n" + " " * len(bullet))
        parts.append(f"{bullet}{inside}\n")
    return "".join(parts).strip("\n")
