"""How a conversation ends: `session`, `remarks`, `diary` and `close`."""

from collections.abc import Sequence
from typing import Literal, NotRequired, Required

from typing_extensions import TypedDict

from brain.document import Format, escape, to_text
from brain.errors import BrainError
from brain.hints import needing
from brain.kinds import LLM_SINGLETONS, MASTER_SINGLETONS, SINGLETONS
from brain.policy.core import domains, markup, records
from brain.policy.core.bodies import Intake
from brain.policy.core.icons import icon_class
from brain.policy.core.titles import clean_title
from brain.policy.core.values import Ageing, Day, needed
from brain.policy.history import recent_changes, seals
from brain.policy.projects import naming
from brain.policy.read import reader
from brain.policy.read.abridgement import Abridgement, Rest
from brain.policy.session import addenda, close_steps, daily_log, last_work, visits
from brain.policy.upkeep.sweep import Swept, lite_sweep, sweep
from brain.store import During, Note, Transaction, View, Where

Action = Literal["created", "appended", "already_written"]

_CALLS: dict[close_steps.Step, str] = {
    "session": "session() to see what is pending.",
    "addendum": "addendum() and merge what it lists.",
    "maintain": "maintain() and fix what it finds.",
    "remarks": "remarks() for cues.",
    "diary": "diary(body) with your answers.",
}
_SINGLETON_ROOM = 5_000
_CLOSE = needing("close", "close(summary, learned).")


class SingletonState(Rest):
    id: str
    lastModified: str
    content: NotRequired[str]


class DiaryState(TypedDict):
    id: str
    blocks: int
    size: int


class Pending(TypedDict):
    addendums: int
    maintenanceFlags: int
    diaryBlocksToday: int
    singletonsWrittenToday: list[str]


class Closing(TypedDict, total=False):
    date: str
    continuing: bool
    closeMode: Literal["light"] | None
    master: dict[str, SingletonState] | None  # by kind
    llm: dict[str, SingletonState] | None
    diary: DiaryState | None
    maintenance: Swept
    pending: Pending
    changedToday: list[recent_changes.Changed]
    changesTruncated: bool | None
    audit: str | None
    next: Required[list[str]]


class Cues(TypedDict):
    experience: list[str]
    brainllm: list[str]


class Remarks(TypedDict):
    cue: NotRequired[str]
    cues: NotRequired[Cues]
    next: list[str]


class Written(TypedDict):
    action: Action
    noteId: str
    date: str
    sanitized: NotRequired[list[str] | None]


class Closed(Written):
    project: NotRequired[str | None]
    log: str
    seal: NotRequired[str | None]
    bypassed: NotRequired[list[close_steps.Step] | None]
    deletionCatchUp: NotRequired[list[str] | None]
    # Added after the commit.
    backup: NotRequired[str]
    backupStatus: NotRequired[Literal["completed", "started", "skipped", "failed"]]
    hint: NotRequired[str | None]


_CUES: Cues = {
    "experience": [
        "What went well, and what would you do differently?",
        "What did you learn about the user, and is it saved?",
        "Were you corrected? Put the lesson in selfcorrection.",
    ],
    "brainllm": ["What did the memory lack, or hold wrongly?", "Which call cost more than it gave?"],
}


