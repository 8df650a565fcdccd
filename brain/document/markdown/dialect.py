"""The Markdown that bodies are written in: CommonMark, changed wherever it would lose a writer's text.

Importing this module loads markdown-it, so others import it on first use.
"""

import re
from collections import defaultdict

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from markdown_it.utils import EnvType

from brain.document.html import tags
from brain.document.html.tree import MAX_DEPTH
from brain.document.markdown.fast_path import EMAIL, WEB_ADDRESS, breaks_line
from brain.document.markdown.pipe_rows import split_row
from brain.document.markdown.references import definition, names_reference

ESCAPED = "\0"  # in a token's text, before a bracket that was escaped. No body holds one
_BACKSLASHES = re.compile(r"\\++")
_ESCAPABLE = frozenset("*_`[]<~&")
_ESCAPABLE_AT_LINE_START = frozenset("#>+-=|:")
_LIST_NUMBER = re.compile(r"(?:^|\n)[0-9]{1,9}\Z")
_LAST_HASHES = re.compile(r"#++\Z")
_OPEN_ANGLE = re.compile(r"<[^<>\n]*+\Z")
_DUNDER = re.compile(r"__[a-z][a-z0-9]*+(?:_[a-z0-9]++)*+__")
_AUTOLINK = re.compile(rf"<({WEB_ADDRESS}|({EMAIL}))>")
_DELIMITER_CELL = re.compile(r":?-++:?")
_BRACKETS = re.compile(r"""\\++[\[\]`]?|(?<!`)(`++)[^`]*+\1(?!`)|<[a-zA-Z][^<>]*+>|[\[\]]""")
_MOST_NESTED_BRACKETS = 4
_LONG_RUN = re.compile(r"\*{16,}+|_{16,}+|~{16,}+")
_EMPTY_COMMENT = re.compile(r"<!-- *+--> *+")
_MOST_TAG_LINES = 10
_WRAPPED_ATTRIBUTES = re.compile(r"""(?:\s++[\w-]++=(?:"[^"]*+"|'[^']*+'))++ *+/?""")
_VERBATIM = tags.SCRIPTS | {"pre"}
_STARTS_BLOCK = tags.BLOCK | tags.SCRIPTS


def _literal(state: StateInline, silent: bool, text: str, length: int) -> bool:
    if not silent:
        state.push("text", "", 0).content = text
    state.pos += length
    return True


