"""How a note ends, and how it comes back."""

import re
from dataclasses import replace
from typing import Literal, NotRequired

from typing_extensions import TypedDict

from brain.clock import DAY, add_days, is_day, span_seconds
from brain.document import Format, headings, splice
from brain.errors import BrainError
from brain.hints import joined, needing
from brain.kinds import FORGOTTEN, WHOLLY
from brain.policy.core import layout, markup, namesakes, relations
from brain.policy.core.bodies import Intake, check_version, refuse_record, refuse_unreadable, save_content
from brain.policy.core.values import Day, needed
from brain.policy.projects import task_lists
from brain.store import Note, Transaction, View, Where

_ENDED = re.compile(r">(?:Archived|Closed) \d{4}-\d\d-\d\d")
_LIFECYCLE_HEADINGS = ("Withdrawn", "Recovered", "Reopened")


class Resolved(TypedDict):
    ok: bool
    noteId: str
    status: Literal["resolved", "superseded"]
    archivedInPlace: bool
    followUps: NotRequired[list[str] | None]
    version: int
    sanitized: NotRequired[list[str] | None]


class Reopened(TypedDict):
    ok: bool
    noteId: str
    status: Literal["active", "eternal"]
    version: int
    hint: NotRequired[str | None]


class Withdrawn(Reopened):
    withdrawn: str  # the day


class Recovered(Reopened):
    recovered: str  # the day


class Forgotten(TypedDict):
    ok: bool
    archived: NotRequired[str]  # the note's id, here or in hardDeleted
    hardDeleted: NotRequired[str]
    title: str
    unchanged: NotRequired[bool]
    hint: NotRequired[str | None]