def session(
    tx: Transaction,
    ageing: Ageing,
    *,
    date: Day | None = None,
    full: bool = False,
    scope: close_steps.Scope = "interactive",
    continuing: bool = False,
    light: bool = False,
    conversation: str | None = None,
) -> Closing:
    day = date or tx.today
    maintenance = lite_sweep(tx, ageing)
    close_steps.mark(tx, "session", conversation, scope=scope)
    if continuing and _has_closed(tx, day):
        return {
            "date": day,
            "continuing": True,
            "next": [needing("close", "close(summary, continuing=true).")],
        }
    readiness = close_steps.readiness(tx, conversation)
    if readiness.light and not full:
        return {"closeMode": "light", "next": _next(readiness)}
    diary_note = records.find_day_note(tx, "diary", day)
    written = len(records.timed_blocks(diary_note.content)) if diary_note else 0
    changed, truncated = recent_changes.recent(tx, During(day=day))
    keeps_singletons = scope == "interactive"
    return {
        "date": day,
        "closeMode": "light" if readiness.light else None,
        "master": _singletons(tx, MASTER_SINGLETONS, full) if keeps_singletons else None,
        "llm": _singletons(tx, LLM_SINGLETONS, full) if keeps_singletons else None,
        "diary": {"id": diary_note.id, "blocks": written, "size": len(diary_note.content)}
        if diary_note
        else None,
        "maintenance": maintenance,
        "pending": {
            "addendums": len(addenda.to_merge(tx, conversation)),
            "maintenanceFlags": len(maintenance.get("flagged", ()))
            + maintenance.get("more", {}).get("flagged", 0),
            "diaryBlocksToday": written,
            "singletonsWrittenToday": [
                e.kind for e in tx.find(Where(kinds=SINGLETONS, updated_from=day)) if e.kind and e.version > 1
            ],
        },
        "changedToday": changed,
        "changesTruncated": truncated or None,
        "audit": "Revise any singleton that this conversation outdated."
        if keeps_singletons and tx.caller.grant.access == "full" and tx.caller.grant.domains is None
        else None,
        "next": _next(readiness),
    }


def remarks(tx: Transaction, *, conversation: str | None = None) -> Remarks:
    close_steps.mark(tx, "remarks", conversation)
    readiness = close_steps.readiness(tx, conversation)
    if readiness.light:
        return {"cue": "In a line: what was this conversation about?", "next": _next(readiness)}
    return {"cues": _CUES, "next": _next(readiness)}


def diary(
    tx: Transaction,
    *,
    body: str,
    identity: str | None = None,
    icon: str | None = None,
    date: Day | None = None,
    conversation: str | None = None,
    format: Format | None = None,
    allow_secrets: bool = False,
) -> Written:
    day, intake = date or tx.today, Intake(format, allow_secrets=allow_secrets)
    note, action = _append(tx, "diary", day, identity, intake.html(needed(body, "body", "diary")), icon)
    close_steps.mark(tx, "diary", conversation)
    return {"action": action, "noteId": note.id, "date": day, "sanitized": intake.sanitized or None}


def close(
    tx: Transaction,
    ageing: Ageing,
    lean: bool,
    *,
    summary: str,
    project: str | None = None,
    identity: str | None = None,
    title: str | None = None,
    learned: Sequence[str] = (),
    icon: str | None = None,
    date: Day | None = None,
    backup: bool = True,
    continuing: bool = False,
    force: bool = False,
    conversation: str | None = None,
    format: Format | None = None,
    allow_secrets: bool = False,
) -> Closed:
    """`backup` is acted on after the commit."""
    day, intake = date or tx.today, Intake(format, allow_secrets=allow_secrets)
    identity, html = records.signed(tx.caller, identity, intake.html(needed(summary, "summary", "close")))
    if continuing and not _has_closed(tx, day):
        raise BrainError(
            "not_a_continuation", f"No conversation has been closed on {day}.", "Leave out continuing."
        )
    project, hint = _project(tx, intake.text(project or ""), conversation)
    block = markup.joined(
        last_work.project_line(project) if project else "", _session_block(intake, title, html, learned)
    )
    note, action = _append(tx, "session", day, identity, block, icon)
    readiness = close_steps.readiness(tx, conversation)
    # A repeat passes: the close that it repeats has spent the steps.
    gated = not (lean or continuing or action == "already_written")
    if gated and readiness.to_do and not force:
        raise _not_ready(readiness)
    if lean:
        sweep(tx, ageing)
    # The day's notes are shared and the caller may see only a part, so the server labels and links them.
    system = tx.system
    if action != "already_written" and readiness.scope == "interactive":
        system.save(system.require(note.id).with_labels(interactive=tx.now.strftime("%H:%M")))
    redone = daily_log.catch_up_deletions(tx, ageing.deletion_catchup)
    log = daily_log.write_log(tx, day)
    system.save(log.with_relation("references", note.id))
    system.save(system.require(note.id).with_relation("references", log.id))
    seal = seals.seal(tx, log.id, day)
    close_steps.clear(tx, conversation, readiness)
    sees_all = not tx.caller.grant.limited
    return {
        "action": action,
        "noteId": note.id,
        "date": day,
        "project": project,
        "hint": hint,
        "log": log.id,
        "seal": seal[:16] if sees_all else None,
        "bypassed": readiness.to_do if gated and readiness.to_do else None,
        "deletionCatchUp": redone if sees_all and redone else None,
        "sanitized": intake.sanitized or None,
    }


