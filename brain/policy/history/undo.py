"""`undo`: which changes are taken back. An undo is a new change, so it can be undone too."""

from dataclasses import replace
from itertools import groupby
from typing import Literal, NotRequired

from typing_extensions import TypedDict

from brain.clock import milliseconds
from brain.errors import BrainError, Unavailable
from brain.hints import joined, needing
from brain.policy.core import paging
from brain.policy.core.moments import moment
from brain.policy.core.values import Positive
from brain.policy.history.rollback import roll_back
from brain.store import During, Note, Revision, Transaction

Action = Literal["retracted", "reverted", "restored", "deleted"]

_LISTED = 50
_PREVIEW_HOLDS = 3_600_000  # milliseconds, for a `since` that moves with the clock

Changes = dict[int, list[Revision]]  # by id; the changes and their revisions run from the newest


class Effect(TypedDict):
    noteId: str
    title: str
    action: Action
    noLongerPrivate: NotRequired[bool | None]


class ConflictRow(TypedDict):
    changeId: int
    noteId: str
    title: str
    why: str


class Undone(TypedDict):
    undone: int
    notes: list[Effect]
    moreNotes: NotRequired[int | None]
    messagesRemoved: NotRequired[int | None]  # of imported conversations
    messagesRestored: NotRequired[int | None]
    alreadyUndone: NotRequired[int | None]
    conflicts: NotRequired[list[ConflictRow] | None]
    moreConflicts: NotRequired[int | None]
    through: NotRequired[int | None]
    laterChanges: NotRequired[int | None]
    dryRun: NotRequired[bool | None]
    hint: NotRequired[str | None]


def undo(
    tx: Transaction,
    *,
    change_id: Positive | None = None,
    client: str | None = None,
    since: str | None = None,
    through: Positive | None = None,
    dry_run: bool = False,
) -> Undone:
    if change_id and tx.caller.space:
        _refuse_anothers(tx, change_id, client)
        client = None
    whole = undo_in_full(tx, change_id, client, since, through, dry_run=dry_run)
    notes, conflicts = paging.fitting(whole["notes"][:_LISTED]), whole["conflicts"] or []
    return {
        **whole,
        "notes": notes,
        "moreNotes": len(whole["notes"]) - len(notes) or None,
        "conflicts": conflicts[:_LISTED] or None,
        "moreConflicts": len(conflicts[_LISTED:]) or None,
    }


def _refuse_anothers(tx: Transaction, change_id: int, client: str | None) -> None:
    """In a space, the latest change may well be another member's. Naming them shows that it is meant."""
    for change in tx.log.revisions(During(change_id=change_id), limit=1):
        is_own = change.client_id.startswith(f"{tx.caller.person}/")
        if client != change.client and (client or not is_own):
            raise BrainError(
                "others_change",
                f"Change {change_id} was made by {change.client}. Nothing was changed.",
                f"If the user means to take that back, repeat with client={paging.compact(change.client)}.",
            )


def undo_in_full(
    tx: Transaction,
    change_id: int | None,
    client: str | None,
    since: str | None,
    through: int | None,
    *,
    dry_run: bool,
) -> Undone:
    """Its receipt lists every note and conflict, however many."""
    if bool(change_id) == bool(client or since) or bool(client) != bool(since):
        raise BrainError(
            "conflicting_params" if change_id else "missing_param",
            "Give either changeId, or client with since.",
            needing("history", "Both are in the rows of history()."),
        )
    # The caller's last preview fixes the span and the changes, whatever has happened since.
    name, now = f"undo_preview:{tx.caller.id}", milliseconds(tx.now)
    preview = None if dry_run or change_id else tx.state(name)
    if preview and (
        preview["asked"] != [client, since]
        or through not in (None, preview["through"])
        or (
            abs(now - preview["at"]) > _PREVIEW_HOLDS and moment(tx, since or "", "since") != preview["start"]
        )
    ):
        preview = None
    start = preview["start"] if preview else moment(tx, since, "since") if since else None
    changes = _changes(tx, During(change_id=change_id, client=client, since=start))
    through = preview["through"] if preview else through
    chosen = {number: each for number, each in changes.items() if through is None or number <= through}
    if not chosen:
        raise BrainError(
            "not_found", "No change matches.", needing("history", "List the changes with history().")
        )
    with tx.attempt(keep=not dry_run):
        receipt, blocked = _take_back(tx, chosen, preview["blocked"] if preview else [])
        if change_id and (conflicts := receipt["conflicts"]):
            raise BrainError(
                "undo_conflict",
                f"{conflicts[0]['title']}: {conflicts[0]['why']}. Nothing was changed.",
                needing(
                    "history",
                    "Undo the later change first, or read the earlier text with history(noteId, version).",
                ),
                conflicts=conflicts,
            )
    if client and dry_run:
        asked = {"asked": [client, since], "start": start, "through": max(chosen)}
        tx.set_state(name, asked | {"at": now, "blocked": blocked})
    elif preview:
        tx.set_state(name, None)
    later = sum(tx.log.undone_by(number) is None for number in changes.keys() - chosen.keys())
    undone_by = tx.log.undone_by(change_id) if change_id and receipt["alreadyUndone"] else None
    redo = needing("undo", f"To bring it back, undo(changeId={undone_by}).")
    shares = [each[0] for each in chosen.values() if each and each[0].tool == "share" and receipt["undone"]]
    hint = joined(
        "A share is undone in each place by itself: a copy stays, and a moved original stays archived, until it is "
        "undone there too." * bool(shares),
        "Members can still read it in the history, until it is erased on its page."
        * bool(shares and tx.caller.space),
        joined("It was undone already.", redo) if undone_by else None,
        "Nothing of it is left to undo." * bool(change_id and not (undone_by or receipt["undone"])),
        "The client's changes after the preview were left. Repeat the call to undo those." * bool(later),
    )
    return {
        **receipt,
        "through": max(chosen) if client and dry_run else None,
        "laterChanges": later or None,
        "dryRun": dry_run or None,
        "hint": hint or None,
    }


