"""Files kept with a note, byte for byte."""

import base64
import binascii
import mimetypes
import re
from dataclasses import replace
from typing import Literal, NotRequired

from typing_extensions import TypedDict

from brain.document import attachment_link, linked_attachments, without_attachment_link
from brain.errors import BrainError
from brain.policy.core import layout, markup, paging
from brain.policy.core.bodies import refuse_unreadable, touched
from brain.policy.core.secrets import refuse_secrets
from brain.policy.core.titles import clean_title
from brain.policy.core.values import Count, needed
from brain.store import Note, Transaction, View
from brain.store.keys import new_id
from brain.store.notes import Attachment

Encoding = Literal["auto", "text", "base64"]
ContentEncoding = Literal["text", "base64"]
MAX_BYTES = 25 * 1024 * 1024

_MIME = re.compile(r"[\w.+-]{1,100}/[\w.+-]{1,100}(;[ -~]{0,100})?", re.ASCII)
_BASE64 = re.compile(r"(?=.{16})(?:[A-Za-z0-9+/]{4})*+(?:[A-Za-z0-9+/]{3}=|[A-Za-z0-9+/]{2}==)?")
_TEXT_ENDINGS = ("json", "xml", "javascript", "yaml", "/sql", "/x-sql", "/toml", "/x-sh")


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
    old = _titled(note, title)
    if content is None:
        return _read(tx, note, old, title, encoding, offset)
    layout.refuse_container(tx, note, "given attachments")
    mime = checked_mime(mime or (old.mime if old else _implied_mime(title, content, encoding)))
    if not allow_secrets and is_text(mime, encoding):
        refuse_secrets(content)
    new = put(tx, note, title, decoded(content, mime, encoding), mime, role or (old.role if old else "file"))
    return {
        "action": "created" if old is None else "unchanged" if old == new else "updated",
        "noteId": note.id,
        "id": new.id,
        "title": title,
        "mime": mime,
        "size": new.size,
    }


def put(tx: Transaction, note: Note, title: str, data: bytes, mime: str, role: str) -> Attachment:
    """Adds an attachment or replaces the one with its title, and sees that the body links it."""
    if len(data) > MAX_BYTES:
        raise BrainError(
            "too_large",
            f"The file has {len(data):,} bytes; the most is {MAX_BYTES:,}.",
            "Store a link to it.",
        )
    old = _titled(note, title)
    new = Attachment(old.id if old else new_id(), title, role, mime, len(data), tx.put_blob(data))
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
        found = _titled(note, clean_title(needed(title, "title", "detach")))
    if note is None or found is None:
        return {"ok": True, "action": "already_removed"}
    note = replace(note, attachments=tuple(each for each in note.attachments if each != found))
    if note.is_html and not note.is_record:
        note = note.with_content(without_attachment_link(note.content, found.id))
    tx.save(touched(tx, note, tx.today))
    return {"ok": True, "removed": found.id, "noteId": note.id, "title": found.title}


def _implied_mime(title: str, content: str, encoding: Encoding) -> str:
    """Text, unless both the name and the content are those of a binary file."""
    named = mimetypes.guess_type(title)[0]
    is_base64 = encoding != "text" and _BASE64.fullmatch("".join(content.splitlines()))
    return named if named and not is_text(named) and is_base64 else "text/plain"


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


def _titled(note: Note, title: str) -> Attachment | None:
    return next((each for each in note.attachments if each.title == title), None)


def _read(
    view: View, note: Note, found: Attachment | None, title: str, encoding: Encoding, offset: int
) -> Attached:
    if found is None:
        raise BrainError(
            "not_found",
            f"{note.title} has no attachment {title[:80]!r}.",
            "Choose one of available, or give content to add it.",
            available=[each.title for each in note.attachments[:100]],
        )
    text, used = encoded(view.blob(found.digest), found.mime, encoding)
    about: Attached = {
        "id": found.id,
        "title": title,
        "mime": found.mime,
        "size": found.size,
        "contentEncoding": used,
    }
    return {**about, **paging.part(text, offset)}
