"""What is known of a note's documents, and their text by page."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NotRequired

from typing_extensions import TypedDict

from brain.errors import BrainError
from brain.policy.core import paging
from brain.search.chunks import Chunk
from brain.search.documents.formats import format_of
from brain.search.documents.index import documents_of
from brain.search.text.passages import Passage
from brain.status import DocumentStatus
from brain.store import EVERYTHING, Attachment, Note, View
from brain.store.search.documents import Document

_WAITING = "It is still being read."
_LIST_ROOM = 3000  # bytes


class About(TypedDict):
    title: str
    pages: NotRequired[int | None]
    remark: NotRequired[str | None]  # why it, or some of it, cannot be searched


class Documents(TypedDict, total=False):
    documents: list[About]
    moreDocuments: int | None


class Page(paging.Part):
    page: int
    pages: int
    remark: NotRequired[str | None]


def about(view: View, attachment: Attachment) -> About:
    found = _document(view, attachment)
    if found is None or found.pages is None:
        return {"title": attachment.title, "remark": _WAITING}
    remark = found.remark if found.pages else f"It cannot be searched. {found.remark}"
    return {"title": attachment.title, "pages": found.pages or None, "remark": remark}


def listed(view: View, note: Note) -> Documents:
    every = documents_of(note)
    shown = paging.fitting((about(view, each) for each, _ in every), _LIST_ROOM)
    return {"documents": shown, "moreDocuments": len(every) - len(shown) or None} if every else {}


def backlog(view: View) -> DocumentStatus | None:
    pages = list({file.document: file.pages for file in view.documents.files(EVERYTHING)}.values())
    waiting, failed = pages.count(None), pages.count(0)
    return {"count": len(pages), "pending": waiting, "unsearchable": failed} if pages else None


def read_page(view: View, attachment: Attachment, page: int, offset: int = 0) -> Page:
    """The attachment must be of a note that this view gave."""
    name, otherwise = attachment.title[:80], "Leave out page to get the file itself."
    if not format_of(attachment.title, attachment.mime):
        raise BrainError("invalid_value", f"{name} is not PDF, DOCX, HTML, CSV or plain text.", otherwise)
    found = _document(view, attachment)
    if found is None or found.pages is None:
        raise BrainError("not_ready", f"{name} is still being read.", "Repeat the call in a few seconds.")
    if not found.pages:
        raise BrainError("unreadable", f"{name} has no pages to read. {found.remark}", otherwise)
    if not 1 <= page <= found.pages:
        raise BrainError(
            "invalid_value", f"{name} has no page {page}.", f"Give a page from 1 to {found.pages}."
        )
    text = dict(_texts(view, found, page)).get(page, "")
    remark = found.remark if text else "This page has no text. It may be blank, or a picture."
    return {"page": page, "pages": found.pages, **paging.part(text, offset), "remark": remark}


def texts(view: View, attachment: Attachment) -> Iterator[tuple[int, str]]:
    """Each page that has text, with its number."""
    if found := _document(view, attachment):
        yield from _texts(view, found)


def _document(view: View, attachment: Attachment) -> Document | None:
    format = format_of(attachment.title, attachment.mime)
    return view.documents.get(attachment.digest, format) if format else None


def _texts(view: View, document: Document, only: int | None = None) -> Iterator[tuple[int, str]]:
    for page, rows in groupby(view.documents.pages(document.id, only), key=lambda row: row[0]):
        chunks = (Chunk.from_row((0, 0, 0, body)) for _, body in rows)
        yield page, "\n".join(_lines(passage for chunk in chunks for passage in chunk.passages))


def _lines(passages: Iterable[Passage]) -> Iterator[str]:
    last = Passage("", "")
    for passage in passages:
        if passage.section != last.section:
            yield f"## {passage.section}"
        if passage.lead not in ("", last.lead, last.text):
            yield passage.lead
        if passage.text:
            yield passage.text
        last = passage
