"""Reference links: `[docs][d]` with `[d]: https://example.org`.

A definition is stored in the links that use it. One that no link uses stays as text.
"""

import re

from markdown_it import MarkdownIt
from markdown_it.common.utils import normalizeReference
from markdown_it.rules_block import StateBlock, reference
from markdown_it.token import Token
from markdown_it.utils import EnvType

from brain.document.limits import MAX_NOTE, require_room
from brain.document.markdown.fast_path import FULL_REFERENCE

_ADDRESS = re.compile(r"[/#]|[.:]\w")
_BREAK = Token("softbreak", "br", 0)
_LABEL = re.compile(r"\[((?:[^][\\]|\\.){1,999}+)\]", re.DOTALL)


def definition(state: StateBlock, first: int, limit: int, silent: bool) -> bool:
    """`[^1]: …` is a footnote and `[Ana]: Hello` is speech; neither defines a link.

    A definition needs an address, a title, `<…>` or a use as `[text][label]`.
    """
    start = state.bMarks[first] + state.tShift[first]
    if not state.src.startswith("[", start) or state.src.startswith("[^", start):
        return False
    known, state.env["references"] = state.env.get("references", {}), {}
    parsed = reference(state, first, limit, silent)
    found = state.env.pop("references")
    if known:
        state.env["references"] = known
    if not parsed:
        return False
    ((label, target),) = found.items()
    source = state.getLines(first, state.line, state.blkIndent, False).strip()
    is_address = target["title"] or _ADDRESS.search(target["href"]) or source.endswith(">")
    if not (is_address or label in _cited(state)):
        state.line = first
        return False
    token = state.push("definition", "", 0)
    token.content, token.map = source, [first, state.line]
    token.info = "" if label in known else label
    state.env.setdefault("references", {}).setdefault(label, target)
    return True


def _cited(state: StateBlock) -> set[str]:
    """The labels of `[text][label]` and `[label][]`, which speech does not use."""
    if "cited" not in state.env:
        pairs = FULL_REFERENCE.findall(state.src)
        state.env["cited"] = {normalizeReference(label or text) for text, label in pairs}
    cited: set[str] = state.env["cited"]
    return cited


def names_reference(source: str, start: int, end: int, env: EnvType) -> bool:
    """Whether the brackets `source[start:end]` are, or come before, a defined label.

    A `[[wiki link]]` is not, and nor is `[label]:` at the start of a line.
    """
    around = source[start - 1 : start] + source[end : end + 1]
    if "references" not in env or around in ("[]", "\n:") or (around == ":" and not start):
        return False
    labels = (_LABEL.match(source, at) for at in (start, end))
    return any(label and normalizeReference(label[1]) in env["references"] for label in labels)


def used_labels(tokens: list[Token], parser: MarkdownIt, env: EnvType) -> set[str]:
    used, size = set(), 0
    for token in tokens:
        if token.type != "inline" or "[" not in token.content:
            continue
        token.children = parser.inline.parse(token.content, parser, env, [])
        pending = token.children.copy()
        while pending:
            child = pending.pop()
            pending += child.children or ()
            if label := child.meta.get("label"):
                used.add(label)
                size += sum(len(str(value)) for value in child.attrs.values())
        require_room(size, MAX_NOTE)
    return used


def resolved(tokens: list[Token], parser: MarkdownIt, env: EnvType) -> list[Token]:
    """Block tokens with their reference links parsed, and each unused definition as a line of text."""
    used = used_labels(tokens, parser, env)
    kept: list[Token] = []
    line_after = None  # of definitions that were just kept as a paragraph
    for index, token in enumerate(tokens):
        first, end = token.map or (-1, -1)
        if token.type == "definition" and token.info in used:
            line_after = end if first == line_after else None
        elif token.type == "definition":
            words = parser.inline.parse(token.content, parser, {}, [])
            if first == line_after:
                (kept[-2].children or []).extend([_BREAK, *words])
            else:
                kept += [
                    Token("paragraph_open", "p", 1, level=token.level),
                    Token("inline", "", 0, children=words),
                    Token("paragraph_close", "p", -1, level=token.level),
                ]
            line_after = end
        else:
            if token.type == "paragraph_open" and first == line_after:
                text = tokens[index + 1]
                words = text.children or parser.inline.parse(text.content, parser, env, [])
                text.children = [*(kept[-2].children or []), _BREAK, *words]
                del kept[-3:]
            kept.append(token)
            line_after = None
    return kept
