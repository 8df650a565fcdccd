"""How a conversation finds its bearings: `start` and `day`."""

from itertools import count
from typing import Literal, NotRequired, Required

from typing_extensions import TypedDict

from brain.clock import days_between
from brain.document import headings
from brain.hints import REWRITING, needing
from brain.kinds import LLM_SINGLETONS, MASTER_SINGLETONS, SHARED_RECORDS
from brain.policy.core import paging, records
from brain.policy.core.markup import split_header
from brain.policy.core.values import Ageing, Count, Day
from brain.policy.history import recent_changes
from brain.policy.history.recent_changes import Changed
from brain.policy.projects import tasks
from brain.policy.read import reader
from brain.policy.read.abridgement import Abridgement, Rest, shares
from brain.policy.read.additions import read_call
from brain.policy.read.notices import Later
from brain.policy.session import close_steps
from brain.policy.upkeep.sweep import Swept, lite_sweep
from brain.store import During, Entry, Note, Transaction, View, Where

_WHOLE_IN_DIGEST = ("preferences", "protocols")
_DIGEST_CHARS, _PREVIEW_CHARS, _SUMMARY_CHARS, _TASK_CHARS = 12_000, 1_200, 2_000, 500
# In bytes.
_LIST_ROOM, _DAY_NOTE_ROOM, _BLOCK_ROOM = 4_000, 15_000, 8_000
_AROUND_SINGLETON = 200  # its fields, and its share of what the transport adds
_THREADS = 30
_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")


class Singleton(Rest):
    slot: str
    id: str
    sections: NotRequired[list[str]]
    size: NotRequired[int | None]
    summary: NotRequired[str]
    preview: NotRequired[str]


class TodaysSession(TypedDict):
    id: str
    preview: NotRequired[str | None]
    later: NotRequired[Later | None]


class Thread(TypedDict):
    id: str
    title: str
    status: NotRequired[str | None]
    idleDays: int


class DormantThreads(TypedDict):
    note: str
    items: list[Thread]


class LastSession(Rest):
    id: str
    title: str
    date: NotRequired[str | None]
    summary: str
    earlierBlocks: NotRequired[int | None]


class Started(TypedDict):
    status: Literal["ready"]
    today: str
    weekday: str
    conversation: NotRequired[str | None]
    master: list[Singleton]
    llm: list[Singleton]
    session: NotRequired[TodaysSession | None]
    activeThreads: list[Thread]
    moreActiveThreads: NotRequired[int | None]
    dormantThreads: DormantThreads | list[Thread]  # an empty list if there are none
    moreDormantThreads: NotRequired[int | None]
    lastSession: NotRequired[LastSession | None]
    changesSinceLastSession: list[Changed]
    changesTruncated: NotRequired[bool | None]
    tasksDue: NotRequired[tasks.DueTasks | None]
    inbox: NotRequired[int | None]
    newDay: bool
    hygiene: NotRequired[Swept | None]
    next: list[str]


class DayNote(Rest):
    id: str
    date: NotRequired[str | None]
    content: str


class RecapBlock(Rest):
    time: str
    surface: NotRequired[str | None]
    thread: NotRequired[str | None]
    noteId: str
    identity: NotRequired[str | None]
    text: str


class DayReport(paging.More, total=False):
    """A recap has `entries` in place of all that follows them."""

    date: Required[str]
    entries: list[RecapBlock]
    newDay: bool
    lastSession: DayNote | None
    previousLog: DayNote | None
    changes: list[Changed]
    changesTruncated: bool | None
    next: list[str]


