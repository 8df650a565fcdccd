"""Org pages, as far as Logseq writes them, into the blocks that its Markdown would have given."""

import re
from collections.abc import Callable

from brain.document.html.allowed import scheme_of
from brain.document.markdown.render_inline import fence_for
from brain.importers.logseq.outline import Block

_HEADLINE = re.compile(r"^(\*+)(?:[ \t]+|$)", re.M)
_KEYWORD = re.compile(r"[ \t]*#\+([\w-]+):[ \t]*(.*)")
_TAGS = re.compile(r"[ \t]+:((?:[\w@-]+:)+)[ \t]*$")
_RULE = re.compile(r"[ \t]*\|-[-+]*\|?[ \t]*")
_PICTURE = re.compile(r"\.(png|jpe?g|gif|webp|svg)(\?|$)", re.I)
_UNKNOWN = re.compile(r"^[ \t]*(#\+[\w-]+:|:(?!PROPERTIES:|LOGBOOK:|END:)[A-Z]+:$)|(\[fn:)", re.I)
_INLINE = re.compile(
    r"\[\[([^][]+)\](?:\[([^][]+)\])?\]"
    r"""|(?<![^\s({'"-])([*/_+~=])(?!\s|\3)(.{1,500}?)(?<!\s)\3(?![^\s.,;:!?'")}\[-])"""
    r"|https?://\S+|(^#+ |[*`]|\\#)"
)
_MARKS = {"*": "**{}**", "/": "*{}*", "_": "<u>{}</u>", "+": "~~{}~~"}


def blocks_in(text: str, unknown: Callable[[str], None]) -> list[Block]:
    """`unknown` is told of syntax that is kept as it was typed."""
    before, *parts = _HEADLINE.split(text)
    blocks = [Block(0, is_bare=True)]
    _fill(blocks[0], _dedented(before), unknown)
    for stars, part in zip(parts[::2], parts[1::2], strict=True):
        first, _, rest = part.partition("\n")
        first = _TAGS.sub(lambda tags: "".join(f" #{each}" for each in tags[1].split(":")[:-1]), first)
        blocks.append(Block(len(stars)))
        _fill(blocks[-1], [first, *_dedented(rest)], unknown)
    for block in blocks[1:]:
        block.indent -= 1  # or what precedes them would be their parent
    return blocks


def _dedented(text: str) -> list[str]:
    """By the first line of text, since drawers and pasted lines may stand further left."""
    first = re.search(r"^([ \t]*)[^\s:]", text, re.M)
    margin = len(first[1]) if first else 0
    return [line[:margin].lstrip() + line[margin:] for line in text.split("\n")]


def _fill(block: Block, lines: list[str], unknown: Callable[[str], None]) -> None:
    for line in lines:
        if block.code_end:
            block.add(re.sub(r"^([ \t]*),(?=\*|#\+)", r"\1", line))
        elif block.is_bare and (keyword := _KEYWORD.fullmatch(line)):
            key = re.sub("^(file|roam_)(?=tags|alias)", "", keyword[1].lower())
            value = keyword[2].strip(":").replace(":", ", ") if key == "tags" else keyword[2]
            block.add(f"{key}:: {value}")
        elif _RULE.fullmatch(line):
            block.add(line.replace("+", "|"))
        elif line.lstrip().startswith(": "):
            block.add(_code(line.lstrip()[2:]))
        else:
            if found := _UNKNOWN.search(line):
                unknown(found[1] or found[2])
            block.add(_INLINE.sub(_inline, re.sub(r"^([ \t]*)\* ", r"\1- ", line)))


def _inline(found: re.Match[str]) -> str:
    target, label, mark, inside, literal = found.groups()
    if target:
        return _link(target, label)
    if mark:
        return _MARKS[mark].format(_INLINE.sub(_inline, inside)) if mark in _MARKS else _code(inside)
    return "#" if literal == "\\#" else f"\\{literal}" if literal else found[0]


def _code(text: str) -> str:
    fence = fence_for(text, 1)
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"


def _link(target: str, label: str | None) -> str:
    if target.startswith("id:"):
        target = f"(({target[3:]}))"
    if target.startswith("(("):
        return f"[{label}]({target})" if label else target
    if target.startswith(("file:", "./", "../", "/")) or "://" in target or scheme_of(target) == "mailto":
        address = target if target.startswith("file://") else target.removeprefix("file:")
        if _PICTURE.search(address):
            return f"![{label or ''}](<{address}>)"
        return f"[{label or address}](<{address}>)"
    return f"[{label}]([[{target}]])" if label else f"[[{target}]]"
