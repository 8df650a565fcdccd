"""Markdown tokens as the HTML that Trilium's editor reads. The result still needs sanitising."""

import re
from dataclasses import dataclass, field

from markdown_it.token import Token

from brain.document import tags
from brain.document.dialect import PARSER, unpaired_tags_to_text
from brain.document.tree import MAX_DEPTH, too_deep

_TASK = re.compile(r"\[([ xX])\](?:[ \t]+|$)")


def _alt_text(tokens: list[Token]) -> str:
    return "".join(
        _alt_text(token.children) if token.children else " " if token.tag == "br" else token.content
        for token in tokens
    )


def _inline(tokens: list[Token]) -> str:
    unpaired_tags_to_text(tokens)
    parts: list[str] = []
    for token in tokens:
        kind = token.type
        if kind in ("text", "text_special"):
            parts.append(tags.encode(token.content))
        elif kind == "html_inline":
            parts.append(token.content)
        elif kind == "code_inline":
            parts.append(f"<code>{tags.encode(token.content)}</code>")
        elif token.nesting < 0:
            parts.append(f"</{token.tag}>")
        else:
            attrs = {name: str(value) for name, value in token.attrs.items()}
            if kind == "image":
                attrs["alt"] = _alt_text(token.children or [])
                attrs = {name: value for name, value in attrs.items() if value or name == "src"}
            parts.append(tags.opening(token.tag, attrs))
    return "".join(parts)


def inline_html(markdown: str) -> str:
    return _inline(PARSER.parseInline(markdown)[0].children or [])


def block_sources(markdown: str) -> list[str]:
    """The source of each top-level block."""
    tokens: list[Token] = []
    PARSER.block.parse(markdown, PARSER, {}, tokens)
    lines = markdown.split("\n")
    spans = (token.map for token in tokens if token.map and not token.level)
    return ["\n".join(lines[first:last]).rstrip("\n") for first, last in spans]


@dataclass
class _Open:
    """A list or an item being written: where its parts are, to amend them once it ends."""

    position: int
    numbers: list[int] = field(default_factory=list)
    paragraphs: list[int] = field(default_factory=list)


def _code_block(token: Token, notes: list[str]) -> str:
    language, *rest = token.info.split() or [""]
    if rest:
        notes.append(f"dropped {' '.join(rest)[:60]!r} after a code block's language")
    start = tags.opening("code", {"class": f"language-{language}"} if language else {})
    code = tags.encode(token.content.removesuffix("\n"))
    return f"<pre>{start}{code}</code></pre>"


def block_html(markdown: str, notes: list[str], *, shift_headings: bool) -> str:
    tokens = PARSER.parse(markdown)
    shift = shift_headings and any(token.tag == "h1" for token in tokens)
    parts: list[str] = []
    lists: list[_Open] = []
    items: list[_Open] = []
    for index, token in enumerate(tokens):
        kind, tag = token.type, token.tag
        if token.level > MAX_DEPTH:
            raise too_deep()
        if kind == "inline":
            content = _inline(token.children or [])
            opens_item = index > 1 and tokens[index - 2].tag == "li" and tokens[index - 1].tag == "p"
            if opens_item and (task := _TASK.match(token.content)) and content.startswith(task[0][:3]):
                content = tags.task_label(content[3:].lstrip(" \t"), task[1] != " ")
                if parts[lists[-1].position] == "<ul>":
                    parts[lists[-1].position] = '<ul class="todo-list">'
            parts.append(content)
            continue
        if kind == "html_block":
            parts.append(token.content)
            continue
        if kind in ("fence", "code_block"):
            parts.append(_code_block(token, notes))
            continue
        if tag in tags.HEADINGS:
            level = int(tag[1]) + shift
            if level > 4:
                notes.append("headings below h4 became h4")
            tag = f"h{min(max(level, 2), 4)}"
        elif tag in tags.LISTS and token.nesting > 0:
            lists.append(_Open(len(parts)))
        elif tag in tags.LISTS:
            numbers = lists.pop().numbers
            if len(set(numbers)) > 1 and numbers != list(range(numbers[0], numbers[0] + len(numbers))):
                notes.append(f"renumbered a list that ran {', '.join(map(str, numbers[:10]))}")
        elif kind == "list_item_open":
            items.append(_Open(len(parts)))
            lists[-1].numbers += [int(token.info)] if token.info else []
        elif kind == "list_item_close":
            item = items.pop()
            if item.paragraphs == [item.position + 1]:
                parts[item.position + 1] = parts[item.position + 3] = ""
        elif kind == "paragraph_open" and items and tokens[items[-1].position].level == token.level - 1:
            items[-1].paragraphs.append(len(parts))
        attrs = {name: str(value) for name, value in token.attrs.items()}
        parts.append(f"</{tag}>" if token.nesting < 0 else tags.opening(tag, attrs))
    return "".join(parts)
