"""Stores the examples of CommonMark and of GitHub's extensions, and compares each with the HTML that is expected.

    python -m benchmarks.commonmark [--all] COMMONMARK_SPEC GFM_SPEC

They agree when an HTML5 parser finds the same text, blocks, list starts, cell alignment, emphasis, code, checkboxes,
and addresses and titles of links and images. Not compared: white space outside code, line breaks, heading levels,
loose or tight lists, emphasis inside the same emphasis, scripts, styles and `<div>`.
"""

import argparse
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from selectolax.lexbor import LexborHTMLParser, LexborNode

from brain.document import to_html, to_markdown

_EXAMPLE = re.compile(r"^`{32} example ?(\w*)\n(.*?)^\.\n(.*?)^`{32}$", re.MULTILINE | re.DOTALL)
_SAME = {"b": "strong", "i": "em", "del": "s"} | {f"h{level}": "h" for level in range(1, 7)}
_COMPARED = {
    *_SAME.values(),
    "a",
    "blockquote",
    "code",
    "hr",
    "img",
    "input",
    "li",
    "ol",
    "td",
    "th",
    "tr",
    "ul",
}
_BREAK = "¶"


def examples(commonmark: Path, gfm: Path) -> Iterator[tuple[str, str]]:
    for file in (commonmark, gfm):
        for extension, markdown, html in _EXAMPLE.findall(file.read_text("utf-8").replace("→", "\t")):
            if file == commonmark or extension:
                yield markdown, html


def _marks(node: LexborNode, around: tuple[str | None, ...] = ()) -> Iterator[str]:
    tag = _SAME.get(node.tag or "", node.tag)
    if tag == "-text":
        yield "".join(node.text().split())
    elif tag == "pre":
        yield f"{_BREAK}<pre {node.text().rstrip()!r}>{_BREAK}"
    elif tag not in ("script", "style", "-comment"):
        given = node.attributes
        facts = [unquote(given.get(name) or "") for name in ("href", "src", "title", "start")]
        facts += [*re.findall("left|center|right", f"{given.get('align')} {given.get('style')}")]
        edge = "" if tag in ("a", "code", "em", "img", "input", "s", "strong") else _BREAK
        is_compared = tag in _COMPARED and not (tag in ("em", "strong") and tag in around)
        mark = f"{edge}<{tag} {facts} {'checked' in given}>{edge}" if is_compared else ""
        yield _BREAK if tag in ("p", "div") else mark
        for child in node.iter(include_text=True):
            yield from _marks(child, (*around, tag))
        yield _BREAK if tag in ("p", "div") else mark and f"{edge}</{tag}>{edge}"


def shape(html: str) -> list[str]:
    body = LexborHTMLParser(f"<body>{html}").body
    assert body
    return list(filter(None, "".join(_marks(body)).split(_BREAK)))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument(
        "specs", nargs=2, type=Path, help="spec.txt of CommonMark, and test/spec.txt of cmark-gfm"
    )
    parser.add_argument("--all", action="store_true", help="print each example that differs or changes")
    options = parser.parse_args()
    every = list(examples(*options.specs))
    differing, changed = [], []
    for markdown, expected in every:
        stored = to_html(markdown, "markdown").html
        shown = to_markdown(stored)
        again = to_html(shown, "markdown").html
        if shape(stored) != shape(expected):
            differing.append(f"Differs: {markdown!r} gives {stored!r}, not {expected!r}")
        if (shape(again), to_markdown(again)) != (shape(stored), shown):
            changed.append(f"Changes: {markdown!r} gives {stored!r}, and then {again!r}")
    if options.all:
        print(*differing, *changed, sep="\n")
    print(f"Of {len(every)} examples, {len(differing)} differ and {len(changed)} change in a round trip.")


if __name__ == "__main__":
    main()