def _project(tx: Transaction, given: str, handle: str | None) -> tuple[str | None, str | None]:
    """The name of the conversation's project, or a hint if it cannot be told."""
    name = clean_title(given, "project") if given.strip() else None
    domain = naming.find_project(tx, name) if name else None
    possible = visits.end(tx, handle, named=bool(name), domain_id=domain.id if domain else None)
    if name:
        domains.check_granted(tx, naming.project_slug(tx, name))
        near = None if domain else naming.near_project(tx, name)
        return (
            domain.title if domain else name,
            near and f"That project is new. {near} If so, repeat with it.",
        )
    names = sorted(entry.title for each in possible if each and (entry := tx.entry(each)))
    if names and len(possible) > 1:
        return None, f"Saved under no project. If it was about {' or '.join(names[:5])}, repeat with project."
    return names[0] if names else None, None


def _next(readiness: close_steps.Readiness) -> list[str]:
    return [*(needing(step, _CALLS[step]) for step in readiness.to_do), _CLOSE]


def _not_ready(readiness: close_steps.Readiness) -> BrainError:
    missing = readiness.missing
    return BrainError(
        "preclose_incomplete" if missing else "preclose_out_of_order",
        f"Not closed: {', '.join(missing)} must come first."
        if missing
        else "Not closed: the last session, remarks and diary calls must come in that order.",
        "Make the calls in next, or pass force=true to skip them.",
        missing=missing or None,
        next=_next(readiness),
    )


def _has_closed(view: View, day: str) -> bool:
    note = records.find_day_note(view, "session", day)
    return bool(note and records.timed_blocks(note.content))


def _append(
    tx: Transaction, kind: records.DayKind, day: str, identity: str | None, html: str, icon: str | None
) -> tuple[Note, Action]:
    note = records.day_note(tx, kind, day)
    action: Action = "appended" if markup.has_addenda(note.content) else "created"
    if records.append_timed(tx, note, identity, html, day) is None:
        action = "already_written"
    if icon:  # As the system: the day's note is shared, so its icon is no one client's change.
        tx.system.save(tx.system.require(note.id).with_labels(iconClass=icon_class(icon)))
    return note, action


def _session_block(intake: Intake, title: str | None, summary_html: str, learned: Sequence[str]) -> str:
    needed(to_text(summary_html), "summary", "close")
    lessons = "".join(f"<li>{intake.html(each, fragment=True)}</li>" for each in learned if each.strip())
    return markup.joined(
        f"<h2>{escape(clean_title(intake.text(title)))}</h2>" if title and title.strip() else "",
        "<h2>Summary</h2>",
        summary_html,
        f"<h2>Learned</h2>\n<ul>{lessons}</ul>" if lessons else "",
    )


def _singletons(view: View, names: tuple[str, ...], full: bool) -> dict[str, SingletonState]:
    places = view.places()
    notes = ((name, view.get(places.get(name, ""))) for name in names)
    return {name: _singleton(view, name, note, full) for name, note in notes if note}


def _singleton(view: View, name: str, note: Note, full: bool) -> SingletonState:
    state: SingletonState = {"id": note.id, "lastModified": view.clock.stamp(note.modified_at)}
    if not full:
        return state
    text = Abridgement(view, note, reader.written(name, note), with_additions=True)
    content, rest = text.within(_SINGLETON_ROOM)
    return {**state, "content": content, **rest}
