"""Creating, editing, archiving and erasing notes."""

from typing import Any

from starlette.responses import Response

from app.links import link
from app.pages import conversations
from app.pages.versions import changes_since
from app.pages.visit import Page, Visit, redirect
from app.statuses import status_of
from brain.caller import OWNER
from brain.errors import BrainError
from brain.policy.history.erase import held_by
from brain.policy.read import reader
from brain.policy.revise import check_editable
from brain.policy.write import owner_edits
from brain.store import During, View, Where
from brain.store.keys import id_from
from brain.store.view import not_found

_IDENTITY = "Owner · pages · interactive"
_KINDS = {
    "": "A note, in its domain if it has one",
    "user": "A fact about me or my life",
    "information": "Knowledge in a domain",
    "thread": "A thread of ongoing work",
    "thought": "A thought for the inbox",
}


def _new(visit: Visit, error: BrainError | None = None) -> Response:
    def gather(view: View) -> dict[str, Any]:
        return {"domains": view.find(Where(kinds=["domain"]), "title", limit=500)}

    return visit.show(
        "new", gather, status_of(error) if error else 200, kinds=_KINDS, typed=visit.fields, error=error
    )


def _create(visit: Visit) -> Response:
    kind = visit.text("kind") or ("information" if visit.text("domain").strip() else "user")
    try:
        receipt = visit.call(
            "remember",
            kind=kind,
            title=visit.text("title"),
            domain=visit.text("domain"),
            identity=_IDENTITY,
            private="private" in visit.fields,
            allowSecrets="allow_secrets" in visit.fields,
            **{"goal" if kind == "thread" else "body": visit.text("body")},
        )
    except BrainError as error:
        return _new(visit, error)
    note_id = receipt["noteId"]
    saved = "private" if _is_private(visit, note_id) else "saved"
    message = {"created": saved, "already_written": "had"}.get(receipt["action"], "added")
    return visit.done(receipt, message, "notes", note_id)


def _edit(visit: Visit) -> Response:
    note_id = visit.path["note"]

    def gather(view: View) -> dict[str, Any]:
        version = visit.number("version")
        opened = (view.log.note_at(note_id, version) if version else None) or view.require(note_id)
        if note := view.get(note_id):
            check_editable(view, note, "body", "replace")
            if visit.is_back:  # To go on from one's own Save is no conflict.
                later = view.log.revisions(During(note_id=note_id), limit=note.version - opened.version)
                opened = note if all(each.client_id == OWNER.id for each in later) else opened
        return {
            "title": opened.title,
            "text": reader.body_of(opened),
            "version": opened.version,
            "theirs": note and changes_since(view, note, opened.version),
        }

    found = visit.home.read(OWNER, gather, tool="page")
    # Back loads a page again and puts the typed text into it, so its address must say which version that came from.
    if visit.is_browser and not visit.is_back and found["version"] != visit.number("version"):
        return redirect(link("notes", note_id, "edit", version=found["version"]))
    return visit.page("edit", **found, note_id=note_id)


def _not_saved(visit: Visit, error: BrainError) -> Response:
    note_id, version = visit.path["note"], visit.number("version")

    def gather(view: View) -> dict[str, Any]:
        if error.code == "version_conflict" and (note := view.get(note_id)):
            return {"version": note.version, "theirs": changes_since(view, note, version)}
        return {"version": version, "theirs": None}

    typed: dict[str, Any] = {"title": visit.text("title"), "text": visit.text("body")}
    return visit.show("edit", gather, status_of(error), note_id=note_id, error=error, **typed)


def _save(visit: Visit) -> Response:
    note_id, allowed = visit.path["note"], "allow_secrets" in visit.fields
    typed = visit.text("title"), visit.text("body"), visit.number("version")
    try:
        receipt = visit.write("edit", lambda tx: owner_edits.edit(tx, note_id, *typed, allow_secrets=allowed))
    except BrainError as error:
        return _not_saved(visit, error)
    return visit.done(receipt, "saved", "notes", note_id)


