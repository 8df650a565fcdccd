"""Giving a note another title, and a domain another name."""

from dataclasses import replace

from brain.caller import Grant
from brain.document import blocks, escape
from brain.errors import BrainError
from brain.policy import domains, layout, markup
from brain.policy.bodies import refuse_record, touched
from brain.policy.titles import clean_title
from brain.policy.values import Receipt
from brain.store import Entry, Note, Transaction, View, Where
from brain.store.notes import is_day_title

_UNIQUE_IN_BRAIN = ("user", "thread", "claim")


def rename(tx: Transaction, note_id: str, title: str, day: str) -> Receipt:
    """Empty if the note has this title already."""
    note, title = tx.require(note_id), clean_title(title)
    if title == note.title:
        return {}
    layout.refuse_structural(tx, note, "renamed")
    refuse_record(note, "renamed")
    if note.kind == "sources":
        raise BrainError(
            "structure_violation", "A domain's Sources note keeps its title.", "Rename the domain instead."
        )
    facts = {"title": title, "previousTitle": note.title}
    if note.kind == "domain":
        return facts | _rename_domain(tx, note, title)
    check_title_free(tx, note.kind, title, beside=note, renamed=note.id)
    tx.save(touched(replace(note, title=title), day))
    return facts


def check_title_free(
    view: View, kind: str | None, title: str, *, beside: Note, renamed: str | None = None
) -> None:
    """Refuses a title that would make `remember` confuse a note of this kind, filed with `beside`, with another."""
    if kind == "threadEntry" and is_day_title(title):
        raise BrainError("invalid_value", "That title would mark the entry as a record.", "Name its subject.")
    same = Where(title=title, unexpired_on=view.today)
    if kind in _UNIQUE_IN_BRAIN:
        scopes = [replace(same, kinds=[kind])]
    else:
        scopes = [replace(same, parent=parent) for parent in beside.parents]
        entry = view.entry(beside.id)
        if kind == "information" and entry and entry.domain:
            scopes.append(replace(same, kinds=[kind], domain=entry.domain))
    if twin := next((each for where in scopes for each in view.find(where) if each.id != renamed), None):
        raise _taken(twin)


def _taken(twin: Entry) -> BrainError:
    return BrainError(
        "already_exists",
        f"{twin.title} already exists. Nothing was changed.",
        "Choose another title, or merge the two.",
        noteId=twin.id,
    )


def _rename_domain(tx: Transaction, book: Note, name: str) -> Receipt:
    old, new = book.label("domain") or None, domains.subject_slug(name)
    granted = tx.caller.grant.domains
    if granted is not None and not {old, new} <= granted:
        raise BrainError(
            "forbidden",
            "That name would take the domain out of those that this connection may use.",
            "The owner can rename it.",
        )
    others = Where(archived=None, kinds=["domain"])
    for where in (replace(others, title=name), replace(others, domain=new)):
        if twin := next((each for each in tx.find(where) if each.id != book.id), None):
            raise _taken(twin)
    # Notes that the caller cannot see must follow their domain too, but only the others are counted.
    whole = tx.acting_as(replace(tx.caller, grant=Grant(tx.caller.grant.access)))
    members = _members(whole, book.id, old)
    visible = tx.count(Where(archived=None, ids=members))
    purpose = book.content.replace(
        f"<strong>{escape(book.title)}</strong>", f"<strong>{escape(name)}</strong>", 1
    )
    tx.save(replace(book, title=name, content=purpose).with_labels(domain=new))
    for note in map(whole.require, members):
        note = note.with_content(with_domain_in_header(note, name))
        whole.save(note.with_labels(domain=new) if note.has("domain") else note)
    hint = f"A connection that is limited to the domain {old} needs {new} in its place."
    return {"domain": new, "notesInDomain": visible, "hint": hint if old and old != new else None}


def _members(view: View, book_id: str, slug: str | None) -> list[str]:
    """What the folder holds, and notes elsewhere that carry its slug, unless another domain shares it."""
    found, waiting = {book_id: None}, [book_id]
    if slug and view.count(Where(archived=None, kinds=["domain"], domain=slug)) == 1:
        found |= dict.fromkeys(entry.id for entry in view.find(Where(archived=None, domain=slug)))
        waiting.clear()
    while waiting:
        for entry in view.find(Where(archived=None, parent=waiting.pop())):
            if entry.id not in found and slug in (None, entry.domain):
                found[entry.id] = None
                waiting.append(entry.id)
    return list(found)[1:]


def with_domain_in_header(note: Note, name: str | None) -> str:
    header, text = markup.split_header(note.content)
    if "domain:" not in header or note.protected or not note.is_html:
        return note.content
    line = blocks(header)[0]
    kind, *_, last = line.text.split(" · ")
    dated = [last] if kind != "sources" and not last.startswith("domain:") else []
    named = [f"domain: {name}"] if name else []
    return markup.remark(" · ".join([kind, *named, *dated])) + header[line.end :] + text
