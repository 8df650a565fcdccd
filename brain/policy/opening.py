"""How a conversation finds its bearings: `start` and `day`."""

from itertools import count
from typing import Literal

from brain.clock import days_between
from brain.document import headings, to_markdown
from brain.kinds import LLM_SINGLETONS, MASTER_SINGLETONS, SHARED_RECORDS
from brain.policy import changes, gate, layout, paging, reading, records, tasks
from brain.policy.sweep import lite_sweep
from brain.policy.values import Ageing, Count, Day, Receipt
from brain.store import During, Entry, Note, Transaction, View, Where

_WHOLE_IN_DIGEST = ("preferences", "protocols")
_SINGLETON_ROOM = {"digest": 12_000, "full": 6_000}
_SUMMARY_ROOM = 2_000
_THREADS = 30
_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")


def start(
    tx: Transaction, ageing: Ageing, lean: bool, *, depth: Literal["digest", "full"] = "digest"
) -> Receipt:
    writes = tx.caller.grant.access != "read"
    hygiene = {name: found for name, found in lite_sweep(tx, ageing).items() if found}
    if writes:
        records.day_note(tx, "diary", tx.today)
    session = (records.day_note if writes else records.find_day_note)(tx, "session", tx.today)
    last = last_session(tx)
    changed, truncated = _changes_after(tx, last)
    active, more_active = _threads(tx, dormant=False)
    dormant, more_dormant = _threads(tx, dormant=True)
    return {
        "status": "ready",
        "today": tx.today,
        "weekday": _WEEKDAYS[tx.now.weekday()],
        "conversation": gate.begin(tx) if writes and not lean else None,
        "master": _singletons(tx, MASTER_SINGLETONS, depth),
        "llm": _singletons(tx, LLM_SINGLETONS, depth),
        "session": session and {"id": session.id, "preview": reading.preview(session.content) or None},
        "activeThreads": active,
        "moreActiveThreads": more_active or None,
        "dormantThreads": dormant and {"note": "Idle: continue or resolve them.", "items": dormant},
        "moreDormantThreads": more_dormant or None,
        "lastSession": last and _summary(last),
        "changesSinceLastSession": changed,
        "changesTruncated": truncated or None,
        "tasksDue": tasks.due(tx),
        "inbox": tx.count(Where(kinds=["thought"], unexpired_on=tx.today)) or None,
        "newDay": is_new_day(tx, tx.today),
        "hygiene": hygiene or None,
        "next": [
            "recall(query) before you answer about the user or past work.",
            "remember(kind, …) what will matter later, as it comes up.",
            *(["history(since) lists every change."] if truncated else []),
            *(["memory_recall(limit) lists every thread."] if more_active or more_dormant else []),
            "close(summary) at the end."
            if lean
            else "session(conversation) at the end: it leads to the close.",
        ],
    }


def day(view: View, *, date: Day | None = None, recap: bool = False, offset: Count = 0) -> Receipt:
    date = date or view.today
    if recap:
        entries = _recap(view, date)
        shown = paging.fitting(entries[offset:])
        return {"date": date, "entries": shown, **paging.more(len(entries), offset, len(shown))}
    last = last_session(view, before=date)
    log = view.first(Where(kinds=["log"], created_before=date), "created desc")
    changed, truncated = changes.recent(view, During(day=date))
    return {
        "date": date,
        "newDay": is_new_day(view, date),
        "lastSession": last and _day_note(last),
        "previousLog": log and _day_note(log),
        "changes": changed,
        "changesTruncated": truncated or None,
        "next": [
            "revise(noteId, section, body) any singleton that the last session outdates.",
            *([f'history(since="{date}") lists every change.'] if truncated else []),
        ],
    }


def is_new_day(view: View, date: str) -> bool:
    session = records.find_day_note(view, "session", date)
    return not (session and session.has("interactive"))


def last_session(view: View, before: str | None = None) -> Note | None:
    """The latest session note with something in it. Each `start` leaves one that may stay empty."""
    for offset in count(0, 5):
        found = view.find(
            Where(kinds=["session"], created_before=before), "created desc", limit=5, offset=offset
        )
        for entry in found:
            if reading.preview((note := view.require(entry.id)).content):
                return note
        if not found:
            break
    return None


def _singletons(view: View, names: tuple[str, ...], depth: str) -> list[Receipt]:
    rows, places = [], view.places()
    for name in names:
        if (note := view.get(places.get(name, ""))) is None:
            continue
        row: Receipt = {"slot": name, "id": note.id}
        body = note.content.removeprefix(layout.skeleton(name).partition("\n")[0]).lstrip()
        if depth == "full" or name in _WHOLE_IN_DIGEST:
            part = paging.part(to_markdown(body), 0, _SINGLETON_ROOM[depth])
            row |= {"summary": part["content"], "remainingChars": part.get("remainingChars")}
        else:
            row["sections"] = [each.text[:80] for each in headings(body) if each.level == 2][:40]
            if note.content != layout.skeleton(name):
                row |= {"preview": reading.preview(body, 240), "size": len(body)}
        rows.append(row)
    return rows


def _threads(view: View, *, dormant: bool) -> tuple[list[Receipt], int]:
    statuses = ["dormant"] if dormant else ["active", "eternal"]
    where = Where(kinds=["thread"], statuses=statuses, unexpired_on=view.today)
    found = view.find(where, "updated desc", limit=_THREADS)
    rows = [
        {"id": e.id, "title": e.title, "status": e.status, "idleDays": days_between(e.updated, view.today)}
        for e in found
    ]
    return rows, view.count(where) - _THREADS if len(found) == _THREADS else 0


def _summary(session: Note) -> Receipt:
    written = records.timed_blocks(session.content)
    part = paging.part(
        to_markdown(written[-1].html) if written else reading.body_of(session), 0, _SUMMARY_ROOM
    )
    return {
        "id": session.id,
        "title": session.title,
        "date": session.label("created"),
        "summary": part["content"],
        "remainingChars": part.get("remainingChars"),
        "earlierBlocks": max(len(written) - 1, 0) or None,
    }


def _changes_after(view: View, session: Note | None) -> tuple[list[Receipt], bool]:
    written = session and view.log.revisions(During(note_id=session.id, edited=True), limit=1)
    return changes.recent(view, During(after_change=written[0].change_id)) if written else ([], False)


def _day_note(note: Note) -> Receipt:
    return {"id": note.id, "date": note.label("created"), **paging.part(reading.body_of(note), 0, 15_000)}


def _recap(view: View, date: str) -> list[Receipt]:
    found = view.find(
        Where(archived=None, kinds=[*SHARED_RECORDS, "threadEntry"], records=True, created=date)
    )
    rows = [row for entry in found for row in _blocks_of(view, entry)]
    return sorted(rows, key=lambda row: row["time"])


def _blocks_of(view: View, entry: Entry) -> list[Receipt]:
    thread = view.entry(entry.parent or "") if entry.kind == "threadEntry" else None
    rows = []
    for block in records.timed_blocks(view.require(entry.id).content):
        part = paging.part(to_markdown(block.html), 0, 8_000)
        rows.append(
            {
                "time": block.time,
                "surface": "thread" if entry.kind == "threadEntry" else entry.kind,
                "thread": thread and thread.title,
                "noteId": entry.id,
                "identity": block.identity,
                "text": part["content"],
                "remainingChars": part.get("remainingChars"),
            }
        )
    return rows