def _backslash(state: StateInline, silent: bool) -> bool:
    """A backslash escapes only what could be markup there, so paths and patterns keep theirs."""
    source, start = state.src, state.pos
    run = _BACKSLASHES.match(source, start, state.posMax)
    if not run:
        return False
    if breaks_line(source, start):
        state.pos += 1
        return True
    count = len(run[0])
    following = source[run.end() : run.end() + 1]
    if following in _ESCAPABLE_AT_LINE_START:
        escapes = (
            start == 0
            or source[start - 1] == "\n"
            or (following == "#" and bool(_LAST_HASHES.match(source, run.end())))
            or (following == ">" and bool(_OPEN_ANGLE.search(source, max(0, start - 80), start)))
        )
    elif following == "!":
        escapes = source.startswith("![", run.end())
    elif following in (".", ")"):
        escapes = bool(_LIST_NUMBER.search(source[max(0, start - 11) : start]))
    else:
        escapes = following in _ESCAPABLE or (following == "(" and source[start - 1 : start] == "]")
    if not escapes:
        return _literal(state, silent, run[0], count)
    escaped = ESCAPED + following if following in "[]" else following
    return _literal(state, silent, "\\" * (count // 2) + escaped * (count % 2), count + count % 2)


def _not_emphasis(state: StateInline, silent: bool) -> bool:
    """`__init__`, `2*3*4` and a row of stars are text."""
    source, start = state.src, state.pos
    if source[start] not in "*_~":
        return False
    if name := _DUNDER.match(source, start, state.posMax) or _LONG_RUN.match(source, start, state.posMax):
        return _literal(state, silent, name[0], len(name[0]))
    if source[start] == "*" and source[start - 1 : start].isdigit():
        length = 2 if source.startswith("**", start) else 1
        if source[start + length : start + length + 1].isdigit():
            return _literal(state, silent, "*" * length, length)
    return False


def _link_starts(source: str, env: EnvType) -> set[int]:
    """Where a `[` has a partner that `(` follows, or names a reference, with few brackets nested between."""
    starts = set()
    waiting: list[list[int]] = []
    for found in _BRACKETS.finditer(source):
        mark = found[0]
        if mark[0] == "\\" and len(mark) % 2:
            mark = mark[-1]
        if mark == "[":
            waiting.append([found.end() - 1, 0])
        elif mark == "]" and waiting:
            start, nested = waiting.pop()
            if waiting:
                waiting[-1][1] = max(waiting[-1][1], nested + 1)
            if nested <= _MOST_NESTED_BRACKETS and (
                source.startswith("(", found.end()) or names_reference(source, start, found.end(), env)
            ):
                starts.add(start)
    return starts


def _not_link(state: StateInline, silent: bool) -> bool:
    """Spares markdown-it its search from each bracket, which takes seconds on a page of them."""
    source, start = state.src, state.pos
    if not source.startswith(("[", "!["), start):
        return False
    known = state.env.setdefault("link_starts", {})
    if source not in known:
        known[source] = _link_starts(source, state.env)
    return start + (source[start] == "!") not in known[source] and _literal(state, silent, source[start], 1)


def _known_tag(source: str, start: int, end: int) -> re.Match[str] | None:
    match = tags.TAG.match(source, start, end)
    return match if match and match[2].lower() in tags.KNOWN else None


def _angle_bracket(state: StateInline, silent: bool) -> bool:
    if state.src[state.pos] != "<":
        return False
    if link := _AUTOLINK.match(state.src, state.pos, state.posMax):
        if not silent:
            state.push("link_open", "a", 1).attrs = {"href": f"mailto:{link[1]}" if link[2] else link[1]}
            state.push("text", "", 0).content = link[1]
            state.push("link_close", "a", -1)
        state.pos = link.end()
        return True
    match = _known_tag(state.src, state.pos, state.posMax)
    if not match:
        return False
    if not silent:
        token = state.push("html_inline", match[2].lower(), 0)
        token.content, token.markup, token.info = match[0], match[1], match[3]
    state.pos = match.end()
    return True


def unpaired_tags_to_text(tokens: list[Token]) -> None:
    """In prose a tag with no partner is being talked about: `Option<S>`, "wrap it in a <div>"."""
    waiting: defaultdict[str, list[Token]] = defaultdict(list)
    for token in tokens:
        if token.type != "html_inline":
            continue
        if token.tag in tags.VOID:
            if token.markup or (token.tag not in ("br", "hr") and "=" not in token.info):
                token.type = "text"
        elif not token.markup:
            waiting[token.tag].append(token)
        elif waiting[token.tag]:
            waiting[token.tag].pop()
        else:
            token.type = "text"
    for unpaired in waiting.values():
        for token in unpaired:
            token.type = "text"


def _line(state: StateBlock, number: int) -> str:
    return state.src[state.bMarks[number] + state.tShift[number] : state.eMarks[number]]


def _html_block(state: StateBlock, first: int, limit: int, silent: bool) -> bool:
    """HTML runs until its tags balance, or to a blank line that is not inside `<pre>` or before a tag."""
    start = state.bMarks[first] + state.tShift[first]
    opener = _known_tag(state.src, start, state.eMarks[min(first + _MOST_TAG_LINES, limit) - 1])
    if not opener or opener[2].lower() not in _STARTS_BLOCK or state.is_code_block(first):
        return False
    wraps = "\n" in opener[0]
    if wraps and not _WRAPPED_ATTRIBUTES.fullmatch(opener[3]):
        return False
    if silent:
        return True
    depth = verbatim = 0
    number, after_blank = first + opener[0].count("\n"), False
    while number < limit:
        line = state.src[start : state.eMarks[number]] if wraps else _line(state, number)
        if line and not wraps and state.sCount[number] < state.blkIndent:
            break
        if line and after_blank and verbatim <= 0 and not line.startswith("<"):
            break
        after_blank, wraps = not line, False
        for slash, name, _ in tags.TAG.findall(line):
            if name.lower() in _STARTS_BLOCK and name.lower() not in tags.VOID:
                depth += -1 if slash else 1
                verbatim += (-1 if slash else 1) * (name.lower() in _VERBATIM)
        number += 1
        if depth <= 0:
            break
    token = state.push("html_block", "", 0)
    token.content, token.map = state.getLines(first, number, state.blkIndent, True), [first, number]
    state.line = number
    return True


def _empty_comment(state: StateBlock, first: int, limit: int, silent: bool) -> bool:
    """`<!-- -->` parts two lists. A comment with words in it is kept as text."""
    if not _EMPTY_COMMENT.fullmatch(
        state.src, state.bMarks[first] + state.tShift[first], state.eMarks[first]
    ):
        return False
    state.line = first + 1
    return True


def _alignment(delimiter: str) -> str:
    if delimiter.endswith(":"):
        return "center" if delimiter.startswith(":") else "right"
    return "left" if delimiter.startswith(":") else ""


def _table(state: StateBlock, first: int, limit: int, silent: bool) -> bool:
    """A pipe table in which a row keeps every cell, however many the header has."""
    if first + 1 >= limit or state.sCount[first + 1] < state.blkIndent or state.is_code_block(first):
        return False
    rule = _line(state, first + 1)
    if "|" not in rule or rule[0] not in "|:-" or "|" not in _line(state, first):
        return False
    delimiters = split_row(rule)
    if not all(map(_DELIMITER_CELL.fullmatch, delimiters)):
        return False
    if silent:
        return True
    enders = [ender for ender in state.md.block.ruler.getRules("blockquote") if ender is not _table]
    end = first + 2
    while end < limit and state.sCount[end] >= state.blkIndent and "|" in (line := _line(state, end)):
        if line[0] != "|" and any(ender(state, end, limit, True) for ender in enders):
            break
        end += 1
    header, *rows = (split_row(_line(state, n), len(delimiters)) for n in (first, *range(first + 2, end)))
    state.push("table_open", "table", 1).map = [first, end]
    for group, cell_tag, members in (("thead", "th", [header] if any(header) else []), ("tbody", "td", rows)):
        if members:
            state.push("group_open", group, 1)
            for cells in members:
                _push_row(state, cell_tag, cells, delimiters)
            state.push("group_close", group, -1)
    state.push("table_close", "table", -1)
    state.line = end
    return True


def _push_row(state: StateBlock, tag: str, cells: list[str], delimiters: list[str]) -> None:
    state.push("tr_open", "tr", 1)
    for column, cell in enumerate(cells):
        opener = state.push("cell_open", tag, 1)
        if column < len(delimiters) and (side := _alignment(delimiters[column])):
            opener.attrs = {"style": f"text-align:{side};"}
        content = state.push("inline", "", 0)
        content.content, content.children = cell, []
        state.push("cell_close", tag, -1)
    state.push("tr_close", "tr", -1)


class _Parser(MarkdownIt):
    """Leaves addresses as written; the sanitiser judges them and reports what it drops."""

    def validateLink(self, url: str) -> bool:
        return True

    def normalizeLink(self, url: str) -> str:
        return url


def _parser() -> MarkdownIt:
    # markdown-it drops what lies past maxNesting, so that must be beyond the depth that we refuse.
    parser = _Parser("commonmark", {"maxNesting": MAX_DEPTH + 4, "store_labels": True})
    parser.enable(["strikethrough", "table"]).disable("autolink")
    parser.block.ruler.at("reference", definition)
    parser.inline.ruler.at("escape", _backslash)
    parser.inline.ruler.at("html_inline", _angle_bracket)
    parser.inline.ruler.before("strikethrough", "not_emphasis", _not_emphasis)
    parser.inline.ruler.before("link", "not_link", _not_link)
    parser.block.ruler.at("html_block", _html_block, {"alt": ["paragraph", "reference", "blockquote"]})
    parser.block.ruler.before("html_block", "empty_comment", _empty_comment)
    # After lists, quotes and headings, whose first line may hold a pipe too.
    parser.disable("table")
    parser.block.ruler.before("lheading", "pipe_table", _table, {"alt": ["paragraph", "reference"]})
    # markdown-it builds its rule chains on first use, which is not safe across threads.
    parser.parse("*a*")
    return parser


PARSER = _parser()