def _changes(tx: Transaction, during: During) -> Changes:
    changes: Changes = {step.change_id: [] for step in tx.log.import_steps(during)}
    for number, revisions in groupby(tx.log.revisions(during), lambda each: each.change_id):
        changes[number] = list(revisions)
    return dict(sorted(changes.items(), reverse=True))


def _take_back(tx: Transaction, changes: Changes, held_back: list[int]) -> tuple[Undone, list[int]]:
    """The receipt, and the changes that had a conflict."""
    undone = already = 0
    conflicts: list[ConflictRow] = []
    touched: dict[str, None] = {}
    messages = tx.conversations.message_count()
    for number, revisions in changes.items():
        targets = tx.log.targets(number)
        if tx.log.undone_by(number):
            already += 1
        elif not targets or not changes.keys() >= set(targets):  # an undo and what it undid cancel out
            try:
                with tx.attempt():
                    if number in held_back:
                        raise BrainError("undo_conflict", "the preview showed a conflict", "Preview again.")
                    changed = roll_back(tx, revisions) if revisions else []
                    had_imports = _reverse_imports(tx, number)
                    if changed or had_imports:  # or nothing in the history could take the mark back
                        tx.mark_undone(number)
            except Unavailable:
                raise
            except BrainError as error:
                first = revisions[0] if revisions else None
                about = {
                    "noteId": first.note_id if first else "",
                    "title": first.title if first else "Import",
                }
                about = error.facts if error.code == "undo_conflict" and error.facts else about
                why = error.detail.removesuffix(" Nothing was changed.").rstrip(".")
                conflicts.append(
                    {"changeId": number, "noteId": about["noteId"], "title": about["title"], "why": why}
                )
            else:
                undone += bool(changed) or had_imports
                touched |= dict.fromkeys(changed)
    gained = tx.conversations.message_count() - messages
    return {
        "undone": undone,
        "notes": list(filter(None, (_effect(tx, note_id) for note_id in touched))),
        "messagesRemoved": max(-gained, 0) or None,
        "messagesRestored": max(gained, 0) or None,
        "alreadyUndone": already or None,
        "conflicts": conflicts or None,
    }, [each["changeId"] for each in conflicts]


def _reverse_imports(tx: Transaction, change_id: int) -> bool:
    # Only the system can tell that a change has parts which the caller cannot see.
    steps = tx.system.log.import_steps(During(change_id=change_id))
    if steps and tx.caller.grant.limited:
        raise BrainError("undo_conflict", "this connection cannot undo all of that change", "Ask the owner.")
    for step in steps:
        tx.imports.set_undone(step.import_id, not step.removes)
    return bool(steps)


def _effect(tx: Transaction, note_id: str) -> Effect | None:
    """What the whole call did to a note."""
    # As the system: the undo may have hidden the note, and that must not read as a deletion.
    was, now = tx.journal.before.get(note_id), tx.system.get(note_id)
    note = now or was
    if note is None or _state(was) == _state(now):
        return None
    action: Action
    if was and now:
        action = "retracted" if now.is_record and now.content != was.content else "reverted"
    else:
        action = "restored" if now else "deleted"
    exposed = bool(was and now and was.has("private") and not now.has("private"))
    return {"noteId": note_id, "title": note.title, "action": action, "noLongerPrivate": exposed or None}


def _state(note: Note | None) -> Note | None:
    return note and replace(note, version=0, modified_at=0)