def _add(visit: Visit) -> Response:
    note_id = visit.path["note"]
    receipt = visit.call("revise", noteId=note_id, body=visit.text("body"), identity=_IDENTITY)
    return visit.done(receipt, "saved", "notes", note_id)


def _archive(visit: Visit) -> Response:
    return visit.done(
        visit.call("forget", noteId=visit.path["note"]), "archived", "notes", visit.path["note"]
    )


def _recover(visit: Visit) -> Response:
    return visit.done(
        visit.call("recover", noteId=visit.path["note"]), "recovered", "notes", visit.path["note"]
    )


def _privacy(visit: Visit) -> Response:
    note_id, remove = visit.path["note"], "private" not in visit.fields
    visit.check_seen(note_id)
    receipt = visit.call("label", noteId=note_id, name="private", remove=remove)
    return visit.done(
        receipt, "inherited" if remove and _is_private(visit, note_id) else "saved", "notes", note_id
    )


def _is_private(visit: Visit, note_id: str) -> bool:
    entry = visit.home.read(OWNER, lambda view: view.entry(note_id))
    return entry is not None and entry.private


def _doomed(view: View, note_id: str) -> dict[str, Any]:
    """How many notes would be erased with it, and a digest that changes with any of them."""
    held = held_by(view, note_id)
    versions = sorted(f"{each.id} {each.version}" for each in view.find(Where(archived=None, ids=held)))
    erased = not versions and note_id in (view.state("erased") or ())
    return {"inside": len(held) - 1, "seen": id_from(*versions), "erased": erased}


def _confirm_erasure(visit: Visit, error: BrainError | None = None) -> Response:
    note_id = visit.path["note"]

    def gather(view: View) -> dict[str, Any]:
        last = view.log.revisions(During(note_id=note_id), limit=1)
        if not last:
            raise not_found(note_id)
        note = view.get(note_id) or view.log.note_at(note_id, last[0].version)
        return {
            "title": last[0].title,
            "conversations": conversations.count_in(view, note),
            "slug": note and note.label("domain"),
            **_doomed(view, note_id),
        }

    return visit.show(
        "erase",
        gather,
        status_of(error) if error else 200,
        error=error,
        note_id=note_id,
        status_of_home=visit.home.status(OWNER),
    )


def _erase(visit: Visit) -> Response:
    if "sure" not in visit.fields:
        raise BrainError("missing_param", "Nothing was erased.", "Tick the box that says you are sure.")
    note_id, seen = visit.path["note"], visit.text("seen")
    now = visit.home.read(OWNER, lambda view: _doomed(view, note_id), tool="page")
    if seen and seen != now["seen"] and not now["erased"]:  # a reload sends the form again
        detail = "Nothing was erased: it, or what it holds, was changed after you opened this page."
        return _confirm_erasure(visit, BrainError("version_conflict", detail, "Look at it again first."))
    visit.home.erase(note_id)
    return visit.done({}, "erased")


DONE = {
    "added": "A note had this title already, so your text was added to it.",
    "had": "A note had this title and this text already.",
    "private": "Saved as a private note.",
    "inherited": "It is still private, because what holds it is private.",
    "archived": "Archived. It no longer turns up in searches.",
    "recovered": "Recovered.",
    "erased": "Erased for good.",
}
PAGES: tuple[Page, ...] = (
    ("GET", "/new", _new),
    ("POST", "/new", _create),
    ("GET", "/notes/{note}/edit", _edit),
    ("POST", "/notes/{note}/edit", _save),
    ("POST", "/notes/{note}/add", _add),
    ("POST", "/notes/{note}/archive", _archive),
    ("POST", "/notes/{note}/recover", _recover),
    ("POST", "/notes/{note}/privacy", _privacy),
    ("GET", "/notes/{note}/erase", _confirm_erasure),
    ("POST", "/notes/{note}/erase", _erase),
)
