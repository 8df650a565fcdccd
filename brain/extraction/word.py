"""A DOCX as HTML."""

import io
import zipfile
from itertools import groupby
from typing import IO
from xml.etree.ElementTree import Element, ParseError, iterparse, tostring

from brain.errors import BrainError
from brain.extraction import limits

_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
_IDLE = {"proofErr", "bookmarkStart", "bookmarkEnd", "lastRenderedPageBreak", "tblGrid", "tblPr", "sectPr"}
# Of the formatting of runs, paragraphs and cells, only these change what a text says.
_MEANT = {
    "rPr": {"vertAlign", "strike", "del"},
    "pPr": {"pStyle", "numPr", "rPr"},
    "tcPr": {"gridSpan", "vMerge"},
}


def as_html(data: bytes) -> str:
    import mammoth

    if data.startswith(_COMPOUND_FILE):
        raise BrainError("unreadable", "It is encrypted, or is in Word's older format.", "")
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as whole, zipfile.ZipFile(slim := io.BytesIO(), "w") as copy:
            # Nothing is unpacked past the size that it declares, and pictures are not unpacked at all.
            parts = [each for each in whole.infolist() if each.filename.endswith((".xml", ".rels"))]
            size = sum(each.file_size for each in parts)
            limits.refuse_past(limits.UNPACKED, size, "bytes of markup when unpacked")
            for part in parts:
                is_text = part.filename.startswith("word/document")
                copy.writestr(part.filename, _slimmed(whole.open(part)) if is_text else whole.read(part))
        made = mammoth.convert_to_html(
            slim, convert_image=lambda _image: [], include_embedded_style_map=False
        )
    except (zipfile.BadZipFile, ParseError, OSError) as error:
        raise BrainError("unreadable", "It is damaged, or is not a DOCX file.", "") from error
    return str(made.value)


def _slimmed(part: IO[bytes]) -> bytes:
    """Without its formatting, which is most of what Word saves. mammoth takes 50 bytes of memory for each one."""
    for _, element in iterparse(part):
        name = _name(element)
        if name in _MEANT:
            element[:] = [each for each in element if _name(each) in _MEANT[name]]
        elif len(element):
            element[:] = [
                each
                for each in element
                if _name(each) not in _IDLE and (len(each) or _name(each) not in _MEANT)
            ]
        if name in ("p", "r", "tr"):
            element.attrib.clear()
        if name == "p":
            element[:] = _with_runs_joined(element)
    return bytes(tostring(element, "utf-8"))


def _with_runs_joined(paragraph: Element) -> list[Element]:
    joined = []
    for is_plain, group in groupby(paragraph, lambda run: [*map(_name, (run, *run))] == ["r", "t"]):
        runs = list(group)
        if is_plain:
            runs[0][0].text = "".join(run[0].text or "" for run in runs)
        joined += runs[:1] if is_plain else runs
    return joined


def _name(element: Element) -> str:
    return element.tag.rpartition("}")[2]
