"""HTML and DOCX, whose passages keep their headings and their tables' headers."""

import io
import zipfile
from collections.abc import Iterator

from brain.document.html.sanitiser import sanitise
from brain.errors import BrainError
from brain.extraction import limits
from brain.extraction.plain import Read
from brain.policy.core.secrets import redacted
from brain.search.text.passages import Passage, html_blocks

_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
_UNSEEN = ["head", "script", "style", "template", "svg", "img"]
_BLOCKS = ["table", "h1", "h2", "h3", "h4"]


def html(data: bytes, encoding: str | None) -> Read:
    limits.refuse_past(limits.UNPACKED, len(data), "bytes of markup")
    return _passages(data, encoding), None


def docx(data: bytes, _encoding: str | None) -> Read:
    import mammoth

    if data.startswith(_COMPOUND_FILE):
        raise BrainError("unreadable", "It is encrypted, or is in Word's older format.", "")
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            # Nothing is unpacked past the size that it declares, and pictures are not unpacked at all.
            size = sum(
                each.file_size for each in archive.infolist() if each.filename.endswith((".xml", ".rels"))
            )
        limits.refuse_past(limits.UNPACKED, size, "bytes of markup when unpacked")
        made = mammoth.convert_to_html(
            io.BytesIO(data), convert_image=lambda _image: [], include_embedded_style_map=False
        )
    except (zipfile.BadZipFile, OSError) as error:
        raise BrainError("unreadable", "It is damaged, or is not a DOCX file.", "") from error
    return _passages(made.value), None


def _passages(source: bytes | str, encoding: str | None = None) -> Iterator[Passage]:
    from bs4 import BeautifulSoup

    page = BeautifulSoup(source, "html.parser", from_encoding=encoding)
    for tag in page(_UNSEEN):
        tag.extract()
    for tag in page("a"):
        tag.unwrap()
    for table in page("table"):
        if table.find(_BLOCKS):  # it only lays the page out
            parts = table(["thead", "tbody", "tr", "td", "th"])
            for tag in [table, *(each for each in parts if each.find_parent("table") is table)]:
                tag.name = "div"
        elif table.tr and not table.th:  # few people mark a table's header as one
            for cell in table.tr("td"):
                cell.name = "th"
    # Markup can part a secret from its name, and passages can part a key from its first line.
    for block in html_blocks(sanitise(redacted(str(page).replace("\xad", ""))[0]).html):
        yield from (each._replace(text=redacted(each.text)[0]) for each in block.passages)
