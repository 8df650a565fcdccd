"""Taking changes back. An undo is a new change, so it can be undone too."""

from dataclasses import dataclass, field
from itertools import groupby

from brain.document import escape
from brain.errors import BrainError
from brain.policy import layout, paging, records
from brain.policy.lifecycle import archived
from brain.policy.moments import moment
from brain.policy.reading import body_of
from brain.policy.reversal import Conflict, reversed_note
from brain.policy.values import Positive, Receipt
from brain.store import During, Note, Revision, Transaction, Where

_LISTED = 50


@dataclass
class _Plan:
    """All that taking back one change does. It is carried out whole or not at all."""

    saves: list[Note] = field(default_factory=list)
    deletions: list[Note] = field(default_factory=list)
    retractions: list[Revision] = field(default_factory=list)


def undo(
    tx: Transaction,
    *,
    change_id: Positive | None = None,
    client: str | None = None,
    since: str | None = None,
    dry_run: bool = False,
) -> Receipt:
    if bool(change_id) == bool(client or since) or bool(client) != bool(since):
        raise BrainError(
            "conflicting_params" if change_id else "missing_param",
            "Give either changeId, or client with since.",
            "Both are in the rows of history().",
        )
    if dry_run:
        tx.discard()
    during = During(change_id=change_id, client=client, since=moment(tx, since, "since") if since else None)
    revisions = tx.log.revisions(during)
    if not revisions:
        raise BrainError("not_found", "No change matches.", "List the changes with history().")
    notes: dict[str, Receipt] = {}
    undone, conflicts = 0, []
    for number, group in groupby(revisions, lambda revision: revision.change_id):
        plan = _Plan()
        if conflict := _prepare(tx, list(group), plan):
            conflicts.append({"changeId": number, **conflict})
        elif effects := _carry_out(tx, plan):
            undone += 1
            notes |= effects
    if change_id and conflicts:
        raise BrainError(
            "undo_conflict",
            f"{conflicts[0]['title']}: {conflicts[0]['why']}. Nothing was changed.",
            "Undo the later change first, or read the earlier text with history(noteId, version).",
            conflicts=conflicts,
        )
    listed = paging.fitting(list(notes.values())[:_LISTED])
    return {
        "undone": undone,
        "notes": listed,
        "moreNotes": len(notes) - len(listed) or None,
        "conflicts": conflicts[:_LISTED] or None,
        "moreConflicts": max(len(conflicts) - _LISTED, 0) or None,
        "dryRun": dry_run or None,
    }


def _prepare(tx: Transaction, revisions: list[Revision], plan: _Plan) -> Receipt | None:
    """Fills the plan, or says what stands in its way."""
    revision = revisions[0]
    try:
        if tx.system.log.count(During(change_id=revision.change_id)) != len(revisions):
            raise Conflict("this connection cannot undo all of that change")
        for revision in revisions:
            _plan_note(tx, revision, plan)
        _spare_what_is_in_use(tx, plan)
    except Conflict as conflict:
        return {"noteId": revision.note_id, "title": revision.title, "why": str(conflict)}
    return None


def _plan_note(tx: Transaction, revision: Revision, plan: _Plan) -> None:
    if revision.note_id in (tx.state("erased") or ()):
        raise Conflict("it was erased for good")
    current = tx.get(revision.note_id)
    after = tx.log.note_at(revision.note_id, revision.version)
    before = tx.log.note_at(revision.note_id, revision.version - 1)
    if after is None or (before is None and revision.action == "updated"):
        raise Conflict("its earlier state is not available")
    if revision.action == "deleted":
        plan.saves += [] if current else [after]
    elif current is None:
        if revision.action == "updated":
            raise Conflict("it has been deleted since")
    elif current.is_record:
        plan.retractions += [revision] if revision.edited else []
        plan.saves += (
            [reversed_note(before, after, current)] if before and revision.action == "updated" else []
        )
    elif before and revision.action == "updated":
        plan.saves.append(reversed_note(before, after, current))
    elif not layout.place_of(tx, current.id):
        if (current.title, current.attachments) != (after.title, after.attachments) or body_of(
            current
        ) != body_of(after):
            raise Conflict("it has been edited since it was created")
        plan.deletions.append(current)


def _spare_what_is_in_use(tx: Transaction, plan: _Plan) -> None:
    doomed = {note.id for note in plan.deletions}
    restored = {note.id: note for note in plan.saves}
    for note in restored.values():
        if (
            note.parents
            and not any(tx.entry(each) or each in restored for each in note.parents)
            and not tx.entry(note.id)
        ):
            raise Conflict("the folder that held it is gone")
    for note in list(plan.deletions):
        children = tx.system.find(Where(archived=None, parent=note.id))
        if all(child.id in doomed for child in children):
            continue
        if note.kind == "domain":  # It came with this change's note, and now serves others.
            plan.deletions = [
                n for n in plan.deletions if n != note and not (n.kind == "sources" and note.id in n.parents)
            ]
        elif all(child.is_record for child in children):  # Records stay, so their thread is only archived.
            plan.deletions.remove(note)
            plan.saves.append(note if note.archived else archived(note, tx.today))
        else:
            raise Conflict("it now holds other notes")


def _carry_out(tx: Transaction, plan: _Plan) -> dict[str, Receipt]:
    effects: dict[str, Receipt] = {}

    def report(note: Note | Revision, note_id: str, action: str) -> None:
        effects[note_id] = {"noteId": note_id, "title": note.title, "action": action}

    for note in reversed(plan.saves):
        present = tx.get(note.id)
        if note != present:
            tx.save(note)
            report(note, note.id, "reverted" if present else "restored")
    for revision in plan.retractions:
        if _retract(tx, revision):
            report(revision, revision.note_id, "retracted")
    for note in plan.deletions:
        tx.delete(note.id)
        report(note, note.id, "deleted")
    return effects


def _retract(tx: Transaction, revision: Revision) -> bool:
    what = f"what {revision.client} added at {tx.clock.stamp(revision.at)} (change {revision.change_id})"
    html = f"<p><strong>Retracted:</strong> {escape(what)} no longer stands.</p>"
    identity = records.default_identity(tx.caller, "undo")
    return records.append_timed(tx, tx.require(revision.note_id), identity, html, tx.today) is not None
