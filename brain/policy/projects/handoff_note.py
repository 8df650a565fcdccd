"""A hand-off's sections in its note. An edit leaves alone what a person wrote beside the items that it changes."""

import re
from collections.abc import Collection

from brain.document import (
    Block,
    Heading,
    Item,
    append_items,
    blocks,
    build_item,
    build_list,
    build_table,
    edit_section,
    escape,
    find_section,
    headings,
    list_items,
    replace_row,
    splice,
    tables,
    to_markdown,
)
from brain.policy.core import markup
from brain.policy.projects.handoff_state import PARTS, Entry, Slot
from brain.store.keys import title_key

_WORKSTREAM = re.compile(r"workstream ?: ?(.+)", re.IGNORECASE)
_EMPTY_LIST = re.compile(r"<([uo]l)\b[^>]*>\s*</\1>")
_COMPLETED_KEPT = 10


def workstreams(html: str) -> dict[str, Heading]:
    """By name. Of two that a person named alike, the second gets a number."""
    found: dict[str, Heading] = {}
    for heading in headings(html):
        if heading.level == 2 and (named := _WORKSTREAM.fullmatch(heading.text)):
            found[f"{named[1]} ({heading.occurrence})" if heading.occurrence > 1 else named[1]] = heading
    return found


def workstream_named(html: str, name: str) -> str:
    """As the note spells it, if it has it."""
    return next((each for each in workstreams(html) if title_key(each) == title_key(name)), name)


def sections(html: str) -> dict[Slot, Heading]:
    """Each is looked for with the other workstreams blanked out, so that offsets hold."""
    scopes = {"": html}
    for name, each in workstreams(html).items():
        scopes[name] = " " * each.body_start + html[each.body_start : each.end]
        scopes[""] = scopes[""][: each.body_start].ljust(each.end) + scopes[""][each.end :]
    return {
        Slot(name, part): heading
        for name, scope in scopes.items()
        for part in PARTS
        if (part.is_progress or not name) and (heading := find_section(scope, f"## {part.heading}"))
    }


def entries(html: str) -> list[Entry]:
    return [
        entry
        for slot, heading in sections(html).items()
        for entry in _entries(html[heading.body_start : heading.end], slot)
    ]


def other_text(html: str) -> list[str]:
    """The blocks, as Markdown, that are no part of the state."""
    found, ours = sections(html), {each.start for each in workstreams(html).values()}
    header = len(html) - len(markup.split_header(html)[1])

    def is_read(start: int, tag: str) -> bool:
        return any(
            start == each.start
            or (
                each.start < start < each.end
                and (
                    slot.part.shape == "text"
                    or tag in (("figure", "table") if slot.part.columns else ("p", "ul", "ol"))
                )
            )
            for slot, each in found.items()
        )

    rest = (each for each in blocks(html) if each.start >= header and each.start not in ours)
    return [to_markdown(each.html) for each in rest if each.text and not is_read(each.start, each.tag)]


def merged(html: str, slot: Slot, given: list[Entry]) -> str:
    heading = sections(html).get(slot)
    body = html[heading.body_start : heading.end] if heading else ""
    old, shape = _entries(body, slot), slot.part.shape
    if given == old:
        return html
    if shape == "text":
        lines = (line for each in given for line in each.cells[0].splitlines())
        new = markup.joined(*(f"<p>{escape(line)}</p>" for line in lines))
    elif shape == "list":
        new = build_list(_items(given)) if given else ""
    else:
        new = _with_rows(body, slot, given) if slot.part.columns else _with_items(body, slot, given)
    return html if new == body else _with_body(html, slot, new)


def without(html: str, slot: Slot, gone: Collection[Entry]) -> str:
    if (heading := sections(html).get(slot)) is None:
        return html
    return _with_body(html, slot, _without(html[heading.body_start : heading.end], slot, gone))


def without_workstream(html: str, name: str) -> str:
    heading = workstreams(html).get(name)
    return edit_section(html, heading, "remove", "") if heading else html


def _entries(body: str, slot: Slot) -> list[Entry]:
    if slot.part.shape == "text":
        text = "\n".join(block.text for block in blocks(body) if block.text)
        return [Entry(slot, (text,))] if text else []
    if slot.part.columns:
        rows = (row for table in tables(body) for row in table.rows)
        return [_row(slot, row.cells) for row in rows if row.cells and not row.is_placeholder]
    lines = [item.text for item in list_items(body)]
    lines += [block.text for block in blocks(body) if block.tag == "p" and block.text]
    return [Entry(slot, (line,)) for line in lines]


def _row(slot: Slot, cells: tuple[str, ...]) -> Entry:
    if slot.part.shape == "mapping":
        return Entry(slot, (cells[0], " ".join(cells[1:]).strip()))
    return Entry(slot, _padded(cells, len(slot.part.columns))[: len(slot.part.columns)])


