"""`split`: moving sections of a note into a new sibling."""

import posixpath
from dataclasses import replace
from itertools import pairwise
from typing import Annotated, NotRequired

from annotated_types import MaxLen, MinLen
from typing_extensions import TypedDict

from brain.document import escape, linked_attachments, match_section, splice
from brain.errors import BrainError
from brain.kinds import IMPORTED_LEVELS, IMPORTED_PATH
from brain.policy.core import layout, markup, threads
from brain.policy.core.bodies import check_version, refuse_record, refuse_unreadable
from brain.policy.core.titles import clean_title
from brain.policy.core.values import Day
from brain.policy.read.reader import available_sections
from brain.policy.write import rename
from brain.policy.write.section_edits import save_held
from brain.store import Note, Transaction, Where
from brain.store.access import mentions

MOST_SECTIONS = 20
_INHERITED = ("noteType", "domain", "topic", "iconClass", "private", "expires", "threadShape")
_UNSPLITTABLE = ("domain", "sources", "claim", "log")


class Split(TypedDict):
    ok: bool
    noteId: str
    newNoteId: str
    newNoteTitle: str
    moved: list[str]
    missed: NotRequired[list[str] | None]
    remainingSize: int
    pointer: str
    version: int
    hint: NotRequired[str | None]


def split(
    tx: Transaction,
    *,
    note_id: str,
    sections: Annotated[list[str], MinLen(1), MaxLen(MOST_SECTIONS)],
    into: str,
    date: Day | None = None,
    expected_version: int | None = None,
) -> Split:
    note, title, day = tx.require(note_id), clean_title(into, "into"), date or tx.today
    layout.refuse_structural(tx, note, "split")
    refuse_record(note, "split")
    refuse_unreadable(note)
    check_version(note, expected_version)
    if not is_free_text(note):
        raise BrainError("wrong_kind", f"{note.title} cannot be split.", "Only a note of free text can.")
    found = {name: match_section(note.content, name) for name in sections}
    moving = sorted({each for each in found.values() if each}, key=lambda each: each.start)
    if not moving:
        raise BrainError(
            "no_sections_matched", "The note has none of these sections.", "Choose from available.",
            **available_sections(note.content),
        )  # fmt: skip
    if any(later.start < earlier.end for earlier, later in pairwise(moving)):
        raise BrainError(
            "overlapping_sections", "One section lies inside another.", "Name only the outer one."
        )
    rename.check_title_free(tx, title, beside=note)

    moved = markup.joined(*(note.content[each.start : each.end].strip() for each in moving))
    new = _sibling(tx, note, title, moved, day)
    html = note.content
    for each in reversed(moving):
        html = splice(html, each.start, each.end, "")
    header, text = markup.split_header(html)
    pointer = (
        f"Split {day} — moved {len(moving)} section(s) into <strong>{escape(title)}</strong> [{new.id}]."
    )
    html = header + splice(text, 0, 0, mentions.marked(f"<p><em>{pointer}</em></p>", new.id))
    left = save_held(tx, note.with_relation("references", new.id), html, day)
    return {
        "ok": True,
        "noteId": note.id,
        "newNoteId": new.id,
        "newNoteTitle": title,
        "moved": [each.text[:120] for each in moving],
        "missed": [name[:120] for name, each in found.items() if each is None] or None,
        "remainingSize": len(left.content),
        "pointer": f"Split {day} into {title} [{new.id}]",
        "version": left.version,
        "hint": "Attachments stay with the first note." if linked_attachments(moved) else None,
    }


def is_free_text(note: Note) -> bool:
    return note.kind not in _UNSPLITTABLE and note.is_html and bool(note.parents)


def _sibling(tx: Transaction, note: Note, title: str, html: str, day: str) -> Note:
    labels = [(each.name, each.value) for each in note.labels if each.name in _INHERITED] + [("created", day)]
    if path := note.label(IMPORTED_PATH):  # its file goes beside the first, in the same spelling
        labels += [(IMPORTED_PATH, posixpath.join(posixpath.dirname(path), f"{title.replace('/', ' ')}.md"))]
        labels += [(IMPORTED_LEVELS, "1")] if "1" in (note.label(IMPORTED_LEVELS) or "") else []
    if note.kind == "thread":
        html = threads.opening_body("<p>Carry on this part of an earlier thread.</p>", html, day)
        labels += [("status", "active"), ("updated", day)]
    created = tx.create(note.parents[0], title, html, labels, type=note.type)
    # A note that is filed in several places may owe its privacy to another of them.
    if tx.count(Where(archived=None, ids=[note.id, created.id], private=True)) == 1:
        created = created.with_labels(private="")
    return tx.save(replace(created, mime=note.mime))
