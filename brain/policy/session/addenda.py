"""`addendum`: the closing step that asks a conversation to fold its addenda into their notes' sections."""

from typing import NotRequired

from typing_extensions import TypedDict

from brain.document import headings
from brain.hints import REWRITING, joined, needing
from brain.policy.core import markup, paging
from brain.policy.core.values import Count
from brain.policy.read import reader
from brain.policy.session import close_steps
from brain.policy.upkeep.traits import UNMERGED
from brain.store import During, Note, Transaction, Where

_PAGE, _MOST_SECTIONS = 30, 8
_FOLD = 'Fold each into one of its sections with revise(noteId, section, body), then remove it with mode="remove".'
_REWRITE = 'A note without sections is rewritten whole, with revise(noteId, body, mode="replace").'


class Unmerged(TypedDict):
    id: str
    title: str
    kind: NotRequired[str | None]
    snippet: str
    sections: NotRequired[list[str] | None]


class Addenda(paging.More):
    found: int
    notes: list[Unmerged]
    hint: NotRequired[str | None]


def addendum(
    tx: Transaction, *, all: bool = False, offset: Count = 0, conversation: str | None = None
) -> Addenda:
    close_steps.mark(tx, "addendum", conversation)
    found = dict.fromkeys(tx.ids(Where(trait=UNMERGED)), 0) if all else to_merge(tx, conversation)
    page = list(found)[offset : offset + _PAGE]
    rows = paging.fitting([_row(tx.require(note_id), found[note_id]) for note_id in page])
    advice = dict.fromkeys(_FOLD if row["sections"] else _REWRITE for row in rows)
    return {
        "found": len(found),
        "notes": rows,
        **paging.more(len(found), offset, len(rows)),
        "hint": joined(*(needing(f"revise {REWRITING}", each) for each in advice)) or None,
    }


def to_merge(tx: Transaction, conversation: str | None) -> dict[str, int]:
    """The notes with sections that it gave an addendum and may rewrite, and which of their addenda is its first."""
    if tx.caller.grant.access != "full":
        return {}
    since = close_steps.began_after(tx, conversation)
    edits = tx.log.revisions(During(client_id=tx.caller.id, after_change=since, edited=True))
    first_version = {each.note_id: each.version for each in edits}
    found = {}
    for entry in tx.find(Where(trait=UNMERGED, ids=first_version)):
        html, before = tx.require(entry.id).content, tx.log.note_at(entry.id, first_version[entry.id] - 1)
        had = set(_addenda(before.content if before else ""))
        new = [at for at, each in enumerate(_addenda(html)) if each not in had]
        if new and _sections(html):
            found[entry.id] = new[0]
    return found


def _row(note: Note, nth: int) -> Unmerged:
    return {
        "id": note.id,
        "title": note.title,
        "kind": note.kind,
        "snippet": reader.preview(note.content[markup.addenda(note.content)[nth].body_start :]),
        "sections": _sections(note.content)[:_MOST_SECTIONS] or None,
    }


def _addenda(html: str) -> list[str]:
    return [html[each.start : each.end].strip() for each in markup.addenda(html)]


def _sections(html: str) -> list[str]:
    """Less the addenda, and the headings inside them."""
    found, added_until = [], 0
    for each in headings(html):
        if markup.marker_of(each.text):
            added_until = each.end
        elif each.start >= added_until:
            found.append(each.text[:80])
    return found
