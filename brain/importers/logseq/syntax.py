"""A block's text without what only Logseq reads: references, macros, quotes and its own properties.

A graph's own macros and clozes become their text, and a video or an iframe a link. Hiccup stays as text. A picture
keeps its width but not its height. A block's other properties stay as `key:: value` lines.
"""

import posixpath
import re
from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple
from urllib.parse import quote

from brain.document.html import tags
from brain.document.markdown.render_inline import fence_for
from brain.importers.logseq.outline import HEADING, Block
from brain.importers.logseq.tasks import with_checkbox
from brain.store.keys import title_key

UUID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"

_SHOWN = 200  # of a block's first line, where another refers to it
_PAGE = r"\[\[([^][\n]+)\]\]"
_LABEL = r"\[([^][\n]*)\]"
_RULES = {
    "code": r"(?<!`)(?P<ticks>`++).*?(?<!`)(?P=ticks)(?!`)",
    "embed": rf"\{{\{{embed +(?:{_PAGE}|\(\(({UUID})\)\)) *\}}\}}",
    "macro": r"\{\{([\w-]+) *((?:(?!\}\}|\{\{).)*+)\}\}",
    "block": rf"{_LABEL}\(\(\(({UUID})\)\)\)|\(\(({UUID})\)\)",
    "labelled": rf"{_LABEL}\({_PAGE}\)",
    "page": rf"(#?){_PAGE}",
    "file": rf"(!?){_LABEL}\((?:<([^<>\n]+)>|((?:[^()\n\"]|\([^()\n]*+\))++))\)(\{{:[^{{}}\n]*+\}})?",
    "tag": r"(?<!\S)#([\w/-]*[^\W\d][\w/-]*)",
    "player": r'(?:<div [^<>]*+>)?<(?:iframe|(?:video|audio)(?:[^<>]*+>\s*+<source)?) [^<>]*?src="(https?://[^"\s]++)"'
    r"[^<>]*+>\s*+</(?:iframe|video|audio)>(?:</div>)?",
    "highlight": r"\^\^(?=\S)([^^\n]++)\^\^",
}
_PATTERNS = {name: re.compile(rule) for name, rule in _RULES.items()}
_ANY = re.compile("|".join(_RULES.values()))
_QUOTE = re.compile(r"[ \t]*#\+(BEGIN|END)_(\w+) *(.*)", re.I)
_NO_PARAGRAPH = re.compile(r"\s*(#{1,6} |[>|<]|[-+*] |\d+[.)] |```|~~~|\$\$)")
# What Logseq writes for itself: folding, views, flashcards' schedules, and times in milliseconds.
_OWN_STATE = re.compile(
    r"collapsed|background-(color|image)|(query|card|hl)-.+|logseq\..+|ls-type|(created|updated|last-modified)[-_]at"
)
_STAMPED = ("todo", "doing", "now", "later", "done", "wait", "waiting", "canceled", "cancelled")


class Place(NamedTuple):
    title: str
    path: str


@dataclass
class Graph:
    macros: dict[str, str]
    pages: dict[str, Place] = field(default_factory=dict)  # by the key of each name
    blocks: dict[str, tuple[Place, Block]] = field(default_factory=dict)  # those that something refers to


def id_of(block: Block) -> str:
    return block.properties.get("id") or block.properties.get("custom_id", "")


