"""A person's edits: a whole note at a time, as Markdown."""

from dataclasses import dataclass
from typing import Literal

from typing_extensions import TypedDict

from brain.document import apply_markdown, merge
from brain.errors import BrainError
from brain.policy.core import markup
from brain.policy.core.bodies import Intake
from brain.policy.read.reader import body_of
from brain.policy.revise import check_editable
from brain.policy.write import rename
from brain.policy.write.section_edits import save_held
from brain.store import During, Note, Transaction, View


class Saved(TypedDict, total=False):
    sanitized: list[str]
    merged: bool


@dataclass(frozen=True)
class Edit:
    title: str
    text: str
    version: int  # that the editor was opened at


@dataclass(frozen=True)
class Outcome:
    title: str
    content: str
    conflicted: bool
    sanitized: tuple[str, ...] = ()


def is_editable(view: View, note: Note) -> bool:
    try:
        check_editable(view, note, "body", "replace")
    except BrainError:
        return False
    return True


def has_changed(view: View, note: Note, seen: int) -> bool:
    """Whether its title or text is other than at the version `seen`. Labels and relations are in no edit's way."""
    then = note if seen == note.version else view.log.note_at(note.id, seen)
    return then is None or (then.title, then.content) != (note.title, note.content)


def check_unchanged(view: View, note: Note, seen: int) -> None:
    if has_changed(view, note, seen):
        raise _conflict(note)


def _conflict(note: Note) -> BrainError:
    return BrainError(
        "version_conflict",
        f"Nothing was changed: {note.title} was edited after you opened that page.",
        "Read it as it is now, then try again.",
        noteId=note.id,
    )


def outcome(view: View, note: Note, typed: Edit, keep: Literal["ours", "theirs"] = "ours") -> Outcome:
    """The edit, merged with what was changed since it began. Blocks that read as before keep their bytes."""

    def whole(was: str | None, ours: str, theirs: str) -> tuple[str, bool]:
        if was is not None and ours == was:
            return theirs, False
        conflicted = theirs not in (was, ours)
        return theirs if conflicted and keep == "theirs" else ours, conflicted

    base = note if typed.version == note.version else view.log.note_at(note.id, typed.version)
    title, both_renamed = whole(base.title if base else None, typed.title, note.title)
    if not note.is_html:
        # A form sends every line end alike.
        old, now = (each.content.replace("\r\n", "\n") if each else None for each in (base, note))
        text, conflicted = whole(old, typed.text, now or "")
        content = note.content if text == now else text
        return Outcome(title, content, conflicted or both_renamed)
    header, theirs = markup.split_header(note.content)
    was = markup.split_header(base.content)[1] if base else None
    ours = apply_markdown(theirs if was is None else was, typed.text)
    if was is None:
        html, conflicted = whole(None, ours.html, theirs)
    else:
        merged = merge(was, ours.html, theirs, keep, one_author=_edited_since(view, note, typed.version))
        html, conflicted = merged.html, merged.conflicted
    content = note.content if html == theirs else markup.joined(header, html.lstrip("\n"))
    return Outcome(title, content, conflicted or both_renamed, ours.sanitized)


def _edited_since(view: View, note: Note, version: int) -> bool:
    """Whether the caller saved it from the editor meanwhile, as before going Back."""
    later = view.log.revisions(During(note_id=note.id), limit=note.version - version)
    return any((each.client_id, each.tool) == (view.caller.id, "edit") for each in later)


def edit(tx: Transaction, note_id: str, typed: Edit, *, allow_secrets: bool) -> Saved:
    note, intake = tx.require(note_id), Intake(allow_secrets=allow_secrets)
    check_editable(tx, note, "body", "replace")
    if (typed.title, typed.text.strip()) == (note.title, body_of(note).strip()):
        return {}  # as when Save is pressed twice
    intake.text(typed.title)
    intake.text(typed.text)
    new, merged = outcome(tx, note, typed), has_changed(tx, note, typed.version)
    if new.conflicted:
        raise _conflict(note)
    _save(tx, note, new.title, new.content)
    return {"sanitized": list(new.sanitized), "merged": merged}


def restore(tx: Transaction, note_id: str, version: int, seen: int | None = None) -> Saved:
    """Brings back a version's title and text, as a new version."""
    note, old = tx.require(note_id), tx.log.note_at(note_id, version)
    check_editable(tx, note, "body", "replace")
    if seen:
        check_unchanged(tx, note, seen)
    if old is None:
        raise BrainError(
            "not_found", "The note has no such version.", "Choose one from its list of versions."
        )
    _save(tx, note, old.title, old.content)
    return {}


def _save(tx: Transaction, note: Note, title: str, content: str) -> None:
    save_held(tx, note, content, tx.today)
    if title != note.title:
        rename.rename(tx, note.id, title, tx.today)
