"""The text of a PDF's pages, in the order in which it was drawn.

There is no OCR, and a table comes as plain lines.
"""

import re
import unicodedata
from contextlib import closing

from brain.errors import BrainError
from brain.extraction import limits
from brain.extraction.plain import paragraphs
from brain.search.text.passages import Passage

# PDFium puts a mark of its own in place of most hyphens that end a line.
_BROKEN = re.compile(r"\b(\w+)(?:[\x02\ufffe]|[\u2010-]\r?\n)\s*(?=(\w+))")
_COMPOUND = re.compile(r"\b(\w+)-(?=(\w+))")
_LIGATURES = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}
_BULLETS = dict.fromkeys((0xF0A7, 0xF0B7), "•")  # Word's, from the fonts Wingdings and Symbol
_UNPRINTED = re.compile(r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|\xad\s*")
_WRAP = re.compile(r" *\n(?=(\w))")


def pages(data: bytes) -> tuple[list[list[Passage]], str | None]:
    texts = _texts(data)
    compounds = {pair for text in texts for pair in _COMPOUND.findall(text.lower())}

    def mended(broken: re.Match[str]) -> str:
        first, second = broken.groups()
        is_compound = (first.lower(), second.lower()) in compounds or not (
            first[-1].isalpha() and second[0].islower()
        )
        return first + "-" * is_compound

    found = []
    for text in texts:
        text = _UNPRINTED.sub("", _BROKEN.sub(mended, text))
        found.append(list(paragraphs(_WRAP.sub(lambda wrap: " " if wrap[1].islower() else "\n", text))))
    if (empty := found.count([])) == len(found):
        raise BrainError("unreadable", "It has no text: it may be a scan, and there is no OCR.", "")
    return found, f"Pages with no text, which may be scans: {empty}." if empty else None


def _texts(data: bytes) -> list[str]:
    import pypdfium2

    texts, size = [], 0
    try:
        document = pypdfium2.PdfDocument(data)
        limits.refuse_past(limits.PAGES, len(document), "pages")
        for page in document:
            with closing(page):
                texts.append(page.get_textpage().get_text_range().translate(_LIGATURES | _BULLETS))
            size += len(texts[-1])
            limits.refuse_past(limits.CHARACTERS, size, "characters")
    except pypdfium2.PdfiumError as error:
        is_locked = error.err_code in (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY)
        cause = "It is encrypted." if is_locked else "It is damaged, or is not a PDF."
        raise BrainError("unreadable", cause, "") from error
    return texts