def expiry_day(expires: str, today: str) -> str:
    """The first day on which a note no longer counts, from a date or a span such as 30d."""
    if (span := span_seconds(expires, least_unit=DAY)) is not None:
        return add_days(today, span // DAY)
    if not is_day(expires.strip()):
        raise BrainError(
            "invalid_value", "expires is neither a date nor a span.", "Write YYYY-MM-DD, or days as 30d."
        )
    return expires.strip()


def archived(note: Note, day: str, status: str | None = None) -> Note:
    if status is None and note.label("status") == "dormant":
        status = (
            "active"  # only a thread that aged is both dormant and archived, and adding to that reopens it
        )
    return note.with_labels(**({"status": status} if status else {}), closed=day, archived="")


def supersede(tx: Transaction, old_id: str, new_id: str, day: str) -> None:
    old = tx.require(old_id)
    layout.refuse_structural(tx, old, "superseded")
    refuse_record(old, "superseded")
    relations.link(tx, new_id, "supersedes", old_id)
    if not (old.archived and old.label("status") == "superseded"):
        tx.save(archived(old, day, "superseded"))


def resolve(
    tx: Transaction,
    *,
    note_id: str,
    outcome: str,
    status: Literal["resolved", "superseded"] = "resolved",
    superseded_by: str | None = None,
    date: Day | None = None,
    format: Format | None = None,
    allow_secrets: bool = False,
    expected_version: int | None = None,
) -> Resolved:
    day, intake = date or tx.today, Intake(format, allow_secrets=allow_secrets)
    note = tx.require(note_id)
    layout.refuse_structural(tx, note, "resolved")
    refuse_record(note, "resolved")
    check_version(note, expected_version)
    if not note.is_html:
        raise BrainError(
            "wrong_kind",
            f"{note.title} is not a text note.",
            needing("forget", "Archive it with forget(noteId)."),
        )
    ending = markup.joined(intake.html(needed(outcome, "outcome", "resolve")), markup.remark(f"Closed {day}"))
    save_content(tx, archived(note.with_labels(status=status), day), _with_resolution(note, ending), day)
    if superseded_by:
        relations.link(tx, superseded_by, "supersedes", note_id)
    return {
        "ok": True,
        "noteId": note_id,
        "status": status,
        "archivedInPlace": True,
        "followUps": [f"{superseded_by} supersedes {note_id}"] if superseded_by else None,
        "version": tx.require(note_id).version,
        "sanitized": intake.sanitized or None,
    }


def withdraw(
    tx: Transaction, *, note_id: str, reason: str | None = None, date: Day | None = None
) -> Withdrawn:
    note, day = tx.require(note_id), date or tx.today
    if note.kind != "thread":
        raise BrainError(
            "wrong_kind",
            f"{note.title} is not a thread.",
            needing("recover", "Use recover(noteId) for other notes."),
        )
    return {**_reopen(tx, note, "Withdrawn", reason, day), "withdrawn": day}


def recover(
    tx: Transaction, *, note_id: str, reason: str | None = None, date: Day | None = None
) -> Recovered:
    note, day = tx.require(note_id), date or tx.today
    layout.refuse_structural(tx, note, "archived or recovered")
    return {**_reopen(tx, note, "Recovered", reason, day), "recovered": day}


def forget(tx: Transaction, *, note_id: str, reason: str | None = None, hard: bool = False) -> Forgotten:
    note = tx.require(note_id)
    layout.refuse_structural(tx, note, "forgotten")
    if hard:
        return _delete(tx, note)
    if note.archived:
        return {"ok": True, "archived": note_id, "title": note.title, "unchanged": True}
    why = Intake().text(reason or "").strip()
    note = archived(note, tx.today)
    _save_with(tx, note, markup.remark(f"Archived {tx.today}: {why}") if why else "", tx.today)
    elsewhere = note.kind == "domain" and tx.count(Where(domain=note.label("domain") or ""))
    return {
        "ok": True,
        "archived": note_id,
        "title": note.title,
        "hint": f"Still in use are {elsewhere} notes of this domain that lie outside its folder."
        if elsewhere
        else None,
    }


def _with_resolution(note: Note, ending: str) -> str:
    """Fills the Resolution. Sections that were added below it stay, except the marks of earlier reopenings."""
    html = note.content
    closing = markup.resolution(html)
    if closing is None:
        return markup.appended(html, f"<h2>{markup.RESOLUTION}</h2>\n{ending}")
    later = (each for each in headings(html) if each.start >= closing.end and each.level <= 2)
    end = next((each.start for each in later if not each.text.startswith(_LIFECYCLE_HEADINGS)), len(html))
    return splice(html, closing.body_start, end, ending)


def _reopen(tx: Transaction, note: Note, word: str, reason: str | None, day: str) -> Reopened:
    status, holder = note.label("status"), archived_holder(tx, note)
    held = holder and needing(
        "recover", f'{holder.title} holds it and is archived: recover(noteId="{holder.id}") brings both back.'
    )
    expired = (note.label("expires") or "9999") <= tx.today
    if not note.archived and not expired and status in (None, "active", "eternal"):
        raise BrainError(
            "not_archived",
            f"{note.title} is not archived{' by itself' if held else ''}. Nothing was changed.",
            held or "There is nothing to bring back.",
        )
    if status == "superseded":
        for edge in tx.edges(target=note.id, name="supersedes"):
            relations.unlink(tx, *edge)
    why, was_in_use = Intake().html(reason or ""), namesakes.is_in_use(tx, note.id)
    if why and note.kind == "thread":
        mark = f"<h2>{word} — {day}</h2>"
    else:  # A body that tells of the note's end needs the correction. No other does.
        mark = markup.remark(f"{word} {day}") if why or _ENDED.search(note.content) else ""
    reopened: Literal["active", "eternal"] = "eternal" if status == "eternal" else "active"
    note = note.with_labels(archived=None, closed=None, status=reopened, updated=max(day, tx.today))
    note = replace(note, labels=tuple(each for each in note.labels if each[:2] != (FORGOTTEN, WHOLLY)))
    _save_with(tx, note.with_labels(expires=None) if expired else note, markup.joined(mark, why), day)
    merged = task_lists.absorb_other_lists(tx, note.id)
    if not was_in_use:
        namesakes.refuse_twin(tx, note.id)
    return {
        "ok": True,
        "noteId": note.id,
        "status": reopened,
        "version": tx.require(note.id).version,
        "hint": held or ("The tasks that were added meanwhile have joined this list." if merged else None),
    }


def archived_holder(view: View, note: Note) -> Note | None:
    """The archived folder or thread that keeps a note out of use."""
    if not note.parents or not all((entry := view.entry(each)) and entry.archived for each in note.parents):
        return None
    above = (view.require(each.id) for each in layout.folders_above(view, note))
    return next((each for each in above if each.archived and not layout.place_of(view, each.id)), None)


def _save_with(tx: Transaction, note: Note, ending: str, day: str) -> None:
    if note.is_record:
        tx.save(note)
        if ending:
            tx.append_block(note.id, ending)
    elif ending and note.is_html and not note.protected:
        save_content(tx, note, markup.appended(note.content, ending), day)
    else:
        tx.save(note)


def _delete(tx: Transaction, note: Note) -> Forgotten:
    refuse_record(note, "deleted")
    refuse_unreadable(note)
    backlinks = [edge for edge in tx.edges(target=note.id) if edge.source != note.id]
    # Notes that the caller cannot see would be left dangling too. They block it, but are not named.
    children = tx.system.count(Where(archived=None, parent=note.id))
    obstacles = {
        "other notes relate to it": any(edge.source != note.id for edge in tx.system.edges(target=note.id)),
        "it holds other notes": children,
        "it is filed in several places": len(note.parents) > 1,
    }
    if why := [obstacle for obstacle, present in obstacles.items() if present]:
        raise BrainError(
            "blocked",
            f"{note.title} was not deleted: {' and '.join(why)}.",
            joined(
                "Archive it instead, by leaving out hard.",
                needing("connect", "Relations go with connect(remove=true)."),
            ),
            blocked=True,
            why="; ".join(why),
            backlinks=[{"noteId": edge.source, "relationName": edge.name} for edge in backlinks[:20]] or None,
        )
    tx.delete(note.id)
    hint = f"Its text stays in the history. Only the owner can erase that, at /brain/notes/{note.id}/erase."
    return {"ok": True, "hardDeleted": note.id, "title": note.title, "hint": hint}