@dataclass
class Writer:
    """For one page. It gathers the page's tags, and what the owner should be told."""

    graph: Graph
    path: str
    tags: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    left_out: Counter[str] = field(default_factory=Counter)  # properties

    def block(self, block: Block) -> str:
        text = "\n".join(self._lines(block)).strip("\n").rstrip()
        text = text if block.is_bare else with_checkbox(text.lstrip())
        if (level := block.properties.get("heading", "false")) != "false" and not HEADING.match(text):
            text = text and f"{'#' * int(level if level in tuple('123456') else 2)} {text}"
        if shown := [f"{key}:: {self.inline(value)}" for key, value in self._properties(block)]:
            first, _, rest = text.partition("\n")
            is_plain = not _NO_PARAGRAPH.match(first) or HEADING.match(first)
            text = "\n".join([first, *shown, rest] if is_plain else [text, "", *shown]).strip()
        if id_of(block) not in self.graph.blocks:
            self.left_out.update(["id"] if id_of(block) else [])
            return text
        first, _, rest = text.partition("\n")
        anchor = _anchor(id_of(block))
        if HEADING.match(first):
            return f"{first}\n{anchor}\n{rest}".strip()
        return f"{text}\n\n{anchor}" if _NO_PARAGRAPH.match(first) else f"{first} {anchor}\n{rest}".strip()

    def _properties(self, block: Block) -> list[tuple[str, str]]:
        kept = []
        for key, value in block.properties.items():
            if key in ("id", "custom_id", "heading", "logseq.order-list-type"):
                continue
            if _OWN_STATE.fullmatch(key) or (key in _STAMPED and re.fullmatch(r"\d{13}", value)):
                self.left_out[key] += 1
            else:
                kept.append((key, value))
        return kept

    def _lines(self, block: Block) -> list[str]:
        lines, depth = [], 0
        for line, is_code in block.lines:
            if not is_code and (edge := _QUOTE.fullmatch(line)):
                depth = min(depth + 1, 5) if edge[1].upper() == "BEGIN" else max(depth - 1, 0)
                is_named = edge[1].upper() == "BEGIN" and edge[2].upper() != "QUOTE"
                line = f"{f'[!{edge[2].lower()}]' * is_named} {edge[3]}".strip()
            elif line.strip() == "---" and not (is_code or block.is_bare):
                lines.append("> " * depth)  # a rule, which must not underline the text
            lines.append("> " * depth + (line if is_code else self.inline(line)))
        if block.code_end:
            lines.append("~~~~~~" if block.code_end[0] == "#" else block.code_end)
        return lines

    def inline(self, text: str, *, expands: bool = True) -> str:
        def replaced(any_rule: re.Match[str]) -> str:
            name, found = next(
                (name, found)
                for name, rule in _PATTERNS.items()
                if (found := rule.match(text, any_rule.start()))
            )
            match name:
                case "embed":
                    link = self._page(found[1]) if found[1] else self._block(found[2])
                    return "!" * link.startswith("[[") + link
                case "macro":
                    return self._macro(found[1], found[2].strip(), expands) or found[0]
                case "block":
                    return self._block(found[2] or found[3], found[1])
                case "labelled":
                    return self._page(found[2], found[1])
                case "page":
                    self.tags += [found[2]] if found[1] else []
                    return self._page(found[2])
                case "file":
                    return self._file(*found.groups(""))
                case "tag":
                    self.tags.append(found[1])
                case "player":
                    self.remarks.append("Markup was changed: an embedded player became a link.")
                    return f"<{tags.decode(found[1])}>"
                case "highlight":
                    return f"<mark>{self.inline(found[1], expands=expands)}</mark>"
            return found[0]

        return _ANY.sub(replaced, text)

    def _page(self, name: str, label: str = "", anchor: str = "") -> str:
        """A hash or a pipe is part of a page's name, which a wikilink cannot say."""
        place, anchor = self.graph.pages.get(title_key(name)), anchor and f"#{anchor}"
        if place and re.search(r"[][#|]", name):
            return f"[{label or name}]({quote(self._relative(place.path))}{anchor})"
        return f"[[{name}{anchor}{label and f'|{label}'}]]"

    def _block(self, uuid: str, label: str | None = None) -> str:
        """Logseq shows the block's own words in place of the reference."""
        if uuid not in self.graph.blocks:
            self.remarks.append(f"The graph has no block {uuid}, so the reference to it stays as text.")
            return f"{label or ''} (({uuid}))".lstrip()
        place, block = self.graph.blocks[uuid]
        return self._page(place.title, label or _words(block) or place.title, _anchor(uuid))

    def _file(self, bang: str, label: str, wrapped: str, bare: str, size: str) -> str:
        address = wrapped or bare.strip()
        # From a page in any folder, this means the graph's assets.
        if asset := re.match(r"(?:\.\./)+(assets/.*)", address):
            address = self._relative(asset[1])
        if width := bang and re.search(r":width (\d+)", size):
            label += f"|{width[1]}"
        if wrapped or (asset and " " in address):
            address = f"<{address}>"
        return f"{bang}[{label}]({address}){size * (not bang)}"

    def _relative(self, path: str) -> str:
        return posixpath.relpath(f"/{path}", f"/{posixpath.dirname(self.path)}")

    def _macro(self, name: str, argument: str, expands: bool) -> str | None:
        if expands and name in self.graph.macros:
            values = dict(enumerate((each.strip() for each in argument.split(",")), 1))
            text = re.sub(r"\$(\d)", lambda each: values.get(int(each[1]), ""), self.graph.macros[name])
            return self.inline(text, expands=False)
        if name == "youtube" and re.fullmatch(r"[\w-]{11}", argument):
            return f"<https://www.youtube.com/watch?v={argument}>"
        if re.fullmatch(r"https?://[^\s<>]+", argument):  # a video or a post
            return f"<{argument}>"
        if name == "cloze":
            return self.inline(argument, expands=False)
        if name in ("query", "function", "cards", "namespace", "renderer"):
            self.remarks.append(f"Its {{{{{name}}}}} is kept as text, and no longer runs.")
            fence = fence_for(argument, 1)
            return f"{fence}{{{{{f'{name} {argument}'.strip()}}}}}{fence}"
        return None


def _anchor(uuid: str) -> str:
    return f"^{uuid[-8:]}"  # the start of an id is a time, which a page's blocks share


def _words(block: Block) -> str:
    """Its first line, as a link's label can hold it."""
    lines = (line for line, is_code in block.lines if not is_code and not _QUOTE.fullmatch(line))
    line = next(filter(str.strip, lines), "")[: 10 * _SHOWN]
    line = re.sub(rf"^\s*(#+|>) |\(\({UUID}\)\)|(?<=\])\([^()\s]*\)|\{{[{{:].*\}}|!(?=\[)", "", line)
    line = " ".join(re.sub(r"[][`*<>]|\^\^|~~|\(\)", "", line).replace("|", "/").split())
    return line if len(line) <= _SHOWN else line[:_SHOWN].rsplit(" ", 1)[0] + "…"
