"""A note's shape and its facts: `outline` and `inspect`."""

from collections import Counter
from collections.abc import Iterator
from typing import NotRequired

from typing_extensions import TypedDict

from brain.document import duplicate_headings, headings, locate, tables, unbalanced_tags
from brain.kinds import IMPORT_LABELS, IMPORTED_PATH
from brain.policy.core import paging
from brain.policy.core.values import Count
from brain.policy.read import reader
from brain.store import Note, View, Where

OVERSIZED = 40_000
_PREVIEWED_FROM = 15_000
_MOST_KEYS = 50
_MOST_MATCHES = 20
_MOST_CHILDREN = 500


class Heading(TypedDict):
    level: int
    text: str
    occurrence: int
    raw: NotRequired[str | None]


class Table(TypedDict):
    section: NotRequired[str | None]
    keys: list[str]
    moreRows: NotRequired[int | None]


class SectionPreview(TypedDict):
    section: str
    preview: str


class Outline(paging.More):
    id: str
    title: str
    size: int
    headings: list[Heading]
    sectionLevel: NotRequired[int | None]
    tables: NotRequired[list[Table] | None]
    moreTables: NotRequired[int | None]
    previews: NotRequired[list[SectionPreview] | None]
    duplicateHeadings: NotRequired[list[str] | None]
    unbalancedTags: NotRequired[list[str] | None]
    sizeWarning: NotRequired[str | None]


class Label(TypedDict):
    name: str
    value: NotRequired[str | None]


class Attachment(TypedDict):
    id: str
    title: str
    mime: str
    role: str
    size: int


class SectionCount(TypedDict):
    section: NotRequired[str | None]
    count: int


class FindReport(TypedDict):
    total: int
    blocks: int
    sections: list[SectionCount]
    matches: list[str]


class Inspection(reader.Shown):
    type: str
    mime: NotRequired[str | None]
    created: str
    modified: str
    labels: list[Label]
    attachments: NotRequired[list[Attachment] | None]
    parentNoteIds: list[str]
    childNoteIds: NotRequired[list[str] | None]
    moreChildren: NotRequired[int | None]
    findReport: NotRequired[FindReport | None]
    hint: NotRequired[str | None]


def outline(view: View, *, note_id: str, offset: Count = 0) -> Outline:
    note = view.require(note_id)
    html = note.content if note.is_html else ""
    every = headings(html)
    rows: list[Heading] = paging.fitting(
        (
            {
                "level": each.level,
                "text": each.text[:300],
                "occurrence": each.occurrence,
                "raw": raw if "<" in (raw := _inside(html[each.start : each.body_start])) else None,
            }
            for each in every[offset:]
        ),
        paging.ROOM // 3,
    )
    shown = every[offset : offset + len(rows)]
    previews = (
        SectionPreview(section=e.text[:120], preview=reader.preview(html[e.body_start : e.end], 100))
        for e in shown
    )
    found = tables(html)
    keyed: Iterator[Table] = (
        {
            "section": table.heading.text[:120] if table.heading else None,
            "keys": [
                row.cells[0][:80] for row in table.rows[:_MOST_KEYS] if row.cells and not row.is_placeholder
            ],
            "moreRows": max(len(table.rows) - _MOST_KEYS, 0) or None,
        }
        for table in found
    )
    listed = paging.fitting(keyed, paging.ROOM // 3)
    return {
        "id": note.id,
        "title": note.title,
        "size": len(note.content),
        "headings": rows,
        **paging.more(len(every), offset, len(rows)),
        "sectionLevel": min((each.level for each in every), default=None),
        "tables": listed or None,
        "moreTables": len(found) - len(listed) or None,
        "previews": paging.fitting(previews, paging.ROOM // 3) if len(html) >= _PREVIEWED_FROM else None,
        "duplicateHeadings": paging.fitting(
            dict.fromkeys(each.text[:120] for each in duplicate_headings(html)), 2_000
        )[:50]
        or None,
        "unbalancedTags": unbalanced_tags(html) or None,
        "sizeWarning": "Read it by section, or split(noteId, sections, into) it."
        if len(html) >= OVERSIZED
        else None,
    }


def inspect(
    view: View,
    *,
    note_id: str,
    content: bool = False,
    section: str | None = None,
    find: str | None = None,
    format: reader.Form | None = None,
) -> Inspection:
    note = view.require(note_id)
    children = [each.id for each in view.find(Where(archived=None, parent=note.id))]
    facts: Inspection = {
        **reader.about(view, note),
        "type": note.type,
        "mime": note.mime or None,
        "status": note.label("status"),
        "created": view.clock.stamp(note.created_at),
        "modified": view.clock.stamp(note.modified_at),
        "labels": [
            {"name": each.name, "value": each.value or None}
            for each in note.labels
            if each.name == IMPORTED_PATH or each.name not in IMPORT_LABELS
        ],
        "relations": [{"relation": each.name, "toNoteId": each.target} for each in note.relations] or None,
        "attachments": [
            {"id": each.id, "title": each.title, "mime": each.mime, "role": each.role, "size": each.size}
            for each in note.attachments
        ]
        or None,
        "parentNoteIds": list(note.parents),
        "childNoteIds": children[:_MOST_CHILDREN] or None,
        "moreChildren": max(len(children) - _MOST_CHILDREN, 0) or None,
        "findReport": _find_report(note, find) if find else None,
        "hint": None,
    }
    if content or section:
        room = max(paging.ROOM - paging.weight(facts), 2_000)
        body = reader.shown(view, note, section=section, form=format or "markdown", room=room)
        hint = "Read on with read(ids, offset)." if "nextOffset" in body else None
        return {**body, **facts, "moreRelations": None, "hint": hint}
    return facts


def _inside(heading_html: str) -> str:
    return heading_html.strip().partition(">")[2].rpartition("<")[0][:300]


def _find_report(note: Note, find: str) -> FindReport:
    found = locate(note.content, find).locations
    sections = Counter(each.heading.text[:120] if each.heading else "" for each in found)
    return {
        "total": len(found),
        "blocks": len({each.block for each in found}),
        "sections": [{"section": name or None, "count": count} for name, count in sections.most_common(50)],
        "matches": [each.excerpt for each in found[:_MOST_MATCHES]],
    }
