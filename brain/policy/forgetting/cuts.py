"""What must leave a body when some of its text goes, so that the rest keeps its structure and its sense."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import takewhile
from typing import NamedTuple
from urllib.parse import unquote

from brain.document import splice
from brain.document.html import tags
from brain.document.html.tree import Node, grouped, parse
from brain.document.text import line_of
from brain.policy.core import markup, records

Wanted = Callable[[str], bool]  # of the text of a paragraph, heading, item, row or line

_LINE = re.compile(r"[^\n]+\n?")
_LINE_OF_CODE = re.compile(r"(?:(?!<br>)[^\n])+(?:\n|<br>)?")
_EMPTIED = re.compile(
    r"<(ul|ol|blockquote|tbody|thead|tr|table|figure|code|pre|p|details|dl)\b[^<>]*>\s*</\1>\n?"
)
_LAST_BREAK = re.compile(r"(?<!<p>)<br>\s*(?=</p>)")


class Cut(NamedTuple):
    text: str
    spans: list[tuple[int, int]]


def cuts(content: str, is_html: bool, wanted: Wanted) -> list[Cut]:
    if is_html:
        return list(_among(content, grouped(parse(content).root.children), wanted))
    return [
        Cut(line[0].strip(), [line.span()]) for line in _LINE.finditer(content) if wanted(line[0].strip())
    ]


def texts(content: str, is_html: bool) -> list[str]:
    """All that `cuts` asks about."""
    asked: list[str] = []

    def never(text: str) -> bool:
        asked.append(text)
        return False

    cuts(content, is_html, never)
    return asked


def record_blocks(html: str, inside: list[Cut]) -> list[Cut]:
    """The timed blocks that hold these cuts, and say more than they do."""
    found = []
    for block in records.timed_blocks(html):
        text = _said(parse(block.html).root.children)
        within = [cut.text for cut in inside if block.start <= cut.spans[0][0] < block.end]
        if within and text != " ".join(within):
            found.append(Cut(f"{block.time} {text}", [(block.start, block.end)]))
    return found


def without(content: str, is_html: bool, chosen: Iterable[Cut]) -> str:
    kept, at = [], 0
    for start, end in sorted(span for cut in chosen for span in cut.spans):
        kept.append(content[at:start])
        at = max(
            at,
            end + (is_html and content.startswith(">\n", end - 1) and not content.endswith("<br>", 0, end)),
        )
    rest = "".join([*kept, content[at:]])
    if not (kept and is_html):
        return rest
    rest = _LAST_BREAK.sub("", rest)
    while (pruned := _EMPTIED.sub("", rest)) != rest:
        rest = pruned
    for block in reversed(records.timed_blocks(rest)):
        if not markup.has_text(block.html):
            rest = splice(rest, block.start, block.end, "")
    return rest.rstrip("\n")


def _among(html: str, nodes: list[Node], wanted: Wanted) -> Iterator[Cut]:
    taken = 0
    for at, node in enumerate(nodes):
        if at < taken:
            continue
        if node.tag == "table":
            yield from _of_table(node, wanted)
        elif node.tag == "pre" and (code := _plain_code(node)):
            for line in _LINE_OF_CODE.finditer(html, code.inner_start, code.inner_end):
                if wanted(text := tags.decode(line[0].removesuffix("<br>")).strip()):
                    is_last = line.end() == code.inner_end and line[0][-1] != "\n"
                    yield Cut(
                        text, [(line.start() - (is_last and html[line.start() - 1] == "\n"), line.end())]
                    )
        elif node.tag == "li" and wanted(_said(each for each in node.children if each.tag not in tags.LISTS)):
            yield _cut([node])
        elif node.named(tags.BLOCK):
            yield from _among(html, grouped(node.children), wanted)
        elif _reach(nodes, at) == at + 1 and (lines := _of_lines(node, wanted)):
            yield from lines
        elif wanted(_said([node])):
            taken = _reach(nodes, at)
            yield Cut(_said(nodes[at:taken]), [(node.start, nodes[taken - 1].end)])


def _reach(nodes: list[Node], at: int) -> int:
    """A heading takes its section, and a line that opens a list the list: left behind, they would tell of another."""
    node, later = nodes[at], range(at + 1, len(nodes))
    if node.tag in ("summary", "dt"):
        return next((i for i in later if nodes[i].tag == "dt"), len(nodes))
    if node.tag in tags.HEADINGS:
        return next(
            (i for i in later if nodes[i].tag in tags.HEADINGS and nodes[i].tag <= node.tag), len(nodes)
        )
    opens_list = bool(later) and nodes[at + 1].tag in tags.LISTS and line_of(node).endswith((":", "："))
    return at + 1 + opens_list


def _of_lines(paragraph: Node, wanted: Wanted) -> list[Cut]:
    """Those of a paragraph that is a list in all but its markup. A line that runs on stays with the next."""
    if paragraph.tag != "p" or not paragraph.named(["br"]):
        return []
    lines: list[list[Node]] = [[]]
    for each in paragraph.children:
        line = lines[-1]
        if line and line[-1].tag == "br" and not _runs_on(line, each):
            lines.append(line := [])
        line.append(each)
    found, rest = [], []
    for line in lines:
        if wanted(text := _said(line)):
            found.append(Cut(text, [(line[0].start, line[-1].end)]))
        else:
            rest += line
    return [] if found and wanted(_said(rest)) else found  # a name may be split over two lines


def _runs_on(line: list[Node], following: Node) -> bool:
    is_led_in = _said(takewhile(lambda each: each.tag != "br", line)).endswith((":", "："))
    return is_led_in or _said(line[-2:]).endswith(",") or line_of(following)[:1].islower()


def _of_table(table: Node, wanted: Wanted) -> Iterator[Cut]:
    rows = [row for part in (table, *table.named(tags.ROW_GROUPS)) for row in part.named(["tr"])]
    rows.sort(key=lambda row: row.start)
    grid = [row.named(tags.CELLS) for row in rows]
    header = grid[0] if grid and all(cell.tag == "th" for cell in grid[0]) else []
    columns = [at for at, cell in enumerate(header) if wanted(_said([cell]))]
    is_merged = any(cell.attrs.keys() & {"colspan", "rowspan"} for cells in grid for cell in cells)
    if any(wanted(_said([each])) for each in table.named(["caption"])) or (columns and is_merged):
        yield _cut([table])
        return
    yield from (_cut([cell for cells in grid for cell in cells[at : at + 1]]) for at in columns)
    yield from (_cut([row]) for row in rows[bool(header) :] if wanted(_said([row])))


def _plain_code(pre: Node) -> Node | None:
    code = pre.children[0] if [each.tag for each in pre.children] == ["code"] else pre
    return code if all(each.tag in ("", "br") for each in code.children) else None


def _cut(nodes: list[Node]) -> Cut:
    return Cut(_said(nodes), [(node.start, node.end) for node in nodes])


def _said(nodes: Iterable[Node]) -> str:
    """The visible text, and the addresses behind it."""
    blocks = grouped(nodes)
    hidden = (
        unquote(value)
        for block in blocks
        for node in block.walk()
        for name, value in node.attrs.items()
        if name in ("href", "src", "title") and not value.startswith(("#root", "data:"))
    )
    return " ".join(filter(None, [*map(line_of, blocks), *hidden]))
