"""HTML and DOCX, whose passages keep their headings and their tables' headers.

Scripts and the addresses of links are left out.
"""

import gc
from collections.abc import Iterator

from brain.document.html.sanitiser import sanitise
from brain.extraction import limits, word
from brain.extraction.plain import Read
from brain.policy.core.secrets import redacted
from brain.search.text.passages import Passage, html_blocks

_UNSEEN = ["title", "script", "style", "template", "svg", "img"]
# These may begin within a word, which would then not be found. A page need not close its head.
_STYLING = ["a", "b", "strong", "i", "em", "u", "span", "font", "head", "meta", "link"]
_BLOCKS = ["table", "h1", "h2", "h3", "h4"]


def html(data: bytes, encoding: str | None) -> Read:
    limits.refuse_past(limits.UNPACKED, len(data), "bytes of markup")
    return _passages(data, encoding), None


def docx(data: bytes, _encoding: str | None) -> Read:
    return _passages(word.as_html(data)), None


def _passages(source: bytes | str, encoding: str | None = None) -> Iterator[Passage]:
    # Markup can part a secret from its name, and passages can part a key from its first line.
    text = redacted(_plainer(source, encoding).replace("\xad", ""))[0]
    gc.collect()  # the page's tree, before two more are built
    for block in html_blocks(sanitise(text).html):
        yield from (each._replace(text=redacted(each.text)[0]) for each in block.passages)


def _plainer(source: bytes | str, encoding: str | None) -> str:
    from bs4 import BeautifulSoup

    page = BeautifulSoup(source, "html.parser", from_encoding=encoding)
    for tag in page(_UNSEEN):
        tag.clear()
    for tag in page([*_UNSEEN, *_STYLING]):
        tag.hidden = True  # only what it holds is written
    for table in page("table"):
        if table.find(_BLOCKS):  # it only lays the page out
            parts = table(["thead", "tbody", "tr", "td", "th"])
            for tag in [table, *(each for each in parts if each.find_parent("table") is table)]:
                tag.name = "div"
        elif table.tr and not table.th:  # few people mark a table's header as one
            for cell in table.tr("td"):
                cell.name = "th"
    return str(page)