def start(
    tx: Transaction, ageing: Ageing, lean: bool, *, depth: Literal["digest", "full"] = "digest"
) -> Started:
    writes = tx.caller.grant.access != "read"
    hygiene = lite_sweep(tx, ageing, _LIST_ROOM // 2)
    if writes:
        records.day_note(tx, "diary", tx.today)
    session = (records.day_note if writes else records.find_day_note)(tx, "session", tx.today)
    last = last_session(tx)
    changed, truncated = _changes_after(tx, last)
    active, more_active = _threads(tx, dormant=False)
    dormant, more_dormant = _threads(tx, dormant=True)
    reply: Started = {
        "status": "ready",
        "today": tx.today,
        "weekday": _WEEKDAYS[tx.now.weekday()],
        "conversation": close_steps.begin(tx) if writes and not lean else None,
        "master": [],
        "llm": [],
        "session": _today(session) if session else None,
        "activeThreads": active,
        "moreActiveThreads": more_active or None,
        "dormantThreads": {"note": "Idle: continue or resolve them.", "items": dormant} if dormant else [],
        "moreDormantThreads": more_dormant or None,
        "lastSession": _summary(tx, last) if last else None,
        "changesSinceLastSession": changed,
        "changesTruncated": truncated or None,
        "tasksDue": _tasks_due(tx),
        "inbox": tx.count(Where(kinds=["thought"], unexpired_on=tx.today)) or None,
        "newDay": is_new_day(tx, tx.today),
        "hygiene": hygiene or None,
        "next": [
            "recall(query) before you answer about the user or past work.",
            needing("remember", "remember(kind, …) what will matter later, as it comes up."),
            *([needing("history", "history(since) lists every change.")] if truncated else []),
            *(
                [needing("memory_recall", "memory_recall(limit) lists every thread.")]
                if more_active or more_dormant
                else []
            ),
            needing("close", "close(summary) at the end.")
            if lean
            else needing("session", "session(conversation) at the end: it leads to the close."),
        ],
    }
    rows = _singletons(tx, depth, paging.USUAL_BYTES - paging.weight(reply))
    reply["master"] = [rows[name] for name in MASTER_SINGLETONS if name in rows]
    reply["llm"] = [rows[name] for name in LLM_SINGLETONS if name in rows]
    return reply


def day(view: View, *, date: Day | None = None, recap: bool = False, offset: Count = 0) -> DayReport:
    date = date or view.today
    if recap:
        entries = _recap(view, date)
        shown = paging.fitting(entries[offset:])
        page: DayReport = {"date": date, "entries": shown}
        return {**page, **paging.more(len(entries), offset, len(shown))}
    last = last_session(view, before=date)
    log = view.first(Where(kinds=["log"], created_before=date), "created desc")
    changed, truncated = _changes(view, During(day=date))
    return {
        "date": date,
        "newDay": is_new_day(view, date),
        "lastSession": _day_note(view, last) if last else None,
        "previousLog": _day_note(view, log) if log else None,
        "changes": changed,
        "changesTruncated": truncated or None,
        "next": [
            needing(
                f"revise {REWRITING}",
                "revise(noteId, section, body) any singleton that the last session outdates.",
            ),
            *([needing("history", f'history(since="{date}") lists every change.')] if truncated else []),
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
            if reader.preview((note := view.require(entry.id)).content):
                return note
        if not found:
            break
    return None


def _singletons(view: View, depth: str, room: int) -> dict[str, Singleton]:
    """`full` begins with the shares of `digest`, so that it never gives less."""
    places = view.places()
    rows: dict[str, Singleton] = {}
    texts: dict[str, Abridgement] = {}
    for name in (*MASTER_SINGLETONS, *LLM_SINGLETONS):
        if (note := view.get(places.get(name, ""))) is None:
            continue
        body = reader.written(name, note)
        texts[name] = Abridgement(view, note, body, with_additions=True)
        rows[name] = {"slot": name, "id": note.id}
        if name not in _WHOLE_IN_DIGEST:
            sections = paging.fitting(
                [each.text[:80] for each in headings(body) if each.level == 2][:40], 600
            )
            if depth == "digest":
                rows[name] |= {"sections": sections, "size": len(body) or None}
            room -= paging.weight({"sections": sections, "size": len(body) or None})
    room -= _AROUND_SINGLETON * len(rows)
    needs = [
        text.size(_DIGEST_CHARS if name in _WHOLE_IN_DIGEST else _PREVIEW_CHARS)
        for name, text in texts.items()
    ]
    given = shares(needs, room * 9 // 10)
    if depth == "full":
        wanted = [text.size() - share for text, share in zip(texts.values(), given, strict=True)]
        given = [one + other for one, other in zip(given, shares(wanted, room - sum(given)), strict=True)]
    for (name, text), share in zip(texts.items(), given, strict=True):
        shown, rest = text.within(share)
        if depth == "full" or name in _WHOLE_IN_DIGEST:
            rows[name] = {**rows[name], "summary": shown, **rest}
        elif text.text:
            rows[name] = {**rows[name], "preview": shown, **rest}
    return rows


def _today(session: Note) -> TodaysSession:
    """`lastSession` shows its newest block, so that is not repeated here."""
    preview = reader.preview(session.content)
    later = len(records.timed_blocks(session.content)) - 1
    notice: Later | None = {"count": later, "read": read_call(session.id)} if later > 0 else None
    return {"id": session.id, "preview": preview or None, "later": notice}


def _threads(view: View, *, dormant: bool) -> tuple[list[Thread], int]:
    statuses = ["dormant"] if dormant else ["active", "eternal"]
    where = Where(kinds=["thread"], statuses=statuses, unexpired_on=view.today)
    found = view.find(where, "updated desc", limit=_THREADS)
    rows: list[Thread] = [
        {"id": e.id, "title": e.title, "status": e.status, "idleDays": days_between(e.updated, view.today)}
        for e in found
    ]
    shown = paging.fitting(rows, _LIST_ROOM)
    return shown, (view.count(where) if len(found) == _THREADS else len(found)) - len(shown)


def _tasks_due(view: View) -> tasks.DueTasks | None:
    """`total` says how many there are."""
    if (due := tasks.due(view)) is None:
        return None
    for row in due["tasks"]:
        if row["text"][_TASK_CHARS:]:
            row["text"] = f"{row['text'][:_TASK_CHARS]}…"
    return {**due, "tasks": paging.fitting(due["tasks"], _LIST_ROOM)}


def _summary(view: View, session: Note) -> LastSession:
    every = records.timed_blocks(session.content)
    text = Abridgement(view, session, every[-1].html if every else split_header(session.content)[1])
    summary, rest = text.within(text.size(_SUMMARY_CHARS))
    return {
        "id": session.id,
        "title": session.title,
        "date": session.label("created"),
        "readOn": read_call(session.id) if every[1:] else None,
        "summary": summary,
        **rest,
        "earlierBlocks": max(len(every) - 1, 0) or None,
    }


def _changes_after(view: View, session: Note | None) -> tuple[list[Changed], bool]:
    edits = session and view.log.revisions(During(note_id=session.id, edited=True), limit=1)
    return _changes(view, During(after_change=edits[0].change_id)) if edits else ([], False)


def _changes(view: View, during: During) -> tuple[list[Changed], bool]:
    rows, truncated = recent_changes.recent(view, during)
    shown = paging.fitting(rows, _LIST_ROOM)
    return shown, truncated or len(shown) < len(rows)


def _day_note(view: View, note: Note) -> DayNote:
    content, rest = Abridgement(view, note, split_header(note.content)[1]).within(_DAY_NOTE_ROOM)
    return {"id": note.id, "date": note.label("created"), "content": content, **rest}


def _recap(view: View, date: str) -> list[RecapBlock]:
    found = view.find(
        Where(archived=None, kinds=[*SHARED_RECORDS, "threadEntry"], records=True, created=date)
    )
    rows = [row for entry in found for row in _blocks_of(view, entry)]
    return sorted(rows, key=lambda row: row["time"])


def _blocks_of(view: View, entry: Entry) -> list[RecapBlock]:
    thread = view.entry(entry.parent or "") if entry.kind == "threadEntry" else None
    rows: list[RecapBlock] = []
    note = view.require(entry.id)
    for block in records.timed_blocks(note.content):
        text, rest = Abridgement(view, note, block.html).within(_BLOCK_ROOM)
        rows.append(
            {
                "time": block.time,
                "surface": "thread" if entry.kind == "threadEntry" else entry.kind,
                "thread": thread.title if thread else None,
                "noteId": entry.id,
                "identity": block.identity,
                "text": text,
                **rest,
            }
        )
    return rows
