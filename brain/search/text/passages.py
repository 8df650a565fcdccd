"""A body cut into passages: paragraphs, list items, table rows and code, each under its headings."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from brain.document.html import tags
from brain.document.html.tree import Node, grouped, parse
from brain.document.markdown.pipe_rows import join_row
from brain.document.markdown.render import block_markdown, item_markdown, marked_items, rows_of
from brain.document.text import code_text, line_of, text_of
from brain.search.text import boilerplate
from brain.store.access.mentions import pointer_target

LONGEST = 900  # characters; a longer block is cut between lines or sentences
_LONGEST_HEADING = 120
_PLACEHOLDERS = ("— open —", "— none yet —")
_INNER_LINK = re.compile(
    r"!?\[([^][]*)\]\((?:#root/|api/attachments/|data:)[^()]*\)"
)  # its address says nothing
_BREAKS = (re.compile(r"\n+"), re.compile(r"[.!?]\s+|[。！？]"), re.compile(r"\s+"))

Outline = tuple[tuple[int, str], ...]  # the open headings, with their levels
_Piece = tuple[Node, str, str]  # where a passage stands, its text and its lead


class Passage(NamedTuple):
    section: str
    text: str  # Markdown; empty for a heading with nothing under it
    lead: str = ""  # what it cannot be read without: a table's header, or the line that opens a list


class Block(NamedTuple):
    start: int
    end: int
    passages: list[Passage]
    outline: Outline  # after this block
    is_heading: bool
    extents: list[tuple[int, int]]  # of each passage: its item or row, or else the block


def html_blocks(html: str, outline: Outline = ()) -> Iterator[Block]:
    nodes = grouped(parse(html).root.children)
    lead = ""
    for node, following in zip(nodes, [*nodes[1:], None], strict=False):
        is_heading = node.tag in tags.HEADINGS
        if is_heading:
            level, title = int(node.tag[1]), line_of(node)
            outline = (*(each for each in outline if each[0] < level), (level, title[:_LONGEST_HEADING]))
            bare = following is None or (following.tag in tags.HEADINGS and following.tag <= node.tag)
            found = (
                _cut(node, title)
                if len(title) > _LONGEST_HEADING
                else [(node, "", "")] * bool(bare and title and not boilerplate.is_template_heading(title))
            )
        else:
            found = [] if _is_stamp(node, following) else list(_pieces(node, lead))
        section = " > ".join(title for _, title in outline if title and not _is_identity(title))
        passages = [Passage(section, *each[1:]) for each in found]
        extents = [(each.start, each.end) for each, _, _ in found]
        yield Block(node.start, node.end, passages, outline, is_heading, extents)
        opens_list = node.tag == "p" and len(found) == 1 and found[0][1].rstrip("*").endswith((":", "："))
        lead = found[0][1] if opens_list and len(found[0][1]) <= _LONGEST_HEADING else ""


def plain_blocks(text: str, outline: Outline = ()) -> Iterator[Block]:
    """For notes that hold code or other plain text."""
    for start, end in _spans(text):
        yield Block(start, end, [Passage("", text[start:end].strip("\n"))], outline, False, [(start, end)])


def is_filler(text: str) -> bool:
    """Whether a paragraph is one of the server's own, which no passage shows."""
    return text in _PLACEHOLDERS or bool(pointer_target({}, text))


def _is_identity(heading: str) -> bool:
    """Who wrote a record's block, which would match every search for the model's name."""
    return heading.count(" · ") >= 2 and heading.split(" · ")[2] in ("interactive", "agent", "undo")


def _is_stamp(node: Node, following: Node | None) -> bool:
    """The server's own lines: a note's header, and a split's pointer, which may name a hidden note."""
    if node.tag == "p" and node.end - node.start < 4000 and pointer_target(node.attrs, line_of(node)):
        return True
    if following is None or following.tag != "hr":
        return False
    return [child.tag for child in node.children] in (["em"], ["i"]) and " · " in line_of(node)


def _pieces(node: Node, lead: str) -> Iterator[_Piece]:
    if node.tag in tags.LISTS:
        for marker, item in marked_items(node):
            if line_of(item) not in ("", *_PLACEHOLDERS):
                yield from _cut(item, item_markdown(item, marker) or text_of(item), lead)
    elif node.tag == "table":
        yield from _rows(node)
    elif node.tag == "pre":
        code = code_text(node)
        yield from (
            (node, f"```\n{code[start:end].strip(chr(10))}\n```", lead) for start, end in _spans(code)
        )
    elif node.tag == "figure" or node.tag in tags.WRAPPERS:
        for child in grouped(node.children):
            yield from _pieces(child, lead)
    elif node.tag != "hr" and (text := _readable(node)).strip("*_") not in _PLACEHOLDERS:
        yield from () if boilerplate.is_remark(text) else _cut(node, text)


def _readable(node: Node) -> str:
    markdown = block_markdown(node)
    # What Markdown cannot say comes as HTML, whose styles are no use in an answer.
    return text_of(node) if markdown.startswith(f"<{node.tag}") or "<span" in markdown else markdown


def _rows(table: Node) -> Iterator[_Piece]:
    for caption in table.named({"caption"}):
        yield from _cut(caption, line_of(caption))
    rows = rows_of(table)
    header = ""
    for position, row in enumerate(rows):
        cells = [
            " ".join(" ".join(map(_readable, grouped(cell.children))).split())
            for cell in grouped(row.children)
        ]
        if not any(cell.strip("*_") not in ("", *_PLACEHOLDERS) for cell in cells):
            continue
        line = join_row(cells)
        if position == 0 and len(rows) > 1 and not row.named({"td"}) and len(line) <= LONGEST:
            header = line
        else:
            yield from _cut(row, line, header)


def _cut(node: Node, text: str, lead: str = "") -> list[_Piece]:
    text = _INNER_LINK.sub(r"\1", text) if "](" in text else text
    return [(node, text[start:end].strip(), lead) for start, end in _spans(text)]


def _spans(text: str) -> Iterator[tuple[int, int]]:
    start = 0
    while start < len(text):
        end = len(text)
        if end - start > LONGEST:
            earliest, latest = start + LONGEST // 4, start + LONGEST * 2 // 3
            ends = ([found.end() for found in each.finditer(text, earliest, latest)] for each in _BREAKS)
            end = next((each[-1] for each in ends if each), latest)
        if not text[start:end].isspace():
            yield start, end
        start = end
