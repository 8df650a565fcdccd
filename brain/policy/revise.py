"""`revise`: which form of edit a call asks for, and what every form has in common."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Annotated, NamedTuple

from annotated_types import MaxLen

from brain.document import Format, SectionMode, WithinTag, diff, tables
from brain.errors import BrainError
from brain.hints import REWRITING, joined, needing
from brain.policy.core import layout, markup, paging, threads
from brain.policy.core.bodies import Intake, check_version, refuse_record, refuse_unreadable
from brain.policy.core.icons import icon_class
from brain.policy.core.values import Day, Positive, needed
from brain.policy.write import find_edits, rename, row_edits, section_edits
from brain.policy.write.find_edits import Edit
from brain.policy.write.results import Edited, Revised
from brain.policy.write.row_edits import Closure, Move, NewRow
from brain.store import Note, Transaction, View

_PREVIEW_ROOM = 10_000
_WARNINGS = 10


@dataclass(frozen=True, kw_only=True)
class _Call:
    """The arguments of `revise`, as each form takes them."""

    note_id: str | None
    body: str | None
    title: str | None
    section: str | None
    occurrence: int | None
    mode: SectionMode | None
    find: str | None
    nth: int | None
    edits: Sequence[Edit]
    within: WithinTag | None
    all: bool
    append: NewRow | None
    closure: Closure | None
    moves: Sequence[Move]
    domain: str | None
    dry_run: bool | None
    identity: str | None
    icon: str | None
    expected_version: int | None
    day: str
    intake: Intake

    @property
    def form(self) -> str | None:
        return next((name for name in _FORMS if getattr(self, name)), None)


def revise(
    tx: Transaction,
    *,
    note_id: str | None = None,
    body: str | None = None,
    title: str | None = None,
    section: str | None = None,
    occurrence: Positive | None = None,
    mode: SectionMode | None = None,
    find: str | None = None,
    nth: Positive | None = None,
    edits: Annotated[Sequence[Edit], MaxLen(100)] = (),
    within: WithinTag | None = None,
    all: bool = False,
    append: NewRow | None = None,
    closure: Closure | None = None,
    moves: Annotated[Sequence[Move], MaxLen(50)] = (),
    domain: str | None = None,
    dry_run: bool | None = None,
    strict: bool = False,
    identity: str | None = None,
    icon: str | None = None,
    date: Day | None = None,
    format: Format | None = None,
    allow_secrets: bool = False,
    expected_version: int | None = None,
) -> Revised:
    call = _Call(
        note_id=note_id, body=body, title=title, section=section, occurrence=occurrence, mode=mode, find=find,
        nth=nth, edits=edits, within=within, all=all, append=append, closure=closure, moves=moves, domain=domain,
        dry_run=dry_run, identity=identity, icon=icon, expected_version=expected_version,
        day=date or tx.today, intake=Intake(format, strict, allow_secrets),
    )  # fmt: skip
    _refuse_strays(call)
    return _FORMS[call.form].edit(tx, call) if call.form else _title_or_icon(tx, call)


def _domain(tx: Transaction, call: _Call) -> Revised:
    if call.note_id or call.title or call.icon or call.expected_version is not None:
        raise _conflict("domain edits many notes, so it takes no noteId, title, icon or expectedVersion.")
    edits = [_single_edit(call.find, call.body, None, None)] if call.find and not call.edits else call.edits
    return find_edits.across_domain(
        tx, call.domain or "", edits, call.intake, call.day, preview=call.dry_run is not False
    )


def _append(tx: Transaction, call: _Call) -> Revised:
    assert call.append
    note = _target(tx, call)
    return _finish(tx, call, note, row_edits.add_row(tx, note, call.append, call.intake, call.day))


def _moves(tx: Transaction, call: _Call) -> Revised:
    return _close_rows(tx, call, _target(tx, call), call.moves)


def _closure(tx: Transaction, call: _Call) -> Revised:
    note = _target(tx, call)
    return _close_rows(tx, call, note, [Move(needed(call.find, "find", "closure"), call.nth)])


def _within(tx: Transaction, call: _Call) -> Revised:
    assert call.within
    note, find = _target(tx, call), needed(call.find, "find", "within")
    facts = find_edits.in_element(
        tx, note, find, call.within, call.body or "", call.mode, call.nth, call.all, call.intake, call.day
    )
    return _finish(tx, call, note, facts)


def _edits(tx: Transaction, call: _Call) -> Revised:
    return _replace_text(tx, call, call.edits, listed=True)


def _find(tx: Transaction, call: _Call) -> Revised:
    edit = _single_edit(call.find or "", call.body, call.mode, call.nth)
    return _replace_text(tx, call, [edit], listed=False)


def _section(tx: Transaction, call: _Call) -> Revised:
    note, mode = _target(tx, call), call.mode or "replace"
    facts = section_edits.write_section(
        tx, note, call.section or "", call.occurrence, mode, call.body, call.intake, call.day
    )
    return _finish(tx, call, note, facts)


def _body(tx: Transaction, call: _Call) -> Revised:
    note, mode = _target(tx, call), call.mode or "append"
    facts = section_edits.write_body(tx, note, mode, call.body or "", call.identity, call.intake, call.day)
    return _finish(tx, call, note, facts)


class _Form(NamedTuple):
    edit: Callable[[Transaction, _Call], Revised]
    companions: set[str]  # the arguments that may come with it


# By the argument that chooses each form, in order of precedence.
_FORMS = {
    "domain": _Form(_domain, {"find", "body", "edits"}),
    "append": _Form(_append, set()),
    "moves": _Form(_moves, {"closure", "within", "mode"}),
    "closure": _Form(_closure, {"find", "nth", "within", "mode"}),
    "within": _Form(_within, {"find", "body", "nth", "all", "mode"}),
    "edits": _Form(_edits, {"section", "occurrence"}),
    "find": _Form(_find, {"body", "nth", "all", "mode", "section", "occurrence"}),
    "section": _Form(_section, {"body", "occurrence", "mode"}),
    "body": _Form(_body, {"mode"}),
}
_FORM_ARGUMENTS = set(_FORMS).union(*(form.companions for form in _FORMS.values()))


def _title_or_icon(tx: Transaction, call: _Call) -> Revised:
    """For a call with no form. Either may also come with any edit of one note."""
    note = _target(tx, call)
    if not call.title and not call.icon:
        hint = joined("Give body.", needing(REWRITING, "Or give section, find, edits or title."))
        raise BrainError("missing_param", "The call asks for no change.", hint)
    return _finish(tx, call, note, {"mode": "rename" if call.title else "icon"})


def _close_rows(tx: Transaction, call: _Call, note: Note, moves: Sequence[Move]) -> Revised:
    facts = row_edits.close_rows(
        tx, note, moves, call.closure, call.within, call.mode, call.identity, call.intake, call.day
    )
    return _finish(tx, call, note, facts)


def _replace_text(tx: Transaction, call: _Call, edits: Sequence[Edit], *, listed: bool) -> Revised:
    note = _target(tx, call)
    facts = find_edits.in_note(
        tx, note, edits, call.section, call.occurrence, call.intake, call.day, listed=listed
    )
    return _finish(tx, call, note, facts)


def _target(tx: Transaction, call: _Call) -> Note:
    """How every edit of one note begins."""
    note = tx.require(needed(call.note_id, "noteId", "revise"))
    check_editable(tx, note, call.form, call.mode)
    check_version(note, call.expected_version)
    if call.dry_run:
        tx.discard()
    return note


def _finish(tx: Transaction, call: _Call, before: Note, facts: Edited) -> Revised:
    """How every edit of one note ends."""
    if call.title:
        facts = {**facts, **rename.rename(tx, before.id, call.intake.text(call.title), call.day)}
    if call.icon:
        tx.save(tx.require(before.id).with_labels(iconClass=icon_class(call.icon)))
    receipt = _receipt(before, tx.require(before.id), facts, call.day, bool(call.dry_run))
    if before.kind == "thread" and threads.is_closed(before):
        receipt["hint"] = joined(receipt.get("hint"), threads.still_closed(tx, before))
    elif threads.was_reopened(tx, before.id):
        receipt["reopened"] = True
    return receipt | {"sanitized": call.intake.sanitized or None}


def _refuse_strays(call: _Call) -> None:
    form, given = call.form, {name for name in _FORM_ARGUMENTS if getattr(call, name)}
    if form is None and given:
        raise BrainError(
            "missing_param",
            f"{' and '.join(sorted(given))} cannot stand alone.",
            "Give the body, or name a section or the text to find.",
        )
    if form and (strays := given - {form} - _FORMS[form].companions):
        raise _conflict(f"{form} cannot be combined with {' or '.join(sorted(strays))}.")


def _conflict(detail: str) -> BrainError:
    return BrainError(
        "conflicting_params", f"{detail} Nothing was changed.", "Make each edit in its own call."
    )


def _single_edit(find: str, body: str | None, mode: SectionMode | None, nth: int | None) -> Edit:
    if mode not in (None, "replace", "remove") or (mode == "remove" and body):
        raise BrainError(
            "invalid_mode",
            f"find with mode={mode} has no place for the body.",
            "Add within (li, p, tr) to write beside the match, or leave out mode to replace it.",
        )
    if body is None and mode != "remove":
        raise BrainError(
            "missing_param", "find needs body.", 'Give the new text, or body="" to delete the match.'
        )
    return Edit(find, body or "", nth)


def check_editable(view: View, note: Note, form: str | None, mode: SectionMode | None) -> None:
    layout.refuse_container(view, note, "edited")
    refuse_unreadable(note)
    if note.kind == "log":
        raise BrainError(
            "protected_note", "The server writes each day's log.", "Correct the note that the log speaks of."
        )
    if form and (form, mode or "append") != ("body", "append"):
        refuse_record(note, "rewritten")
    if not note.is_html and (form not in (None, "body", "find", "edits") or note.type in ("file", "image")):
        raise BrainError(
            "wrong_kind",
            f"{note.title} is a {note.type} note, not a text note.",
            "Use body or find on plain text.",
        )


def _receipt(before: Note, after: Note, facts: Edited, day: str, dry_run: bool) -> Revised:
    ok = facts.get("replaced") != 0
    receipt: Revised = {"ok": ok, "noteId": before.id, "date": day, "mode": facts["mode"]}
    receipt = {**receipt, **facts, "version": after.version}
    if after == before and ok and facts.get("entryAction") not in ("created", "appended"):
        receipt["unchanged"] = True
    if after.is_html and after.content != before.content and not after.is_record:
        receipt["duplicateHeadings"] = _repeated_headings(after.content)[:_WARNINGS] or None
        receipt["tableShape"] = _misshapen_rows(after.content)[:_WARNINGS] or None
    if not dry_run:
        return receipt
    change = diff(before.content, after.content, 0) if after.is_html else None
    sides = (change.removed, change.added) if change else ([before.content], [after.content])
    old, new = (paging.part("\n".join(lines), room=_PREVIEW_ROOM) for lines in sides)
    return receipt | {
        "dryRun": True,
        "version": before.version,
        "before": old["content"],
        "after": new["content"],
        "moreChars": old.get("remainingChars", 0) + new.get("remainingChars", 0) or None,
    }


def _repeated_headings(html: str) -> list[str]:
    repeated = (each.text for each in markup.repeated_headings(html))
    return list(dict.fromkeys(text[:120] for text in repeated if "ddendum" not in text))


def _misshapen_rows(html: str) -> list[str]:
    return [
        f"{len(row.cells)} cells in a table of {table.width}: {row.text[:80]}"
        for table in (tables(html) if "<table" in html else ())
        for row in table.misshapen_rows
    ]
