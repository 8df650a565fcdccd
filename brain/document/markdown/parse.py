"""Markdown tokens as the HTML that Trilium's editor reads. The result still needs sanitising."""

import re
from dataclasses import dataclass, field

from markdown_it.common.utils import unescapeAll
from markdown_it.token import Token
from markdown_it.utils import EnvType

from brain.document.html import tags
from brain.document.html.tree import MAX_DEPTH, too_deep
from brain.document.limits import MAX_NOTE, require_room
from brain.document.markdown import numbering
from brain.document.markdown.dialect import ESCAPED, PARSER, unpaired_tags_to_text
from brain.document.markdown.fast_path import plain_inline
from brain.document.markdown.references import resolved, used_labels
from brain.document.wikilinks import LITERAL_START

_BRACKETED = re.compile(r"\0?\[\0?\[[^][\n\0]{1,500}+\0?\]\0?\]")
_TASK = re.compile(r"\[([ xX])\](?:[ \t]+|$)")


def _alt_text(tokens: list[Token]) -> str:
    return "".join(
        _alt_text(token.children) if token.children else " " if token.tag == "br" else token.content
        for token in tokens
    ).replace(ESCAPED, "")


def _text(text: str) -> str:
    """A wikilink with an escaped bracket is marked, so that it stays text."""
    html = tags.encode(text)
    if ESCAPED not in html:
        return html
    marked = _BRACKETED.sub(lambda it: f"{LITERAL_START}{it[0]}</span>" if ESCAPED in it[0] else it[0], html)
    return marked.replace(ESCAPED, "")


def _inline(tokens: list[Token]) -> str:
    unpaired_tags_to_text(tokens)
    parts: list[str] = []
    for token in tokens:
        kind = token.type
        if kind in ("text", "text_special"):
            parts.append(_text(token.content))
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


def _block_tokens(markdown: str, env: EnvType) -> list[Token]:
    return PARSER.block.parse(markdown, PARSER, env, []) or []


def has_definitions(markdown: str) -> bool:
    env: EnvType = {}
    return "]:" in markdown and bool(_block_tokens(markdown, env)) and "references" in env


def uses_definitions(markdown: str) -> bool:
    env: EnvType = {}
    tokens = _block_tokens(markdown, env) if "]:" in markdown else []
    return "references" in env and bool(used_labels(tokens, PARSER, env))


def block_sources(markdown: str) -> list[str]:
    """The source of each top-level block."""
    lines = markdown.split("\n")
    spans: list[list[int]] = []
    after_definition = False
    for token in _block_tokens(markdown, {}):
        if not token.map or token.level:
            continue
        # A definition that stays as text is a line of a paragraph.
        if (
            after_definition
            and token.map[0] == spans[-1][1]
            and token.type in ("definition", "paragraph_open")
        ):
            spans[-1][1] = token.map[1]
        else:
            spans.append(token.map)
        after_definition = token.type == "definition"
    return ["\n".join(lines[first:last]).rstrip("\n") for first, last in spans]


@dataclass
class _Open:
    """A list or an item being written: where its parts are, to amend them once it ends."""

    position: int
    has_own_numbers: bool = False
    paragraphs: list[int] = field(default_factory=list)


def _lists_with_own_numbers(tokens: list[Token]) -> set[int]:
    """The index of each numbered list that is not a count."""
    found = set()
    lists: list[tuple[int, list[str]]] = []
    for index, token in enumerate(tokens):
        if token.type == "ordered_list_open":
            lists.append((index, []))
        elif token.type == "list_item_open" and token.info:
            lists[-1][1].append(token.info)
        elif token.type == "ordered_list_close":
            start, numbers = lists.pop()
            if not numbering.is_count(numbers):
                found.add(start)
    return found


def _number(item: Token) -> str:
    return f"{item.info}{item.markup} "


def _content(token: Token) -> str:
    """Parsed only now, so that the tokens of all blocks are never held at once."""
    if token.children:
        return _inline(token.children)
    return plain_inline(token.content) or _inline(PARSER.inline.parse(token.content, PARSER, {}, []))


def _code_block(token: Token, notes: list[str]) -> str:
    language, *rest = unescapeAll(token.info).split() or [""]
    if rest:
        notes.append(f"dropped {' '.join(rest)[:60]!r} after a code block's language")
    start = tags.opening("code", {"class": f"language-{language}"} if language else {})
    code = tags.encode(token.content.removesuffix("\n"))
    return f"<pre>{start}{code}</code></pre>"


def block_html(markdown: str, notes: list[str], *, shift_headings: bool) -> str:
    env: EnvType = {}
    tokens = _block_tokens(markdown, env)
    if "references" in env:
        tokens = resolved(tokens, PARSER, env)
    own_numbers = _lists_with_own_numbers(tokens)
    shift = shift_headings and any(token.tag == "h1" for token in tokens)
    parts: list[str] = []
    lists: list[_Open] = []
    items: list[_Open] = []
    for index, token in enumerate(tokens):
        kind, tag = token.type, token.tag
        if token.level > MAX_DEPTH:
            raise too_deep()
        if kind == "inline":
            content = _content(token)
            opens_item = index > 1 and tokens[index - 2].tag == "li" and tokens[index - 1].tag == "p"
            number = _number(tokens[index - 2]) if opens_item and lists[-1].has_own_numbers else ""
            if opens_item and (task := _TASK.match(token.content)) and content.startswith(task[0][:3]):
                parts.append(tags.task_label(number + content[3:].lstrip(" \t"), task[1] != " "))
                if parts[lists[-1].position] == "<ul>":
                    parts[lists[-1].position] = '<ul class="todo-list">'
            else:
                parts.append(number + content)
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
            lists.append(_Open(len(parts), index in own_numbers))
            if index in own_numbers:
                parts.append(numbering.OPENING)
                continue
        elif tag in tags.LISTS:
            tag = "ul" if lists.pop().has_own_numbers else tag
        elif kind == "list_item_open":
            items.append(_Open(len(parts)))
            if lists[-1].has_own_numbers and tokens[index + 1].tag != "p":
                parts.append(f"<li>{_number(token)}")
                continue
        elif kind == "list_item_close":
            item = items.pop()
            if item.paragraphs == [item.position + 1]:
                parts[item.position + 1] = parts[item.position + 3] = ""
        elif kind == "paragraph_open" and items and tokens[items[-1].position].level == token.level - 1:
            items[-1].paragraphs.append(len(parts))
        attrs = {name: str(value) for name, value in token.attrs.items()}
        parts.append(f"</{tag}>" if token.nesting < 0 else tags.opening(tag, attrs))
    # A row of pipes is many times longer as cells. Escaping alone makes a text up to six times longer.
    require_room(sum(map(len, parts)), max(MAX_NOTE, 6 * len(markdown)))
    return "".join(parts)
