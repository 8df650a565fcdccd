"""Checks on one note's text. They run at every write, so a quick screen comes before each."""

import re
from collections.abc import Callable
from itertools import pairwise

from brain.document import (
    PLACEHOLDER,
    duplicate_headings,
    find_section,
    headings,
    is_double_escaped,
    splice,
    tables,
    to_text,
    unbalanced_tags,
)
from brain.kinds import SINGLETONS
from brain.policy.core import markup, required_sections
from brain.policy.read.inspection import OVERSIZED
from brain.policy.upkeep.finding import Check, quoted
from brain.store import Note

Advice = tuple[str, str]  # a fault's detail, and a fix in which @ stands for the note's id

_TIMELESS = (*SINGLETONS, "user", "information")
_STUB = 120
_MANY_SECTIONS = 25
_LONG_SECTION = 8_000
_MANY_DATES = 4
_TAG = re.compile(r"<(?!hr|br|img|input|col[ >])(/?\w+)")
_HEADING = re.compile(r"<h[2-4][ >]")
_DATE = re.compile(r"-\d\d-\d\d")
_WHOLE_DATE = re.compile(r"\b\d{4}-\d\d-\d\d\b")
_SPLIT = 'split(noteId="@", sections=[…], into=…)'


def faults(note: Note) -> dict[Check, Advice]:
    """The detail and the fix of each fault."""
    if not (note.is_html and note.content):
        return {}
    return {
        check: (advice[0], advice[1].replace("@", note.id, 1))
        for check, find in CHECKS.items()
        if (advice := find(note))
    }


def _double_escaped(note: Note) -> Advice | None:
    html = note.content
    if ("&amp;" in html or "&lt;" in html) and is_double_escaped(html):
        return "Markup shows as text.", 'maintain(repair=["@"])'
    return None


def _unbalanced_tags(note: Note) -> Advice | None:
    if not _nests(note.content) and (tags := unbalanced_tags(note.content)):
        return f"Unmatched: {' '.join(tags[:5])}.", 'maintain(repair=["@"])'
    return None


def _table_mismatch(note: Note) -> Advice | None:
    html = note.content
    if "<table" in html and (rows := [row for table in tables(html) for row in table.misshapen_rows]):
        fix = f'revise(noteId="@", find={quoted(rows[0].text[:200])}, within="tr", body=…)'
        return f"{len(rows)} rows have more or fewer cells than their header.", fix
    return None


def _nests(html: str) -> bool:
    closers: list[str] = []
    for name in _TAG.findall(html):
        if name[0] != "/":
            closers.append(name)
        elif not closers or closers.pop() != name[1:]:
            return False
    return not closers


def _oversized(note: Note) -> Advice | None:
    return (f"{len(note.content):,} characters.", _SPLIT) if len(note.content) >= OVERSIZED else None


def _long_section(note: Note) -> Advice | None:
    if len(note.content) < _LONG_SECTION:
        return None
    every = headings(note.content)
    ends = pairwise([*(each.start for each in every), len(note.content)])
    size, name = max(
        ((end - start, each.text) for each, (start, end) in zip(every, ends, strict=True)), default=(0, "")
    )
    if size < _LONG_SECTION:
        return None
    return (
        f"The section {name[:80]} has {size:,} characters.",
        f'revise(noteId="@", section={quoted(name[:200])}, body=…)',
    )


def _stub(note: Note) -> Advice | None:
    if (
        len(note.content) < 5 * _STUB
        and note.kind in ("user", "information")
        and len(to_text(markup.split_header(note.content)[1])) < _STUB
    ):
        return "It says very little.", 'revise(noteId="@", body=…), or merge it into another'
    return None


def _many_sections(note: Note) -> Advice | None:
    sections = len(_HEADING.findall(note.content))
    return (f"{sections} sections.", _SPLIT) if sections >= _MANY_SECTIONS else None


def _duplicate_headings(note: Note) -> Advice | None:
    for repeat in duplicate_headings(note.content):
        if not markup.marker_of(repeat.text):
            fix = (
                f'revise(noteId="@", section={quoted(repeat.text[:200])}, occurrence={repeat.occurrence}, …)'
            )
            return f"{repeat.text[:80]} heads two sections.", fix
    return None


def _missing_sections(note: Note) -> Advice | None:
    required = required_sections.REQUIRED_SECTIONS.get(note.kind or "", ())
    if any(f"<h2>{name}</h2>" not in note.content for name in required) and (
        missing := required_sections.missing_sections(note)
    ):
        return f"It lacks {', '.join(missing)}.", f'revise(noteId="@", section="{missing[0]}", body=…)'
    return None


def _unfilled_sources(note: Note) -> Advice | None:
    if note.kind == "sources" and f"<td><em>{PLACEHOLDER}" in note.content and "<h3" in note.content:
        fix = 'revise(noteId="@", append={table:"Revision", row:"source | marker | date"})'
        return "It lists sources, and its Revision table is empty.", fix
    return None


def _dated_content(note: Note) -> Advice | None:
    if (
        note.kind in _TIMELESS
        and len(_DATE.findall(note.content)) >= _MANY_DATES
        and (dates := _dates_in_prose(note.content, note.has("register"))) >= _MANY_DATES
    ):
        return f"{dates} dates: history belongs in a thread.", 'revise(noteId="@", section=…, body=…)'
    return None


def _dates_in_prose(html: str, is_register: bool) -> int:
    html = markup.split_header(html)[1]
    spans = [(each.start, each.body_start) for each in markup.addenda(html)]
    spans += [(table.start, table.end) for table in tables(html)] if is_register else []
    for start, end in sorted(spans, reverse=True):
        html = html[:start] + html[end:]
    if current := find_section(html, "Current State"):
        html = splice(html, current.start, current.end, "")
    return len(_WHOLE_DATE.findall(to_text(html)))


# A new check joins this table and `finding.Check`, which ranks it, and checks.html, and raises `traits.FORMAT`.
CHECKS: dict[Check, Callable[[Note], Advice | None]] = {
    "double_escaped": _double_escaped,
    "unbalanced_tags": _unbalanced_tags,
    "table_mismatch": _table_mismatch,
    "oversized": _oversized,
    "long_section": _long_section,
    "stub": _stub,
    "many_sections": _many_sections,
    "duplicate_headings": _duplicate_headings,
    "missing_sections": _missing_sections,
    "unfilled_sources": _unfilled_sources,
    "dated_content": _dated_content,
}
