"""Inline HTML as Markdown with as few escapes as will read back the same.

Text is first written bare. Only when it holds something that could be markup is it parsed back,
and only when that changes it are escapes, then HTML tags, brought in.
"""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import Literal, NamedTuple

from brain.document.html import tags
from brain.document.html.tree import Node
from brain.document.markdown.fast_path import EMAIL, MAY_BE_MARKUP, WEB_ADDRESS, breaks_line, plain_inline
from brain.document.text import code_text, unwrapped
from brain.document.wikilinks import LITERAL, LITERAL_START, WIKILINK

_MARKS = {"strong": "**", "em": "*", "s": "~~"}
_EVERYDAY = {"strong": "**{}**", "code": "`{}`", "a": "[{}]({})"}
_SAME_AS = {"b": "strong", "i": "em", "del": "s", "strike": "s"}
_EDITOR_NOISE = tags.names("data-list-item-id data-mentions spellcheck rel target")
_HAZARDS = {
    "*": r"\*",
    "_": r"(?<![^\W_])_|_(?![^\W_])",
    "`": "`",
    "~": "~",
    "[": r"[\[\]]",
    "<": rf"<(?=[a-zA-Z/]|{EMAIL}>)",
    "&": r"&(?=#?\w+;)",
}
_ESCAPES = [re.compile(pattern) for pattern in _HAZARDS.values()]
_ALL_ESCAPES = re.compile("|".join(_HAZARDS.values()))
_BLOCK_START = re.compile(
    r"#{1,6}(?:[ \t]|$)|>|[-+*](?:[ \t]|$)|[-=|:][-=|: \t]*+$|[*_](?:[ \t]*+[*_]){2,}+[ \t]*+$|~~~|"
    r"`{3,}+[^`]*+$|<!-- *+--> *+$"
)
_NUMBERED = re.compile(r"[0-9]{1,9}(?=[.)](?:[ \t]|$))")
_PLAIN_ADDRESS = re.compile(r"[^\s<>()\\`]++")
_AUTOLINK = re.compile(f"{WEB_ADDRESS}|({EMAIL})")
_LAST_BACKSLASH = re.compile(r"\\$", re.MULTILINE)
_BACKTICKS = re.compile("`+")


class _Piece(NamedTuple):
    kind: Literal["text", "open", "close", "code", "markup", "break"]
    markdown: str
    html: str = ""


_BREAK = _Piece("break", "\n", "<br>")


def meaningful(node: Node) -> dict[str, str]:
    """A node's attributes, less those that an editor or the server adds for its own use."""
    return (
        {name: value for name, value in node.attrs.items() if name not in _EDITOR_NOISE} if node.attrs else {}
    )


def fence_for(code: str, shortest: int) -> str:
    return "`" * max([shortest, *(len(run) + 1 for run in _BACKTICKS.findall(code))])


def _tag(name: str, attrs: dict[str, str]) -> str:
    return tags.opening(name, {key: unwrapped(value) for key, value in attrs.items()})


def _destination(address: str, title: str | None) -> str:
    target = address if _PLAIN_ADDRESS.fullmatch(address) else f"<{unwrapped(address)}>"
    return f'({target} "{unwrapped(title)}")' if title else f"({target})"