def _padded(cells: tuple[str, ...], width: int) -> tuple[str, ...]:
    return cells + ("",) * (width - len(cells))


def _items(given: Collection[Entry]) -> list[str]:
    return [build_item(escape(each.cells[0])) for each in given]


def _with_items(body: str, slot: Slot, given: list[Entry]) -> str:
    known = {each.key: each for each in _entries(body, slot)}
    if not (new := [each for each in given if known.setdefault(each.key, each) is each]):
        return body
    loose = [block for block in blocks(body) if block.tag == "p" and block.text]
    items = [build_item(re.sub(r"^<p\b[^>]*>|</p>$", "", block.html)) for block in loose]
    for block in reversed(loose):
        body = splice(body, block.start, block.end, "")
    if slot.part.shape == "union":
        return append_items(body, items + _items(new))
    # What this save names is the last to be dropped, or repeating the save would change the list.
    named = {each.key: at for at, each in enumerate(given)}
    dropped = {known[key] for key in sorted(known, key=lambda key: named.get(key, -1))[:-_COMPLETED_KEPT]}
    return _without(append_items(body, items + _items([e for e in new if e not in dropped])), slot, dropped)


def _with_rows(body: str, slot: Slot, given: list[Entry]) -> str:
    old = {each.key: each.cells for each in _entries(body, slot)}
    new, width = dict(old), len(slot.part.columns)
    for each in given:
        was = new.get(each.key, each.cells)
        filled = (cell or before for cell, before in zip(each.cells[1:], was[1:], strict=True))
        new[each.key] = each.cells if slot.part.shape == "mapping" else (was[0], *filled)
    if new == old:
        return body
    every = tables(body)
    rows = [row for table in every for row in table.rows if row.cells and not row.is_placeholder]
    header = [name.title() for name in slot.part.columns]
    if not rows or any(len(row.cells) < width for row in rows):
        for table in reversed(every):
            body = splice(body, table.start, table.end, "")
        return markup.appended(body, build_table(header, new.values()))
    if added := [_padded(cells, len(rows[-1].cells)) for key, cells in new.items() if key not in old]:
        built = build_table([""] * len(added[0]), added)
        made = tables(built)[0].rows
        body = body[: rows[-1].end] + built[made[0].start : made[-1].end] + body[rows[-1].end :]
    for row in reversed(rows):
        if new[key := _row(slot, row.cells).key] != old[key]:
            own_columns = row.cells[width:] if slot.part.shape == "table" else ()
            body = replace_row(body, row, _padded(new[key] + own_columns, len(row.cells)))
    return body


def _without(body: str, slot: Slot, gone: Collection[Entry]) -> str:
    if slot.part.shape == "text":
        return ""
    if slot.part.columns:
        rows = (row for table in tables(body) for row in table.rows if row.cells)
        body = _cut(body, [(row.start, row.end) for row in rows if _row(slot, row.cells) in gone])
        return _cut(body, [(table.start, table.end) for table in tables(body) if not table.rows])
    lines: list[Item | Block] = [*list_items(body), *(block for block in blocks(body) if block.tag == "p")]
    spans = [(each.start, each.end) for each in lines if Entry(slot, (each.text,)) in gone]
    return _EMPTY_LIST.sub("", _cut(body, spans))


def _cut(body: str, spans: list[tuple[int, int]]) -> str:
    """In one pass, since removing many items one by one would parse the body for each."""
    kept, at = [], 0
    for start, end in sorted(spans):
        kept.append(body[at:start])
        at = max(at, end)
    return "".join(kept) + body[at:]


def _with_body(html: str, slot: Slot, body: str) -> str:
    """A section that is left empty goes, and so does a workstream."""
    found, body = sections(html), body.strip()
    if heading := found.get(slot):
        html = edit_section(html, heading, "replace" if body else "remove", body)
        stream = workstreams(html).get(slot.workstream)
        is_empty = stream and not html[stream.body_start : stream.end].strip()
        return without_workstream(html, slot.workstream) if is_empty else html
    if not body:
        return html
    if not slot.workstream:
        return markup.appended(html, f"<h2>{slot.part.heading}</h2>\n{body}")
    section = f"<h3>{slot.part.heading}</h3>\n{body}"
    if stream := workstreams(html).get(slot.workstream):
        return edit_section(html, stream, "append", section)
    # Before the facts, since a briefing that is short of room keeps a note's beginning.
    lasting = (each.start for slot, each in found.items() if not slot.part.is_progress and each.level == 2)
    at = min(lasting, default=len(html))
    return splice(html, at, at, f"<h2>Workstream: {escape(slot.workstream)}</h2>\n{section}")
