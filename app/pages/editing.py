"""Creating, editing, archiving and erasing notes."""

from typing import Any

from starlette.responses import Response

from app.pages.visit import Page, Visit
from app.statuses import status_of
from brain.caller import OWNER
from brain.document import diff_lines
from brain.errors import BrainError
from brain.policy import editor, reading
from brain.policy.erase import held_by
from brain.policy.revise import check_editable
from brain.store import During, View, Where
from brain.store.view import not_found

_IDENTITY = "Owner · pages · interactive"
_KINDS = {
    "user": "A fact about me or my life",
    "information": "Knowledge in a domain",
    "thread": "A thread of ongoing work",
    "thought": "A thought for the inbox",
}


def _new(visit: Visit, error: BrainError | None = None) -> Response:
    def gather(view: View) -> dict[str, Any]:
        return {"domains": [each.title for each in view.find(Where(kinds=["domain"]), "title", limit=500)]}

    return visit.show(
        "new", gather, status_of(error) if error else 200, kinds=_KINDS, typed=visit.fields, error=error
    )


def _create(visit: Visit) -> Response:
    kind = visit.text("kind")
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
    return visit.done(
        receipt, "saved" if receipt["action"] == "created" else "added", "notes", receipt["noteId"]
    )


def _edit(visit: Visit, error: BrainError | None = None) -> Response:
    note_id = visit.path["note"]

    def gather(view: View) -> dict[str, Any]:
        typed = {"title": visit.text("title"), "text": visit.text("body"), "version": visit.number("version")}
        note = view.get(note_id)
        if error is None:
            note = view.require(note_id)
            check_editable(view, note, "body", "replace")
            return {
                "title": note.title,
                "text": reading.body_of(note),
                "version": note.version,
                "theirs": None,
            }
        if note is None or error.code != "version_conflict":
            return typed | {"theirs": None}
        opened = view.log.note_at(note_id, visit.number("version"))
        was, now = (f"# {n.title}\n{reading.body_of(n)}".splitlines() if n else [] for n in (opened, note))
        by = view.log.revisions(During(note_id=note_id), limit=1)[0].client
        theirs = {"by": by, "diff": diff_lines(was, now), "text": reading.body_of(note)}
        return typed | {"version": note.version, "theirs": theirs}

    return visit.show("edit", gather, status_of(error) if error else 200, note_id=note_id, error=error)


def _save(visit: Visit) -> Response:
    note_id, allowed = visit.path["note"], "allow_secrets" in visit.fields
    typed = visit.text("title"), visit.text("body"), visit.number("version")
    try:
        receipt = visit.write("edit", lambda tx: editor.edit(tx, note_id, *typed, allow_secrets=allowed))
    except BrainError as error:
        return _edit(visit, error)
    return visit.done(receipt, "saved", "notes", note_id)


def _add(visit: Visit) -> Response:
    note_id = visit.path["note"]
    try:
        receipt = visit.call("revise", noteId=note_id, body=visit.text("body"), identity=_IDENTITY)
    except BrainError as error:
        return visit.page("problem", status_of(error), error=error, typed=visit.text("body"))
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
    receipt = visit.call(
        "label", noteId=visit.path["note"], name="private", remove="private" not in visit.fields
    )
    return visit.done(receipt, "saved", "notes", visit.path["note"])


def _confirm_erasure(visit: Visit) -> Response:
    note_id = visit.path["note"]

    def gather(view: View) -> dict[str, Any]:
        last = view.log.revisions(During(note_id=note_id), limit=1)
        if not last:
            raise not_found(note_id)
        return {"title": last[0].title, "inside": len(held_by(view, note_id)) - 1}

    return visit.show("erase", gather, note_id=note_id, status_of_home=visit.home.status(OWNER))


def _erase(visit: Visit) -> Response:
    if "sure" not in visit.fields:
        raise BrainError("missing_param", "Nothing was erased.", "Tick the box that says you are sure.")
    visit.home.erase(visit.path["note"])
    return visit.done({}, "erased")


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
