"""A private file leaves the vault once it is taken in, but an editor that still has it open saves it again."""

import re
from dataclasses import replace

from brain.document import keep_attachment_links
from brain.document.text import to_text
from brain.policy.core import markup
from brain.store import During, Note, Transaction, Where
from brain.vault.tree import Tree


def earlier_draft(tx: Transaction, note: Note, files: Tree) -> Note | None:
    """The private note that an earlier save of this file made, if nothing but the vault has written to it."""
    parent = tx.entry(note.parents[0])
    if not (note.has("private") or (parent and parent.private)):
        return None
    for entry in tx.find(Where(parent=note.parents[0], title=note.title)):
        if entry.private and files.places.get(entry.id) in (None, files.places.get(note.id)):
            tools = {each.tool for each in tx.log.revisions(During(note_id=entry.id))}
            if tools == {tx.journal.tool} and _continues(draft := tx.require(entry.id), note):
                return draft
    return None


def redrafted(draft: Note, note: Note) -> Note:
    """The draft's attachments stay, since their files left the vault with it."""
    return replace(
        note.with_labels(created=draft.label("created")),
        content=keep_attachment_links(draft.content, note.content),
        attachments=tuple({each.id: each for each in (*draft.attachments, *note.attachments)}.values()),
    )


def _continues(draft: Note, note: Note) -> bool:
    """The name alone proves nothing: editors call every new file Untitled. So half of the words must stay."""
    was, now = (
        set(re.findall(r"\w+", to_text(markup.split_header(each.content)[1]))) for each in (draft, note)
    )
    return 2 * len(was & now) >= len(was)
