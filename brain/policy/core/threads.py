"""Threads: a goal, a resolution, and between them either dated entries or titled ones."""

import re
from typing import Literal, NotRequired

from typing_extensions import TypedDict

from brain.document import find_section, splice, to_text
from brain.errors import BrainError
from brain.hints import Hint, joined, needing
from brain.policy.core import markup, namesakes, records, relations
from brain.policy.core.bodies import touched
from brain.policy.core.icons import usual_icon
from brain.store import Note, Transaction, View, Where
from brain.store.notes import day_title

_RUN = re.compile(r"\bRun (\d{1,9})\b")


class Run(TypedDict):
    """The latest block whose identity numbers a run."""

    heading: str
    date: NotRequired[str | None]
    run: int


class DatedEntry(TypedDict, total=False):
    entryId: str
    entryAction: Literal["created", "appended", "already_written"]
    entryMarker: str | None
    previousRun: Run | None


def is_collection(thread: Note) -> bool:
    return thread.label("threadShape") == "collection"


def require_thread(view: View, reference: str, domain: str | None = None) -> Note:
    """A thread by its id or its title."""
    note = (
        view.get(reference)
        or namesakes.namesake(view, "thread", reference, domain, must_exist=True)
        or namesakes.known_as(view, "thread", reference, domain)
        or archived_thread(view, reference, domain, must_exist=True)
    )
    if note and note.id != reference and is_closed(note):
        raise closed(view, note)
    if note is None:
        raise BrainError(
            "not_found", f"No thread is called {reference[:80]!r}.", "Use recall(query) to find its id."
        )
    if note.kind != "thread":
        raise BrainError("wrong_kind", f"{note.title} is not a thread.", "Give a thread's id or title.")
    return note


def archived_thread(view: View, name: str, domain: str | None, *, must_exist: bool) -> Note | None:
    """The one with this title or alias that was last worked on. One that only aged comes before any other."""
    for by_alias in (False, True):
        found = namesakes.namesakes(
            view, "thread", name, domain, must_exist=must_exist, by_alias=by_alias, archived=True
        )
        if aged := [each for each in found if each.status == "dormant"]:
            namesakes.refuse_several_domains(aged, domain)
        if found:
            return view.require(max(aged or found, key=lambda each: (each.updated, each.modified_at)).id)
    return None


def is_closed(thread: Note) -> bool:
    """Whether someone ended it. One that aged into the archive is still dormant, and an addition reopens it."""
    return thread.archived and thread.label("status") != "dormant"


def closed(view: View, thread: Note) -> BrainError:
    return BrainError(
        "thread_closed",
        f"{thread.title} was {_ending(thread)}. Nothing was saved.",
        joined(_reopening(view, thread), "For other work, choose another title and give a goal."),
        noteId=thread.id,
    )


def _reopening(view: View, thread: Note) -> Hint:
    """How to carry on with a closed thread."""
    if (heir := relations.replacement(view, thread)) and namesakes.is_in_use(view, heir["id"]):
        return needing(
            "revise", f'{heir["title"]} replaced it: add there with revise(noteId="{heir["id"]}", body).'
        )
    if view.caller.grant.access != "full":
        return joined("To carry it on, ask the user to recover it: this connection may not.")
    return needing("recover", f'To carry it on, first recover(noteId="{thread.id}").')


def still_closed(view: View, thread: Note) -> Hint:
    """For the receipt of a write to a closed thread."""
    return joined(f"The thread was {_ending(thread)}, and stays out of recall.", _reopening(view, thread))


def was_reopened(tx: Transaction, thread_id: str) -> bool:
    """By this call."""
    before = tx.journal.before.get(thread_id)
    return bool(before and before.archived and not tx.require(thread_id).archived)


def _ending(thread: Note) -> str:
    status, day = thread.label("status"), thread.label("closed")
    return f"{status if status in ('resolved', 'superseded') else 'archived'}{f' on {day}' if day else ''}"


def opening_body(goal_html: str, body_html: str, day: str) -> str:
    if closing := markup.resolution(body_html):
        if to_text(body_html[closing.body_start : closing.end]) not in ("", markup.OPEN):
            raise BrainError(
                "structure_violation",
                "A new thread cannot come with its Resolution.",
                needing(
                    "resolve", "Leave that section out, and give the outcome to resolve(noteId, outcome)."
                ),
            )
        body_html = splice(body_html, closing.start, closing.end, "")
    goal = f"<h3>Goal</h3>\n{goal_html}" if goal_html else ""
    if context := find_section(body_html, "Context"):
        body_html = splice(body_html, context.body_start, context.body_start, goal)
    elif goal:
        background = (
            f"<h3>Background</h3>\n{body_html}" if body_html[:3] not in ("", "<h2", "<h3") else body_html
        )
        body_html = markup.joined("<h2>Context</h2>", goal, background)
    else:
        raise BrainError(
            "missing_goal", "A new thread needs a goal.", "Repeat with goal: what would make it done."
        )
    ending = f"<h2>{markup.RESOLUTION}</h2>\n{markup.remark(markup.OPEN)}"
    return markup.joined(markup.header("thread", f"opened {day}"), body_html, ending)


def entry_labels(thread: Note, day: str) -> list[tuple[str, str]]:
    icon = thread.label("iconClass") or usual_icon("threadEntry")
    return [("noteType", "threadEntry"), ("created", day), ("iconClass", icon)]


def add_dated_entry(tx: Transaction, thread: Note, identity: str | None, html: str, day: str) -> DatedEntry:
    """Adds a timed block to the thread's entry for the day."""
    if is_collection(thread):
        raise BrainError(
            "collection_thread",
            f"{thread.title} is a collection, which holds titled entries.",
            needing("remember", f'Use remember(kind="threadEntry", thread="{thread.id}", title, body).'),
        )
    previous = _last_run(tx, thread)
    entry = tx.first(Where(archived=None, parent=thread.id, records=True, created=day))
    is_new = entry is None
    if entry is None:
        entry = tx.create(
            thread.id, day_title(day), markup.header("threadEntry", day), entry_labels(thread, day)
        )
    time = records.append_timed(tx, entry, identity, html, day)
    if time is None:
        return {"entryId": entry.id, "entryAction": "already_written"}
    tx.save(touched(tx, tx.require(thread.id), day))
    return {
        "entryId": entry.id,
        "entryAction": "created" if is_new else "appended",
        "entryMarker": time,
        "previousRun": previous,
    }


def _last_run(view: View, thread: Note) -> Run | None:
    entry = view.first(Where(parent=thread.id, records=True), "created desc")
    if entry is None or "Run " not in entry.content:
        return None
    for block in reversed(records.timed_blocks(entry.content)):
        if block.identity and (run := _RUN.search(block.identity)):
            return {"heading": block.identity, "date": entry.label("created"), "run": int(run[1])}
    return None
