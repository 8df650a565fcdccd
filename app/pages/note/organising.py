"""A note's domain, tags, expiry and privacy."""

from typing import Any

from starlette.responses import Response

from app.forms.wording import Refusal
from app.pages.rights import needs
from app.pages.visit import Page, Visit
from brain.policy.core import domains, layout
from brain.policy.core.bodies import Intake
from brain.policy.write import labels
from brain.store import Entry, Note, Transaction, View, Where
from brain.store.keys import slug

_MOVABLE = ("information", "user", "thread", "thought")
_MOST_TAGS = 50  # at a time


def domains_in_use(view: View) -> list[Entry]:
    return view.find(Where(kinds=["domain"]), "title")


def context(view: View, note: Note) -> dict[str, Any]:
    [entry] = view.find(Where(archived=None, ids=[note.id]))
    books = view.find(Where(archived=None, kinds=["domain"], domain=entry.domain)) if entry.domain else []
    return {
        "domain": next(iter(books), None),
        "domains": domains_in_use(view) if note.kind in _MOVABLE else None,
        "private_holder": _private_holder(view, note),
        "today": view.today,
    }


def chosen_domain(visit: Visit) -> str:
    """The name that was typed, or else the present name of the one that was picked."""
    typed, picked = visit.text("domain").strip(), visit.text("domain_id")
    if typed or not picked:
        return typed
    found = visit.home.read(visit.caller, lambda view: view.find(Where(kinds=["domain"], ids=[picked])))
    if not found:
        raise Refusal("That domain was archived or removed after you opened this page.", "Choose another.")
    return found[0].title


def _private_holder(view: View, note: Note) -> Entry | None:
    """The outermost private folder or thread above it."""
    above = [*layout.folders_above(view, note), *filter(None, map(view.entry, note.parents))]
    return next((each for each in above if each.private), None)


def _entry(visit: Visit) -> Entry:
    note_id = visit.path["note"]
    return visit.home.read(
        visit.caller, lambda view: view.find(Where(archived=None, ids=[view.require(note_id).id]))[0]
    )


def _label(visit: Visit, name: str, value: str) -> Any:
    """An empty value removes it."""
    return visit.call("label", noteId=visit.path["note"], name=name, value=value, remove=not value)


def _done(visit: Visit, receipt: Any, message: str) -> Response:
    return visit.done(receipt, message, "notes", visit.path["note"], anchor="about")


def _move(visit: Visit) -> Response:
    """An `information` note moves to the domain's folder. Other kinds stay in theirs, and only change label."""
    name, before = chosen_domain(visit), _entry(visit)
    if not name and before.kind == "information":
        raise Refusal("Knowledge belongs in a domain.", "Choose one, or name a new one.")

    def move(tx: Transaction) -> labels.Labelled:
        if name:  # so that a new one is offered from now on, whatever the note's kind
            domains.ensure_domain(tx, Intake().text(name), tx.today)
        return labels.label(tx, note_id=before.id, name="domain", value=name, remove=not name)

    receipt, after = visit.write("label", move), _entry(visit)
    if after.domain == before.domain:
        return _done(visit, receipt, "unmoved")
    return _done(visit, receipt, "moved_private" if after.private else "moved")


@needs("write")
def _tag(visit: Visit) -> Response:
    names = [name for each in visit.text("names").split(",") if (name := each.strip().lstrip("#"))]
    if not 0 < len(names) <= _MOST_TAGS:
        raise Refusal(f"Type from 1 to {_MOST_TAGS} tags.", "Put commas between them.")
    if not all(map(slug, names)):  # it would be stored, and shown, as a digest
        raise Refusal("A tag needs a letter or a digit.")
    visit.write("label", lambda tx: labels.add_topics(tx, visit.path["note"], names))
    return _done(visit, {}, "tagged")


def _untag(visit: Visit) -> Response:
    if not (tag := visit.text("tag").strip()):
        raise Refusal("No tag was chosen.")
    receipt = visit.call("label", noteId=visit.path["note"], name="topic", value=tag, remove=True)
    return _done(visit, receipt, "untagged")


def _expire(visit: Visit) -> Response:
    day = visit.text("expires").strip()
    return _done(visit, _label(visit, "expires", day), "expiring" if day else "unexpiring")


def _privacy(visit: Visit) -> Response:
    note_id, hide = visit.path["note"], "private" in visit.fields
    if not hide:
        visit.check_seen(note_id)
        if holder := visit.home.read(visit.caller, lambda view: _private_holder(view, view.require(note_id))):
            raise Refusal(f"It stays private, because {holder.title}, which holds it, is private.")
    receipt = _label(visit, "private", "yes" if hide else "")
    shown = "domain_not_private" if _entry(visit).kind == "domain" else "not_private"
    return _done(visit, receipt, "made_private" if hide else shown)


DONE = {
    "moved": "Moved.",
    "moved_private": "Moved. It is private.",
    "unmoved": "It was there already.",
    "tagged": "Tagged.",
    "untagged": "The tag is removed.",
    "expiring": "The expiry is set.",
    "unexpiring": "Its expiry is cleared.",
    "made_private": "It is private now.",
    "not_private": "It is no longer private.",
    "domain_not_private": "It is no longer private. Notes with a private mark of their own keep it.",
}
PAGES: tuple[Page, ...] = (
    ("POST", "/notes/{note}/move", _move),
    ("POST", "/notes/{note}/tag", _tag),
    ("POST", "/notes/{note}/untag", _untag),
    ("POST", "/notes/{note}/expiry", _expire),
    ("POST", "/notes/{note}/privacy", _privacy),
)
