"""Files kept with a note, byte for byte."""

import base64
import binascii
import mimetypes
import re
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Literal, NotRequired

from typing_extensions import TypedDict

from brain import pictures
from brain.document import attachment_link, linked_attachments, without_attachment_link
from brain.errors import BrainError
from brain.hints import joined
from brain.policy.core import layout, markup, paging
from brain.policy.core.bodies import refuse_unreadable, touched
from brain.policy.core.secrets import refuse_secrets
from brain.policy.core.titles import clean_title
from brain.policy.core.values import Count, needed
from brain.policy.documents.pages import read_page
from brain.search.documents.formats import format_of
from brain.store import Note, Transaction, View
from brain.store.keys import new_id
from brain.store.notes import Attachment

Encoding = Literal["auto", "text", "base64"]
ContentEncoding = Literal["text", "base64"]
MAX_BYTES = 25 * 1024 * 1024

_MIME = re.compile(r"[\w.+-]{1,100}/[\w.+-]{1,100}(;[ -~]{0,100})?", re.ASCII)
_BASE64 = re.compile(r"(?=.{16})(?:[A-Za-z0-9+/]{4})*+(?:[A-Za-z0-9+/]{3}=|[A-Za-z0-9+/]{2}==)?")
_TEXT_ENDINGS = ("json", "xml", "javascript", "yaml", "/sql", "/x-sql", "/toml", "/x-sh")
_VIEWABLE = ("image/", "application/pdf")
_VIEW_HINT = "To see it, repeat the call with view=true."
_PAGE_HINT = "To read its text, repeat the call with page=1."
# Python's own list lacks these, or takes them from the system, which may be wrong.
_MIMES = {
    ".csv": "text/csv",
    ".md": "text/markdown",
    ".docx": "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
    ".xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    ".pptx": "application/vnd.openxmlformats-officedocument.presentationml.presentation",
    ".webp": "image/webp",
    ".gz": "application/gzip",
}


class Image(TypedDict):
    """Over MCP, `data` travels as an image block instead."""

    mime: str
    width: int
    height: int
    data: NotRequired[str]


class Attached(TypedDict):
    """With `action` if it was written, and with a part of its content if it was read."""

    action: NotRequired[Literal["created", "updated", "unchanged"]]
    noteId: NotRequired[str]
    id: str
    title: str
    mime: str
    size: int
    contentEncoding: NotRequired[ContentEncoding]
    content: NotRequired[str]
    nextOffset: NotRequired[int]
    remainingChars: NotRequired[int]
    page: NotRequired[int]
    pages: NotRequired[int]
    remark: NotRequired[str | None]
    image: NotRequired[Image]
    hint: NotRequired[str]


class Detached(TypedDict):
    ok: bool
    action: NotRequired[Literal["already_removed"]]
    removed: NotRequired[str]
    noteId: NotRequired[str]
    title: NotRequired[str]


def attach(
    tx: Transaction,
    *,
    note_id: str,
    title: str,
    content: str | None = None,
    mime: str | None = None,
    role: Literal["file", "image"] | None = None,
    encoding: Encoding = "auto",
    offset: Count = 0,
    allow_secrets: bool = False,
) -> Attached:
    note, title = tx.require(note_id), clean_title(title)
    refuse_unreadable(note)
    if content is None:
        return _read(tx, _required(note, title), encoding, offset)
    old = note.files().get(title)
    layout.refuse_container(tx, note, "given attachments")
    mime = checked_mime(mime or (old.mime if old else _implied_mime(title, content, encoding)))
    if not allow_secrets and is_text(mime, encoding):
        refuse_secrets(content)
    new = put(tx, note, title, decoded(content, mime, encoding), mime, role or (old.role if old else "file"))
    return receipt(note, old, new)


def viewed(view: View, note_id: str, title: str, page: int | None) -> Attached:
    found = _readable(view, note_id, title)
    if format_of(found.title, found.mime) == "docx":
        raise BrainError(
            "unreadable", "A Word document is not drawn.", "To read its text, give page=1 and no view."
        )
    picture = pictures.scaled(view.blob(found.digest), page=page or 1)
    data = base64.b64encode(picture.data).decode()
    result = _about(found)
    if picture.pages > 1:
        result["page"], result["pages"] = page or 1, picture.pages
    result["image"] = {"mime": picture.mime, "width": picture.width, "height": picture.height, "data": data}
    return result


def page_of(view: View, note_id: str, title: str, page: int, offset: int) -> Attached:
    found = _readable(view, note_id, title)
    try:
        result: Attached = {**_about(found), **read_page(view, found, page, offset)}
    except BrainError as error:
        if found.mime.startswith(_VIEWABLE if error.code == "unreadable" else "image/"):
            error.hint = _VIEW_HINT
        raise
    if found.mime.startswith(_VIEWABLE) and not result["content"]:
        result["hint"] = _VIEW_HINT
    return result


def receipt(note: Note, old: Attachment | None, new: Attachment) -> Attached:
    return {
        "action": "created" if old is None else "unchanged" if old == new else "updated",
        "noteId": note.id,
        **_about(new),
    }