class _Line:
    """A run of inline nodes, flattened into pieces."""

    def __init__(self, nodes: list[Node]) -> None:
        self.pieces: list[_Piece] = []
        self.doubtful = False
        self._add(nodes, frozenset())

    def _text(self, text: str) -> None:
        if text:
            self.pieces.append(_Piece("text", text))

    def _add(self, nodes: list[Node], within: frozenset[str]) -> None:
        for node in nodes:
            if not node.tag:
                self._text(unwrapped(node.text))
                continue
            tag, attrs = _SAME_AS.get(node.tag, node.tag), meaningful(node)
            if tag == "br":
                self.pieces.append(_BREAK)
            elif tag not in tags.INLINE or (not attrs and (tag in within or tag in ("span", "a", "input"))):
                self._add(node.children, within)
            elif tag == "span" and attrs == {"class": LITERAL}:
                self._literal(node, within)
            elif tag in _MARKS and not attrs:
                self._mark(node, tag, within)
            elif tag == "code" and not attrs and not any(child.tag for child in node.children):
                if code := unwrapped(code_text(node)):
                    self.pieces.append(_Piece("code", code))
            elif tag == "a" and attrs.get("href") and attrs.keys() <= {"href", "title"}:
                self._link(node, attrs, within)
            elif tag == "img" and "src" in attrs and attrs.keys() <= {"src", "alt", "title"}:
                self._image(attrs)
            elif attrs or tag not in tags.VOID:
                start = _tag(tag, attrs)
                self.pieces.append(_Piece("markup", start, start))
                if tag not in tags.VOID:
                    self._add(node.children, within)
                    self.pieces.append(_Piece("markup", f"</{tag}>", f"</{tag}>"))

    def _literal(self, node: Node, within: frozenset[str]) -> None:
        if len(node.children) != 1 or not (link := WIKILINK.fullmatch(node.children[0].text)):
            self._add(node.children, within)
            return
        self.doubtful = True
        self.pieces.append(_Piece("markup", r"\[\[", f"{LITERAL_START}[["))
        self._text(link[1])
        self.pieces.append(_Piece("markup", r"\]\]", "]]</span>"))

    def _mark(self, node: Node, tag: str, within: frozenset[str]) -> None:
        outer, self.pieces = self.pieces, []
        self._add(node.children, within | {tag})
        inner, self.pieces = self.pieces, outer
        # Markdown's marks cannot begin or end with a space, so those move outside.
        before, inner, after = _trimmed(inner)
        outer += before
        if inner:
            close = _Piece("close", _MARKS[tag], f"</{tag}>")
            if outer and outer[-1] == close:
                outer.pop()
                # Marks inside the two now meet as well.
                while inner and inner[0].kind == "open" and outer[-1][:2] == ("close", inner[0].markdown):
                    outer.pop()
                    inner = inner[1:]
            else:
                outer.append(_Piece("open", _MARKS[tag], f"<{tag}>"))
            outer += [*inner, close]
        outer += after

    def _link(self, node: Node, attrs: dict[str, str], within: frozenset[str]) -> None:
        address, title = attrs["href"], attrs.get("title")
        start = _tag("a", {"href": address, "title": title} if title else {"href": address})
        bare = _AUTOLINK.fullmatch(node.children[0].text) if len(node.children) == 1 else None
        if bare and not title and address == (f"mailto:{bare[0]}" if bare[1] else bare[0]):
            self.pieces.append(_Piece("markup", f"<{bare[0]}>", f"{start}{tags.encode(bare[0])}</a>"))
            return
        self.doubtful = True
        self.pieces.append(_Piece("markup", "[", start))
        self._add(node.children, within)
        self.pieces.append(_Piece("markup", "]" + _destination(address, title), "</a>"))

    def _image(self, attrs: dict[str, str]) -> None:
        self.doubtful = True
        kept = {"src": attrs["src"]} | {name: attrs[name] for name in ("alt", "title") if attrs.get(name)}
        written = f"![{unwrapped(kept.get('alt', ''))}]{_destination(kept['src'], kept.get('title'))}"
        self.pieces.append(_Piece("markup", written, _tag("img", kept)))


def _fenced(pieces: list[_Piece]) -> list[_Piece]:
    """Put code in backticks. Spans that touch become one, as their fences would run together."""
    fenced: list[_Piece] = []
    for is_code, group in groupby(pieces, lambda piece: piece.kind == "code"):
        run = list(group)
        if is_code:
            code = "".join(piece.markdown for piece in run)
            fence = fence_for(code, 1)
            pad = " " if "`" in (code[0], code[-1]) or (code[0] == code[-1] == " " and code.strip()) else ""
            run = [_Piece("code", f"{fence}{pad}{code}{pad}{fence}", f"<code>{tags.encode(code)}</code>")]
        fenced += run
    return fenced


def _is_space(piece: _Piece) -> bool:
    return piece.kind == "break" or (piece.kind == "text" and piece.markdown.isspace())


def _trimmed(pieces: list[_Piece]) -> tuple[list[_Piece], list[_Piece], list[_Piece]]:
    """Split into leading space, content and trailing space."""
    solid = [index for index, piece in enumerate(pieces) if not _is_space(piece)]
    if not solid:
        return pieces, [], []
    before, inner, after = pieces[: solid[0]], pieces[solid[0] : solid[-1] + 1], pieces[solid[-1] + 1 :]
    kind, text, _ = inner[0]
    if kind == "text" and text[0].isspace():
        inner[0] = _Piece("text", text.lstrip())
        before.append(_Piece("text", text[: -len(text.lstrip())]))
    kind, text, _ = inner[-1]
    if kind == "text" and text[-1].isspace():
        inner[-1] = _Piece("text", text.rstrip())
        after.insert(0, _Piece("text", text[len(text.rstrip()) :]))
    return before, inner, after


def _tidied(pieces: list[_Piece], one_line: bool) -> list[_Piece]:
    """Join neighbouring text, drop the space at line ends, and spell out breaks that a newline cannot say."""
    before, inner, _ = _trimmed(pieces)
    if not inner:
        return []
    indent = "" if one_line or not before else before[-1].markdown
    tidy: list[_Piece] = []
    run = [indent] if indent.startswith("\xa0\xa0") else []
    for piece in [*inner, None]:
        if piece and piece.kind == "text":
            run.append(piece.markdown)
            continue
        text = "".join(run)
        run.clear()
        if tidy and tidy[-1].kind == "break":
            text = text.lstrip(" \t")
        if piece is _BREAK:
            text = text.rstrip()
        if text:
            tidy.append(_Piece("text", text))
        if piece is _BREAK and (one_line or tidy[-1].kind == "break"):
            piece = _Piece("break", "<br>", "<br>")
        if piece:
            tidy.append(piece)
    return tidy


