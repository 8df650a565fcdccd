"""Who changed what and when, and a note as it stood."""

from typing import Annotated, Literal, NotRequired

from annotated_types import Le
from typing_extensions import TypedDict

from brain.caller import SYSTEM
from brain.errors import BrainError
from brain.hints import needing
from brain.policy.core import paging
from brain.policy.core.moments import moment
from brain.policy.core.values import Count, Positive, needed
from brain.policy.read import reader
from brain.store import During, Revision, View
from brain.store.changelog import ImportStep
from brain.store.view import not_found


class Change(TypedDict):
    changeId: int
    at: str
    client: str
    tool: str
    action: Literal["created", "updated", "deleted", "relabelled"]
    noteId: str  # empty for an import of conversations, which has the next two
    conversations: NotRequired[int]
    messages: NotRequired[int]
    title: str
    version: int
    undoneBy: NotRequired[int | None]


class History(paging.More, total=False):
    """A list of changes, or one past state with the change that made it."""

    changes: list[Change]
    note: reader.Shown
    change: Change
    deleted: bool | None


def history(
    view: View,
    *,
    note_id: str | None = None,
    client: str | None = None,
    since: str | None = None,
    until: str | None = None,
    at: str | None = None,
    version: Positive | None = None,
    upkeep: bool = True,
    limit: Annotated[Positive, Le(200)] = 25,
    offset: Count = 0,
    format: reader.Form | None = None,
) -> History:
    if note_id and not view.log.revisions(During(note_id=note_id), limit=1):
        raise not_found(note_id)
    if at or version:
        if (at and version) or client or since or until:
            raise BrainError(
                "conflicting_params", "at and version each give one past state.", "Pass one, with noteId."
            )
        during = During(
            note_id=needed(note_id, "noteId", "A past state"),
            version=version,
            until=moment(view, at, "at", end=True) if at else None,
        )
        return _past_state(view, during, format or "markdown", offset)
    during = During(
        note_id=note_id or None,
        client=client or None,
        without_client_id=None if upkeep else SYSTEM.id,
        since=moment(view, since, "since") if since else None,
        until=moment(view, until, "until", end=True) if until else None,
    )
    found, total = _change_rows(view, during, offset, limit)
    rows = paging.fitting(found)
    listed: History = {"total": total, "changes": rows}
    return {**listed, **paging.more(total, offset, len(rows))}


def _change_rows(view: View, during: During, offset: int, limit: int) -> tuple[list[Change], int]:
    """A page of the log, with the imports of conversations in their places, and the number of rows in all."""
    steps = view.log.import_steps(during)
    skipped = 0 if steps else offset
    revisions = view.log.revisions(during, limit=offset - skipped + limit, offset=skipped)
    merged: list[ImportStep | Revision] = [*steps, *revisions]
    page = sorted(merged, key=lambda each: -each.change_id)[offset - skipped :][:limit]
    rows = [change_row(view, each) if isinstance(each, Revision) else import_row(view, each) for each in page]
    return rows, view.log.count(during) + len(steps)


def import_row(view: View, step: ImportStep) -> Change:
    return {
        "changeId": step.change_id,
        "at": view.clock.stamp(step.at),
        "client": step.client,
        "tool": step.tool,
        "action": "deleted" if step.removes else "created",
        "noteId": "",
        "conversations": step.conversations,
        "messages": step.messages,
        "title": step.title,
        "version": 0,
        "undoneBy": view.log.undone_by(step.change_id),
    }


def change_row(view: View, revision: Revision) -> Change:
    return {
        "changeId": revision.change_id,
        "at": view.clock.stamp(revision.at),
        "client": revision.client,
        "tool": revision.tool,
        "action": revision.action if revision.edited else "relabelled",
        "noteId": revision.note_id,
        "title": revision.title,
        "version": revision.version,
        "undoneBy": view.log.undone_by(revision.change_id),
    }


def _past_state(view: View, during: During, form: reader.Form, offset: int) -> History:
    # The state of that moment, or none: an earlier one that the caller may see would pass for it.
    revision = next(iter(view.log.seen_by(SYSTEM).revisions(during, limit=1)), None)
    note = revision and view.log.note_at(revision.note_id, revision.version)
    if revision is None or note is None:
        raise BrainError(
            "not_found",
            "The note has no state from then.",
            needing("history", "List its changes with history(noteId)."),
        )
    return {
        "note": {**reader.shown(view, note, form=form, offset=offset), "supersededBy": None},
        "change": change_row(view, revision),
        "deleted": revision.action == "deleted" or None,
    }