def refuse_large(name: str, size: int, hint: str) -> None:
    if size > MAX_BYTES:
        raise BrainError("too_large", f"{name} has {size:,} bytes; the most is {MAX_BYTES:,}.", hint)


def put(tx: Transaction, note: Note, title: str, data: bytes, mime: str, role: str) -> Attachment:
    """Adds an attachment or replaces the one with its title, and sees that the body links it."""
    refuse_large("The file", len(data), "Store a link to it.")
    old = note.files().get(title)
    attachment_id, title = (old.id, old.title) if old else (new_id(), title)
    new = Attachment(attachment_id, title, role, mime, len(data), tx.put_blob(data))
    if new != old:
        kept = (
            tuple(new if each == old else each for each in note.attachments)
            if old
            else (*note.attachments, new)
        )
        link(tx, tx.save(touched(tx, replace(note, attachments=kept), tx.today)), new)
    return new


def link(tx: Transaction, note: Note, attachment: Attachment) -> None:
    """Trilium erases an attachment that the body does not link."""
    if note.is_html and attachment.id not in linked_attachments(note.content):
        block = attachment_link(note.id, attachment.id, attachment.title)
        if note.is_record:
            tx.append_block(note.id, block)
        else:
            tx.save(note.with_content(markup.with_section(note.content, block)))


def detach(
    tx: Transaction, *, attachment_id: str | None = None, note_id: str | None = None, title: str | None = None
) -> Detached:
    if attachment_id:
        note = tx.attachment_owner(attachment_id)
        found = note and next((each for each in note.attachments if each.id == attachment_id), None)
    else:
        note = tx.require(needed(note_id, "attachmentId, or noteId and title", "detach"))
        found = note.files().get(clean_title(needed(title, "title", "detach")))
    if note is None or found is None:
        return {"ok": True, "action": "already_removed"}
    note = replace(note, attachments=tuple(each for each in note.attachments if each != found))
    if note.is_html and not note.is_record:
        note = note.with_content(without_attachment_link(note.content, found.id))
    tx.save(touched(tx, note, tx.today))
    return {"ok": True, "removed": found.id, "noteId": note.id, "title": found.title}


def named_mime(name: str) -> str | None:
    ending = PurePosixPath(name).suffix.lower()
    return _MIMES.get(ending) or mimetypes.guess_type(f"file{ending}")[0]


def _implied_mime(title: str, content: str, encoding: Encoding) -> str:
    """The name's type, unless that is binary and the content is not."""
    named = named_mime(title) or "text/plain"
    if is_text(named) or encoding == "base64":
        return named
    return named if encoding == "auto" and _BASE64.fullmatch("".join(content.splitlines())) else "text/plain"


def checked_mime(mime: str) -> str:
    if not _MIME.fullmatch(mime := mime.strip()):
        raise BrainError("invalid_value", "mime is not a media type.", "Give one such as image/png.")
    return mime


def decoded(content: str, mime: str, encoding: Encoding) -> bytes:
    if is_text(mime, encoding):
        return content.encode()
    try:
        return base64.b64decode("".join(content.split()), validate=True)
    except (binascii.Error, ValueError) as error:
        raise BrainError(
            "invalid_value",
            f"content is not base64 ({error}). Nothing was saved.",
            'Encode the bytes as padded base64, or pass encoding="text".',
        ) from error


def encoded(data: bytes, mime: str, encoding: Encoding = "auto") -> tuple[str, ContentEncoding]:
    """Bytes as a reply can hold them, and the encoding that this took."""
    if is_text(mime, encoding):
        try:
            return data.decode(), "text"
        except UnicodeDecodeError:
            return encoded(data, mime, "base64")
    return base64.b64encode(data).decode(), "base64"


def is_text(mime: str, encoding: Encoding = "auto") -> bool:
    kind = mime.partition(";")[0].strip().lower()
    return encoding == "text" or (
        encoding == "auto" and (kind.startswith("text/") or kind.endswith(_TEXT_ENDINGS))
    )


def _readable(view: View, note_id: str, title: str) -> Attachment:
    note = view.require(note_id)
    refuse_unreadable(note)
    return _required(note, clean_title(title))


def _required(note: Note, title: str) -> Attachment:
    if found := note.files().get(title):
        return found
    raise BrainError(
        "not_found",
        f"{note.title} has no attachment {title[:80]!r}.",
        "Choose one of available, or give content to add it.",
        available=list(note.files())[:100],
    )


def _about(found: Attachment) -> Attached:
    return {"id": found.id, "title": found.title, "mime": found.mime, "size": found.size}


def _read(view: View, found: Attachment, encoding: Encoding, offset: int) -> Attached:
    text, used = encoded(view.blob(found.digest), found.mime, encoding)
    result: Attached = {**_about(found), "contentEncoding": used, **paging.part(text, offset)}
    hint = joined(
        _PAGE_HINT * bool(format_of(found.title, found.mime)), _VIEW_HINT * found.mime.startswith(_VIEWABLE)
    )
    if used == "base64" and not offset and hint:
        result["hint"] = hint
    return result
