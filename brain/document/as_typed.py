"""What a person's own Markdown file says and the dialect would respell: formulas, players, heading levels.

To carry such text through a conversion, its punctuation is masked with private-use characters.
"""

import re
import string
from collections.abc import Callable
from typing import TYPE_CHECKING

from brain.document.html import tags
from brain.document.html.sanitiser import sanitise
from brain.document.markdown.render import to_markdown
from brain.document.wikilinks import INSIDE, LITERAL_START

if TYPE_CHECKING:
    from markdown_it.token import Token

_MASK = {ord(char): chr(0x10FF00 + ord(char)) for char in string.punctuation}
_UNMASK = {ord(mask): chr(code) for code, mask in _MASK.items()}
_UNMASK_HTML = {mask: tags.encode(char).replace('"', "&quot;") for mask, char in _UNMASK.items()}
_MASKED = re.compile("[\U0010ff00-\U0010ff7f]")
_LINES = r"(?:(?!<%)[^\n`]|\n(?![ \t>]*+\n)){1,5000}?"
_VERBATIM = re.compile(
    "|".join(
        (
            r"^(?:[ \t>]|[-*+] |\d{1,9}[.)] )*+(?P<fence>`{3,}+|~{3,}+)[^`\n]*+\n(?s:.*?)(?:^[ \t>]*+(?P=fence)|\Z)",
            r"(?<!`)(?P<ticks>`{1,9}+)[^\n]{1,2000}?(?<!`)(?P=ticks)(?!`)|\\\$",
            rf"\[\[(?P<wikilink>{INSIDE})\]\]",
            rf"\$\$(?P<formula>{_LINES})\$\$",
            r"\$(?P<inline_formula>[^\s$`][^$`\n]{0,500}+)(?<=\S)\$(?!\d)",
            rf"<%(?P<template>{_LINES})%>",
            r"(?P<player>\\?</?(?:audio|embed|iframe|object|source|track|video)\b[^<>]{0,2000}+>)",
            r"(?P<app_link>\[[^][\n]{0,500}+\]\((?!https?:|javascript:)[a-z][\w-]{1,30}://[^\s()]{1,2000}+\))",
            r"""(?<![^\s*])(?P<address>https?://[^][\s<>()`"]{1,2000}[^\W_])""",
            r"(?P<no_tag>\\#)(?=\w)",
        )
    ),
    re.MULTILINE,
)
_BOLD = re.compile(r"\*\*([^\s*][^*\n]{0,500}+)(?<=\S)\*\*")
_STARS_BY_A_LINK = re.compile(
    r"(?:(?<=</a>)|(?<=</code>))\*\*(?=[^\W\0-\x7f])|(?<=[^\W\0-\x7f])\*\*(?=<a |<code>)"
)
# A quote's mark and a table's pipe belong to the block around the text.
_MASKABLE = re.compile(r"\n[ \t>]*+|\\?\||([^\n|\\]++|\\)")
_PROSE = re.compile(
    rf"<(pre|code)\b.*?</\1>|{LITERAL_START}.*?</span>|(?P<text>(?:[^<]++|<br>)++)|<[^<>]*+>", re.DOTALL
)


def _mask(text: str) -> str:
    return _MASKABLE.sub(lambda part: part[0].translate(_MASK) if part[1] else part[0], text)


def _masked(markdown: str) -> str:
    def one(found: re.Match[str]) -> str:
        if (name := found.lastgroup) in (None, "fence", "ticks"):
            return found[0]
        return (
            markdown[found.start() : found.start(name)]
            + _mask(found[name])
            + markdown[found.end(name) : found.end()]
        )

    return _BOLD.sub(_unspaced_bold, _VERBATIM.sub(one, markdown))


def _unspaced_bold(found: re.Match[str]) -> str:
    """CommonMark pairs the wrong stars if bold ends in punctuation and no space follows, as in Japanese."""
    before, after = (
        found.string[found.start() - 1 : found.start()],
        found.string[found.end() : found.end() + 1],
    )
    edges = ((before, found[1][0]), (after, found[1][-1]))
    is_misread = any(
        outer.isalpha() and not outer.isascii() and not inner.isalnum() for outer, inner in edges
    )
    return _mask("**") + found[1] + _mask("**") if is_misread else found[0]


def _masked_html(html: str) -> str:
    def one(found: re.Match[str]) -> str:
        text = tags.decode((found["text"] or "").replace("\n", " ").replace("<br>", "\n"))
        return found[0] if (new := _masked(text)) == text else tags.encode(new).replace("\n", "<br>")

    return _PROSE.sub(one, _STARS_BY_A_LINK.sub(_mask("**"), html))


def read(markdown: str, convert: Callable[[str, str], str], html: str = "") -> str:
    """`convert` gets the Markdown, and the HTML that it is an edit of."""
    if _MASKED.search(markdown + html):
        return convert(markdown, html)
    converted = convert(_masked(markdown), _masked_html(html))
    plain = converted.translate(_UNMASK_HTML)
    # The sanitiser has not seen what a masked attribute says.
    is_unchecked = any(_MASKED.search(each[0]) for each in tags.TAG.finditer(converted))
    return sanitise(plain).html if is_unchecked else plain


def written(html: str) -> str:
    return to_markdown(html) if _MASKED.search(html) else to_markdown(_masked_html(html)).translate(_UNMASK)


def heading_levels(markdown: str) -> str:
    """A digit for each heading. Empty if a note holds them as they are."""
    levels = "".join(str(level) for _, level in _headings(markdown))
    return levels if set(levels) - set("234") else ""


def as_stored(markdown: str) -> str:
    """With its headings at the levels that a note holds."""
    shift = "1" in heading_levels(markdown)
    return _relevelled(markdown, lambda _, level: _stored(level, shift))


def with_levels(markdown: str, levels: str) -> str:
    """With its headings back at these levels. One that was added since moves as the others do."""
    typed, shift = [int(each) for each in levels if each in "123456"], "1" in levels

    def own(number: int, level: int) -> int:
        is_same = number < len(typed) and _stored(typed[number], shift) == level
        return typed[number] if is_same else level - shift

    return _relevelled(markdown, own) if typed else markdown


def _stored(level: int, shift: bool) -> int:
    return min(level + shift, 4)


def has_html_blocks(markdown: str) -> bool:
    return "<" in markdown and any(each.type == "html_block" for each in _blocks(markdown))


def _blocks(markdown: str) -> "list[Token]":
    from brain.document.markdown.dialect import PARSER

    return PARSER.block.parse(_masked(markdown), PARSER, {}, []) or []


def _headings(markdown: str) -> list[tuple[int, int]]:
    """Each one's line and level."""
    return [
        (each.map[0], int(each.tag[1]))
        for each in _blocks(markdown)
        if each.type == "heading_open" and each.map
    ]


def _relevelled(markdown: str, change: Callable[[int, int], int]) -> str:
    lines = markdown.split("\n")
    for number, (line, level) in enumerate(_headings(markdown)):
        lines[line] = re.sub(r"^([^#a-zA-Z]*)#+(?= |$)", r"\g<1>" + "#" * change(number, level), lines[line])
    return "\n".join(lines)
