"""A body as blocks and sections, and edits that leave the other blocks' bytes alone."""

from bisect import bisect_right
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal
from unicodedata import normalize

from brain.deferral import deferrable
from brain.document import segments
from brain.document.html import tags
from brain.document.html.tree import Node, grouped, parse
from brain.document.markdown.render import block_markdown
from brain.document.text import line_of, text_of, to_text
from brain.errors import BrainError

SectionMode = Literal["replace", "append", "prepend", "before", "after", "remove"]
_SPACE = " \t\r\n"


@dataclass(frozen=True)
class Block:
    """A top-level element; `html` is the body from `start` to `end`. Loose text counts as a "p"."""

    start: int
    end: int
    tag: str
    html: str
    node: Node = field(repr=False, compare=False)

    @cached_property
    def text(self) -> str:
        return text_of(self.node)

    @cached_property
    def markdown(self) -> str:
        return block_markdown(self.node)

    @property
    def level(self) -> int | None:
        return int(self.tag[1]) if self.tag in tags.HEADINGS else None

    @property
    def is_empty(self) -> bool:
        return self.tag == "p" and all(child.is_blank or child.tag == "br" for child in self.node.children)


@dataclass(frozen=True)
class Heading:
    """A heading and its section. `occurrence` counts, from 1, headings of this text and level."""

    level: int
    text: str
    occurrence: int
    start: int
    body_start: int
    end: int


@deferrable
def blocks(html: str) -> list[Block]:
    nodes = grouped(parse(html).root.children)
    return [Block(node.start, node.end, node.tag, html[node.start : node.end], node) for node in nodes]


def heading_key(text: str) -> str:
    """What two headings share when they count as the same."""
    return " ".join(normalize("NFC", text).casefold().split())


@segments.recent
def headings(html: str) -> list[Heading]:
    """Top-level headings. A section runs to the next heading of the same or a higher rank."""
    nodes = segments.heading_nodes(html)
    ends = [len(html)] * len(nodes)
    running: list[int] = []
    for index, node in enumerate(nodes):
        while running and nodes[running[-1]].tag >= node.tag:
            ends[running.pop()] = node.start
        running.append(index)
    seen: Counter[tuple[str, str]] = Counter()
    found = []
    for node, end in zip(nodes, ends, strict=True):
        text = line_of(node)
        key = (node.tag, heading_key(text))
        seen[key] += 1
        found.append(Heading(int(node.tag[1]), text, seen[key], node.start, node.end, end))
    return found


def _same_level(named: list[Heading], level: int | None) -> list[Heading]:
    levels = {heading.level for heading in named}
    chosen = level if level in levels else min(levels, key=lambda rank: (rank == 1, rank))
    return [heading for heading in named if heading.level == chosen]


def find_section(html: str, name: str, occurrence: int | None = None) -> Heading | None:
    """The section so named, whatever its case or markup: among h2, else h3, else h4.

    Leading hashes, as in "### Notes", choose the level. An `occurrence` beyond that level's
    repeats counts through the headings of that name at every level.
    """
    if not (every := headings(html)):
        return None
    hashes, _, rest = name.strip().partition(" ")
    level = len(hashes) if rest and not hashes.strip("#") else None
    bare = rest if level else name
    keys = [heading_key(heading.text) for heading in every]
    for spelling in (name, bare, to_text(bare), None):
        if spelling is None:
            shown = (
                each.markdown.partition(" ")[2]
                for each in blocks("".join(html[h.start : h.body_start] for h in every))
            )
            keys, spelling = [heading_key(text) for text in shown], bare
        wanted = heading_key(spelling)
        if named := [heading for heading, key in zip(every, keys, strict=True) if key == wanted]:
            index = 0 if occurrence is None else occurrence - 1
            pools = (_same_level(named, level), named)
            return next((pool[index] for pool in pools if 0 <= index < len(pool)), None)
    return None


def section_at(every: list[Heading], position: int) -> Heading | None:
    """The innermost of a body's headings whose section holds an offset."""
    index = bisect_right(every, position, key=lambda heading: heading.start)
    return every[index - 1] if index else None


def closed(html: str) -> str:
    """Close what the markup left open, or a block put after it would land inside."""
    closers = []
    children = parse(html).root.children
    while children and (last := children[-1]).tag and last.inner_end == len(html):
        if last.tag in tags.VOID or last.tag in tags.SCRIPTS or last.tag[0] == "#":
            break
        closers.append(f"</{last.tag}>")
        children = last.children
    return html + "".join(reversed(closers))


def splice(html: str, start: int, end: int, new_html: str) -> str:
    """Put blocks in place of `html[start:end]`, whose ends lie between blocks."""
    before, new = html[:start].rstrip(_SPACE), new_html.strip(_SPACE)
    if new and not html[start:].strip(_SPACE):
        before = segments.with_last(before, closed)
    return "\n".join(filter(None, (before, new, html[end:].lstrip(_SPACE))))


def continue_list(html: str, heading: Heading, new_html: str) -> str | None:
    """Append to a section that ends in a list of the kind that `new_html` begins with, as items of that list."""
    if not new_html.startswith(("<ul", "<ol")):  # before the section is parsed, which may be long
        return None
    old, new = blocks(html[heading.body_start : heading.end]), blocks(new_html)
    if not old or old[-1].tag not in ("ul", "ol") or any(each.level for each in old):
        return None
    last, first = old[-1], new[0]
    closer, count = f"</{last.tag}>", sum(each.tag == "li" for each in last.node.children)
    opener, _, items = first.html.partition(">")
    is_alike = last.html.startswith(opener.replace(f' start="{count + 1}"', "") + ">")
    if not (is_alike and last.html.endswith(closer)):
        return None
    longer = last.html.removesuffix(closer) + items + new_html[first.end :]
    return splice(html, heading.body_start + last.start, heading.end, longer)


def edit_section(html: str, heading: Heading, mode: SectionMode, new_html: str) -> str:
    """replace, append and prepend write inside the section; before and after beside it."""
    inside = (heading.body_start, heading.end)
    spans = {
        "replace": inside,
        "append": (heading.end, heading.end),
        "prepend": (heading.body_start, heading.body_start),
        "before": (heading.start, heading.start),
        "after": (heading.end, heading.end),
        "remove": (heading.start, heading.end),
    }
    if mode not in spans:
        raise BrainError("invalid_mode", f"Unknown mode {mode!r}.", f"Use one of: {', '.join(spans)}.")
    start, end = spans[mode]
    if mode in ("append", "prepend") and new_html:
        content = blocks(segments.opening(html[heading.body_start : heading.end]))
        if len(content) == 1 and content[0].is_empty:
            start, end = inside
    return splice(html, start, end, "" if mode == "remove" else new_html)
