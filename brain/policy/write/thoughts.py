"""Filing a thought: it becomes a note, or its text goes into a note or a task and it is archived."""

from dataclasses import replace
from functools import partial

from brain.document import attachment_link, escape, to_markdown, to_text, without_attachment_link
from brain.errors import BrainError
from brain.policy.core import domains, layout, markup, namesakes, threads
from brain.policy.core.bodies import touched
from brain.policy.core.icons import usual_icon
from brain.policy.core.titles import clean_title
from brain.policy.core.values import needed
from brain.policy.projects.task_edits import task
from brain.policy.remember import remember
from brain.policy.revise import revise
from brain.policy.write import lifecycle, uploads
from brain.policy.write.owner_edits import check_unchanged
from brain.store import Note, Transaction, View, Where


def waiting(view: View, note_id: str, seen: int) -> Note:
    """The thought, if it is still in the inbox and reads as at the version `seen`."""
    thought = view.require(note_id)
    if thought.kind != "thought" or thought.archived:
        raise BrainError("version_conflict", "It has left the inbox already.", "Nothing was changed.")
    check_unchanged(view, thought, seen)
    return thought


def has_own_title(thought: Note) -> bool:
    """One that was jotted without a title has its opening words for one."""
    text = to_text(markup.split_header(thought.content)[1])
    return not "".join(text.split()).startswith("".join(thought.title.rstrip("…").split()))


def task_text(thought: Note) -> str:
    text = " ".join(to_markdown(_text(thought)).split())
    return ": ".join(filter(None, [thought.title * has_own_title(thought), text])) or thought.title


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
    """Its attachments go along, since those of an archived note are out of searches."""
    html, title = _text(thought), f"<p><strong>{escape(thought.title)}</strong></p>"
    # The text is stored already, so a secret in it has been allowed.
    if threads.is_collection(tx.require(note_id)):
        note_id = remember(
            tx, kind="threadEntry", thread=note_id, title=thought.title, body=html or title, format="html",
            allow_secrets=True,
        )["noteId"]  # fmt: skip
    else:
        html = markup.joined(title * has_own_title(thought), html) or title
        revise(tx, note_id=note_id, body=html, format="html", identity=identity, allow_secrets=True)
    files = [
        uploads.File(name=each.title, mime=each.mime, read=partial(tx.blob, each.digest))
        for each in thought.attachments
    ]
    uploads.add_all(tx, note_id, files)
    return _put_away(tx, thought, note_id, disclose)


def as_task(tx: Transaction, thought: Note, text: str, due: str | None, *, disclose: bool) -> str:
    """Its attachments stay with it, and the task links to them."""
    links = [to_markdown(attachment_link(thought.id, each.id, each.title)) for each in thought.attachments]
    text = " ".join([needed(text, "text", "task"), *links])
    return _put_away(tx, thought, task(tx, text=text, due=due)["noteId"], disclose)


def _text(thought: Note) -> str:
    """Its HTML, without the header and the links to its attachments."""
    html = markup.split_header(thought.content)[1]
    for each in thought.attachments:
        html = without_attachment_link(html, each.id)
    return html.strip()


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
