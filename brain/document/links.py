"""Where a body's links lead. Code is left alone."""

import re
from collections.abc import Callable, Iterator

from brain.document.html import tags
from brain.document.html.tree import Node, parse
from brain.document.segments import mapped
from brain.document.text import escape
from brain.document.wikilinks import LITERAL, WIKILINK, Wikilink

# Text that was never Markdown, such as a hand-off's, still has its backticks.
_WIKILINK = re.compile(rf"`[^`\n]++`|(!?){WIKILINK.pattern}")
_HASHTAG = re.compile(r"(?<!\S)#([\w/-]*[^\W\d][\w/-]*)")
_ADDRESS = {"a": "href", "img": "src"}
_VERBATIM = ("code", "pre", "a")


def note_address(note_id: str) -> str:
    return f"#root/{note_id}"


def note_of(address: str) -> str | None:
    """The note that an address leads to, unless it leads to an attachment."""
    path, _, query = address.partition("?")
    return (
        path.rstrip("/").rpartition("/")[2]
        if path.startswith("#root/") and "attachmentId" not in query
        else None
    )


def element(tag: str, address: str, text: str) -> str:
    if tag == "img":
        return tags.opening("img", {"src": address, "alt": text})
    return f"{tags.opening('a', {'href': address})}{escape(text)}</a>"


def retargeted(html: str, change: Callable[[str, str], str | None]) -> str:
    """`change` gets each link's tag and address, and returns a new address or None."""
    if "href=" not in html and "src=" not in html:
        return html
    edits = []
    for node in parse(html).root.walk():
        name = _ADDRESS.get(node.tag, "")
        if (address := node.attrs.get(name)) and (new := change(node.tag, address)):
            edits.append((node.start, node.inner_start, tags.opening(node.tag, node.attrs | {name: new})))
    return _edited(html, edits)


def with_wikilinks(html: str, markup_for: Callable[[Wikilink], str | None]) -> str:
    """A link for which `markup_for` has nothing stays as text."""

    def replaced(found: re.Match[str]) -> str:
        return (markup_for(link) if (link := _wikilink(found)) else None) or found[0]

    if "[[" not in html:
        return html
    texts = _prose(parse(html).root)
    return _edited(html, [(n.start, n.end, _WIKILINK.sub(replaced, html[n.start : n.end])) for n in texts])


def places(html: str) -> list[str]:
    """What the body links to, once each: the place that a wikilink names, or a note's address."""
    if not _may_link(html):
        return []
    return list(dict.fromkeys(place for _, some in mapped(html, _places) for place in some))


def _may_link(html: str) -> bool:
    return "[[" in html or "#root/" in html


def _places(html: str) -> list[str]:
    if not _may_link(html):
        return []
    root = parse(html).root
    found = (each for node in _prose(root) for each in _WIKILINK.finditer(html, node.start, node.end))
    ids = (note_of(node.attrs.get("href", "")) for node in root.walk() if node.tag == "a")
    named = [link.place for link in map(_wikilink, found) if link and link.place]
    return [*named, *(note_address(each) for each in ids if each)]


def _wikilink(found: re.Match[str]) -> Wikilink | None:
    return Wikilink.parse(tags.decode(found[2]), embeds=bool(found[1])) if found[2] else None


def hashtags(html: str) -> list[str]:
    return (
        [tag for node in _prose(parse(html).root) for tag in _HASHTAG.findall(node.text)]
        if "#" in html
        else []
    )


def _prose(node: Node) -> Iterator[Node]:
    for child in node.children:
        if not child.tag:
            yield child
        # What the server writes about another note only repeats its title.
        elif (
            child.tag not in _VERBATIM and not child.has_class(LITERAL) and "data-mentions" not in child.attrs
        ):
            yield from _prose(child)


def _edited(html: str, edits: list[tuple[int, int, str]]) -> str:
    parts, position = [], 0
    for start, end, new in sorted(edits):
        parts += [html[position:start], new]
        position = end
    return "".join([*parts, html[position:]])
