"""Filing a thought: it becomes a note, or its text goes into a note or a task and it is archived."""

from dataclasses import replace

from brain.errors import BrainError
from brain.policy.core import domains, layout, markup, namesakes, threads
from brain.policy.core.bodies import touched
from brain.policy.core.icons import usual_icon
from brain.policy.core.titles import clean_title
from brain.policy.core.values import needed
from brain.policy.projects.task_edits import task
from brain.policy.remember import remember
from brain.policy.revise import revise
from brain.policy.write import lifecycle
from brain.policy.write.owner_edits import check_unchanged
from brain.store import Note, Transaction, View, Where


def waiting(view: View, note_id: str, seen: int) -> Note:
    """The thought, if it is still in the inbox and reads as at the version `seen`."""
    thought = view.require(note_id)
    if thought.kind != "thought" or thought.archived:
        raise BrainError("version_conflict", "It has left the inbox already.", "Nothing was changed.")
    check_unchanged(view, thought, seen)
    return thought


def as_note(tx: Transaction, thought: Note, title: str, domain: str) -> str:
    """Knowledge in a domain, or else a fact about the owner. It keeps its id, links, labels and attachments."""
    kind, day = "information" if domain else "user", thought.label("created") or tx.today
    was_private = _is_private(tx, thought.id)
    if domain:
        book = domains.ensure_domain(tx, domain, tx.today)[0]
        folder, header = book.id, markup.header(kind, f"domain: {book.title}", day)
        thought = thought.with_labels(domain=book.label("domain"))
    else:
        folder, header = layout.ensure_place(tx, "users"), markup.header(kind, day)
    note = replace(
        thought.with_labels(noteType=kind, iconClass=usual_icon(kind), private="" if was_private else None),
        title=clean_title(needed(title, "title", "A note")),
        parents=(folder,),
        content=markup.joined(header, markup.split_header(thought.content)[1]),
    )
    if twins := namesakes.twins(tx, tx.save(touched(tx, note, tx.today)), note.title):
        raise namesakes.taken(twins[0], "Choose another title, or add the thought to that note.")
    return note.id


def into_note(tx: Transaction, thought: Note, note_id: str, identity: str, *, disclose: bool) -> str:
    note, html = tx.require(note_id), markup.split_header(thought.content)[1]
    # The text is stored already, so a secret in it has been allowed.
    if threads.is_collection(note):
        remember(
            tx, kind="threadEntry", thread=note_id, title=thought.title, body=html, format="html",
            allow_secrets=True,
        )  # fmt: skip
    else:
        revise(tx, note_id=note_id, body=html, format="html", identity=identity, allow_secrets=True)
    return _put_away(tx, thought, note_id, disclose)


def as_task(tx: Transaction, thought: Note, text: str, due: str | None, *, disclose: bool) -> str:
    return _put_away(tx, thought, task(tx, text=text, due=due)["noteId"], disclose)


def _put_away(tx: Transaction, thought: Note, note_id: str, disclose: bool) -> str:
    if _is_private(tx, thought.id) and not _is_private(tx, note_id) and not disclose:
        raise BrainError(
            "would_disclose",
            f"The thought is private, and {tx.require(note_id).title} is not.",
            "Nothing was changed.",
        )
    lifecycle.forget(tx, note_id=thought.id, reason="filed")
    return note_id


def _is_private(view: View, note_id: str) -> bool:
    return bool(view.count(Where(archived=None, ids=[note_id], private=True)))
