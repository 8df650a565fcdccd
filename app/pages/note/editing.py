"""Editing, archiving and erasing notes.

A save merges with what others have changed, by paragraph, list item and table row. Plain text is not merged by
line.
"""

from dataclasses import asdict
from typing import Any

from starlette.responses import Response

from app.pages import conversations, rendering
from app.pages.note.creating import for_back
from app.pages.note.pasting import with_note_links
from app.pages.note.versions import changes_since, editors_since
from app.pages.rights import needs
from app.pages.visit import Page, Visit, redirect
from app.statuses import status_of
from brain.document import diff_lines
from brain.errors import BrainError, Unavailable
from brain.policy.core.bodies import Intake
from brain.policy.history.erase import held_by
from brain.policy.read import reader
from brain.policy.revise import check_editable
from brain.policy.write import owner_edits
from brain.policy.write.owner_edits import Edit
from brain.store import During, Note, View, Where
from brain.store.keys import id_from
from brain.store.view import not_found


@needs("full")
def _edit(visit: Visit) -> Response:
    note_id, is_saved = visit.path["note"], visit.back_from == "saved"

    def gather(view: View) -> dict[str, Any]:
        version = visit.number("version")
        opened = (view.log.note_at(note_id, version) if version else None) or view.require(note_id)
        if note := view.get(note_id):
            check_editable(view, note, "body", "replace")
            # To go on from one's own Save is no conflict. After a merge, the typed text lacks a part.
            if is_saved:
                later = view.log.revisions(During(note_id=note_id), limit=note.version - opened.version)
                opened = note if all(each.client_id == visit.caller.id for each in later) else opened
        return {
            "title": opened.title,
            "text": reader.body_of(opened),
            "version": opened.version,
            "theirs": note and changes_since(view, note, opened.version),
        }

    found = visit.home.read(visit.caller, gather, tool="page")
    # Back loads a page again and puts the typed text into it, so its address must say which version that came from.
    if visit.is_browser and not is_saved and found["version"] != visit.number("version"):
        return redirect(visit.link("notes", note_id, "edit", version=found["version"]))
    return visit.page("edit", **found, note_id=note_id)


def _again(visit: Visit, typed: Edit, error: BrainError | None = None) -> Response:
    """The editor with what was typed: after a refusal, or else with a preview."""
    note_id = visit.path["note"]

    def gather(view: View) -> dict[str, Any]:
        if error is None:
            note = view.require(note_id)
            Intake(allow_secrets=True).text(typed.text)
            new = owner_edits.outcome(view, note, typed)
            return {"preview": rendering.body(visit, view, note.with_content(new.content))}
        if error.code == "version_conflict" and (current := view.get(note_id)):
            return _conflict(view, current, typed)
        return {}

    shown = asdict(typed) | visit.home.read(visit.caller, gather, tool="page")
    page = visit.page(
        "edit", status_of(error) if error else 200, **shown, note_id=note_id, error=error, theirs=None
    )
    return for_back(page) if "preview" in shown or "conflict" in shown else page


def _conflict(view: View, note: Note, typed: Edit) -> dict[str, Any]:
    """Two edits of the note as it is now. Both hold all that could be merged, so they differ only in the rest."""
    ours, theirs = (
        Edit(each.title, reader.body_of(note.with_content(each.content)), note.version)
        for each in (owner_edits.outcome(view, note, typed), owner_edits.outcome(view, note, typed, "theirs"))
    )
    lines = ([f"Title: {each.title}", *filter(None, each.text.splitlines())] for each in (theirs, ours))
    by = editors_since(view, note, typed.version)
    return asdict(ours) | {
        "conflict": {"by": by, "diff": diff_lines(next(lines), next(lines), 0), "theirs": theirs}
    }


def _save(visit: Visit) -> Response:
    note_id, version, allowed = visit.path["note"], visit.number("version"), "allow_secrets" in visit.fields
    opened = visit.home.read(visit.caller, lambda view: view.log.note_at(note_id, version))
    text = with_note_links(visit, visit.text("body"), opened)
    typed = Edit(visit.text("title"), text, version)
    if "preview" in visit.fields:
        return _again(visit, typed)
    try:
        receipt = visit.write("edit", lambda tx: owner_edits.edit(tx, note_id, typed, allow_secrets=allowed))
    except Unavailable:
        raise  # the form is not at fault, and may even have been saved
    except BrainError as error:
        return _again(visit, typed, error)
    return visit.done(receipt, "merged" if receipt.get("merged") else "saved", "notes", note_id)


@needs("write")
def _add(visit: Visit) -> Response:
    note_id = visit.path["note"]
    receipt = visit.call(
        "revise", noteId=note_id, body=with_note_links(visit, visit.text("body")), identity=visit.identity
    )
    return visit.done(receipt, "saved", "notes", note_id)


def _archive(visit: Visit) -> Response:
    return visit.done(
        visit.call("forget", noteId=visit.path["note"]), "archived", "notes", visit.path["note"]
    )


def _recover(visit: Visit) -> Response:
    return visit.done(
        visit.call("recover", noteId=visit.path["note"]), "recovered", "notes", visit.path["note"]
    )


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
        status_of_home=visit.home.status(visit.caller),
    )


def _erase(visit: Visit) -> Response:
    if "sure" not in visit.fields:
        raise BrainError("missing_param", "Nothing was erased.", "Tick the box that says you are sure.")
    note_id, seen = visit.path["note"], visit.text("seen")
    now = visit.home.read(visit.caller, lambda view: _doomed(view, note_id), tool="page")
    if seen and seen != now["seen"] and not now["erased"]:  # a reload sends the form again
        detail = "Nothing was erased: it, or what it holds, was changed after you opened this page."
        return _confirm_erasure(visit, BrainError("version_conflict", detail, "Look at it again first."))
    visit.home.erase(note_id, visit.caller)
    return visit.done({}, "erased")


DONE = {
    "merged": "Saved, together with what was changed while you were editing.",
    "archived": "Archived. It no longer turns up in searches.",
    "recovered": "Recovered.",
    "erased": "Erased for good.",
}
PAGES: tuple[Page, ...] = (
    ("GET", "/notes/{note}/edit", _edit),
    ("POST", "/notes/{note}/edit", _save),
    ("POST", "/notes/{note}/add", _add),
    ("POST", "/notes/{note}/archive", _archive),
    ("POST", "/notes/{note}/recover", _recover),
    ("GET", "/notes/{note}/erase", needs("full")(_confirm_erasure)),
    ("POST", "/notes/{note}/erase", _erase),
)