def _marks_are_clear(pieces: list[_Piece]) -> bool:
    """Whether each mark has a plain boundary, so that no parser is needed to know how it reads."""
    for index, piece in enumerate(pieces):
        if piece.kind not in ("open", "close"):
            continue
        left = pieces[index - 1].markdown[-1] if index else " "
        right = pieces[index + 1].markdown[0] if index + 1 < len(pieces) else " "
        outside, inside = (left, right) if piece.kind == "open" else (right, left)
        if inside in "*~" or not (outside in " \n" or (inside.isalnum() and outside in ".,:;!?()")):
            return False
    return True


def _escape_line_start(line: str, *, is_first: bool = True) -> str:
    # Within a paragraph, only a 1 can start a list.
    if (number := _NUMBERED.match(line)) and (is_first or int(number[0]) == 1):
        return f"{number[0]}\\{line[number.end() :]}"
    if line.startswith("<") and (tag := tags.TAG.match(line)):
        return "\\" + line if tag[2].lower() in tags.BLOCK or tag[2].lower() in tags.SCRIPTS else line
    return "\\" + line if _BLOCK_START.match(line) else line


def _escaped(text: str, escapes: re.Pattern[str]) -> str:
    """A wikilink keeps its brackets bare, or it would stop being a link."""
    parts = [escapes.sub(r"\\\g<0>", part) for part in WIKILINK.split(text)]
    for at in range(1, len(parts), 2):
        parts[at] = f"[[{parts[at]}]]" + "\\" * parts[at + 1].startswith("(")
    return "".join(parts)


def _written(pieces: list[_Piece], escapes: re.Pattern[str] | None, as_tags: bool, bare_lines: int) -> str:
    parts = []
    for kind, markdown, html in pieces:
        if kind != "text":
            parts.append(html if as_tags and kind not in ("break", "code") else markdown)
        elif escapes:
            if escapes is _ALL_ESCAPES:
                markdown = markdown.replace("\\", "\0")
            parts.append(_escaped(markdown, escapes).replace("\0", "&#92;"))
        else:
            parts.append(markdown)
    # A space keeps a backslash that ends a line from reading as a line break.
    written = _LAST_BACKSLASH.sub(
        lambda last: "\\" + " " * breaks_line(last.string, last.start()), "".join(parts)
    )
    if written.startswith("\xa0"):
        written = "&nbsp;" + written[1:]
    return "\n".join(
        line if at < bare_lines else _escape_line_start(line, is_first=not at)
        for at, line in enumerate(written.split("\n"))
    )


def _attempts(pieces: list[_Piece], text: str, bare_lines: int) -> Iterator[str]:
    for as_tags in (False, True):
        for escapes in (None, *(each for each in _ESCAPES if each.search(text)), _ALL_ESCAPES):
            yield _written(pieces, escapes, as_tags, bare_lines)


def _everyday(nodes: list[Node]) -> str | None:
    """The short way, for one line of text with at most bold, code and links, none of them nested."""
    if len(nodes) == 1 and not nodes[0].tag:
        text = nodes[0].text
        return text.strip() if text.isprintable() and not MAY_BE_MARKUP.search(text) else None
    markdown, html = [], []
    for node in nodes:
        if not node.tag:
            markdown.append(node.text)
            html.append(tags.encode(node.text))
            continue
        text = node.children[0].text if len(node.children) == 1 else ""
        address = node.attrs.get("href")
        if not text or node.tag not in _EVERYDAY or text == address:
            return None
        markdown.append(_EVERYDAY[node.tag].format(text, address))
        html.append(f"{tags.opening(node.tag, node.attrs)}{tags.encode(text)}</{node.tag}>")
    written = "".join(markdown)
    return written.strip() if plain_inline(written) == "".join(html) else None


def inline_markdown(nodes: list[Node], *, one_line: bool = False, mid_line: bool = False) -> str:
    """Markdown for a paragraph's content, or with `one_line` for a heading's or a cell's.

    With `mid_line` it follows a checkbox, where no block can start.
    """
    bare_lines = int(one_line or mid_line)
    if (short := _everyday(nodes)) is not None:
        return short if bare_lines else _escape_line_start(short)
    line = _Line(nodes)
    pieces = _tidied(_fenced(line.pieces), one_line)
    text = "\n".join(piece.markdown for piece in pieces if piece.kind == "text")
    if not line.doubtful and not MAY_BE_MARKUP.search(text) and _marks_are_clear(pieces):
        return _written(pieces, None, False, bare_lines)
    expected = "".join(
        tags.encode(piece.markdown) if piece.kind == "text" else piece.html for piece in pieces
    )
    attempt = ""
    for attempt in _attempts(pieces, text, bare_lines):
        if (plain_inline(attempt) or _parsed(attempt)) == expected:
            break
    return attempt


def _parsed(markdown: str) -> str:
    from brain.document.markdown.parse import inline_html

    return inline_html(markdown)
