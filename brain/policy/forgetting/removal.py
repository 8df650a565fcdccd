"""`forget(about=…)`: the preview, and the one change that takes out what a client may.

The call's `reason` is not stored.
"""

from collections import Counter
from collections.abc import Collection
from dataclasses import replace
from typing import Literal, NamedTuple, NotRequired

from typing_extensions import TypedDict

from brain.errors import BrainError
from brain.hints import joined, needing
from brain.kinds import FORGOTTEN, SINGLETONS, WHOLLY
from brain.policy.core import layout
from brain.policy.documents import pages
from brain.policy.forgetting import marks, mentions
from brain.policy.forgetting.mentions import Found
from brain.policy.forgetting.names import Names
from brain.policy.forgetting.pointers import pointers_to
from brain.policy.history.erase import held_by
from brain.policy.write.lifecycle import archived
from brain.store import EVERYTHING, Transaction, View
from brain.store.keys import id_from

# "hide" is for text that is only in earlier versions. What "stays" is for the owner to erase.
Action = Literal["archive", "remove passages", "hide", "stays", "keep"]

_PAGE = 8000  # characters
_EXCERPT = 160
_MOST_EXCERPTS = 20
_ORDER: tuple[Action, ...] = ("archive", "remove passages", "hide", "stays", "keep")


class Row(TypedDict):
    id: str
    title: str
    kind: str
    action: Action
    passages: NotRequired[list[str] | None]
    morePassages: NotRequired[int | None]
    earlierPassages: NotRequired[int | None]  # only in earlier versions
    notesInside: NotRequired[int | None]  # which are archived with it


class Report(TypedDict):
    ok: bool
    dryRun: NotRequired[bool]
    names: list[str]
    counts: dict[str, int]  # of notes and conversations, by action
    found: NotRequired[list[Row]]
    nextOffset: NotRequired[int | None]
    confirm: NotRequired[str | None]
    changeId: NotRequired[int]
    remains: NotRequired[dict[str, int]]
    link: NotRequired[str]
    hint: str


class Step(NamedTuple):
    found: Found
    action: Action
    inside: int = 0

    @property
    def is_change(self) -> bool:
        return self.action in ("archive", "remove passages", "hide")

    @property
    def shown(self) -> str:
        """All that the preview promises of it. An edit elsewhere in the note changes nothing here."""
        texts = (each.key for each in self.found.present)
        return id_from(self.found.id, self.action, str(self.inside), *texts)


class Plan(NamedTuple):
    names: Names
    steps: list[Step]
    is_too_common: bool
    pointers: dict[str, str]
    short_forms: list[str]
    unread: int  # documents

    @property
    def token(self) -> str | None:
        changes = [each.shown for each in self.steps if each.is_change]
        return id_from(*changes) if changes and not self.is_too_common else None

    @property
    def counts(self) -> dict[str, int]:
        return dict(Counter(each.action for each in self.steps))


def plan(view: View, names: Names, keep: Collection[str]) -> Plan:
    found = mentions.everywhere(view, names)
    if unknown := set(keep) - {each.id for each in found}:
        detail = f"keep has {min(unknown)[:80]!r}, which is not among what was found."
        raise BrainError("invalid_value", detail, "Give ids from the preview.")
    steps = [Step(each, "keep") if each.id in keep else _step(view, each, names) for each in found]
    # What an archived note holds goes with it, and comes back with it.
    holders = [each.found.id for each in steps if each.inside]
    held = {note_id for holder in holders for note_id in held_by(view, holder)[1:]}
    if kept := held.intersection(keep):
        detail = f"{min(kept)} lies inside a note that would be archived."
        raise BrainError("invalid_value", detail, "Add that note's id to keep.")
    steps = [each for each in steps if each.found.id not in held]
    steps.sort(key=lambda each: _ORDER.index(each.action))
    is_too_common = mentions.is_too_common(view, [each for each in found if each.id not in keep])
    gone = held | {each.id for each in found if each.is_about}
    short_forms, status = mentions.short_forms(view, names, gone), pages.backlog(view)
    unread = status["pending"] + status["unsearchable"] if status else 0
    return Plan(names, steps, is_too_common, pointers_to(names, found), short_forms, unread)


def preview(planned: Plan, offset: int) -> Report:
    rows, size = [], 0
    for step in planned.steps[offset:]:
        if size > _PAGE:
            break
        rows.append(_row(step, planned.names))
        size += len(str(rows[-1]))
    end = offset + len(rows)
    if planned.token:
        advice = (
            "Show the user this. If they agree, repeat the call with confirm. "
            "Only these names were looked for: add any short forms to about. "
            "To spare notes, preview again with keep=[ids]."
        )
    elif planned.is_too_common:
        advice = "Too much of the brain has this name to forget it in one call. Give a fuller name."
    else:
        advice = (
            "There is nothing for you to remove." if planned.steps else "Nothing that you can see has it."
        )
    short = f"Also in notes, and not looked for: {', '.join(planned.short_forms)}." * bool(
        planned.short_forms
    )
    unread = f"Documents not looked in, as unreadable or still being read: {planned.unread}." * bool(
        planned.unread
    )
    more = f"For the rest of the list, repeat the call with offset={end}." * (end < len(planned.steps))
    return {
        "ok": True,
        "dryRun": True,
        "names": planned.names.each,
        "counts": planned.counts,
        "found": rows,
        "nextOffset": end if more else None,
        "confirm": planned.token,
        "hint": joined("Nothing was changed.", advice, short, unread, more),
    }


def apply(tx: Transaction, planned: Plan, token: str) -> Report:
    """The plan was made outside the write lock, so a note that has changed since is looked at again."""
    names, changes = planned.names, [each for each in planned.steps if each.is_change]
    found = (
        each if tx.entry(each.id) == each.entry else mentions.in_note(tx, each.id, names)
        for each, *_ in changes
    )
    steps = [_step(tx, each, names) for each in found if each]
    if planned._replace(steps=steps).token != token:
        raise BrainError(
            "version_conflict",
            "Nothing was changed: confirm is not that of a preview of what there is to forget now.",
            "Repeat the call without confirm, for a new preview.",
        )
    for step in steps:
        _carry_out(tx, step, names)
    return {
        "ok": True,
        "names": names.each,
        "counts": planned.counts,
        "changeId": tx.change_id,
        "remains": dict(Counter(_remnant(each) for each in planned.steps)),
        "hint": joined(
            "Nothing is erased: remains counts what still has the text.",
            "recall can still find it in records and conversations." * ("stays" in planned.counts),
            needing("undo", "undo(changeId) takes this back."),
        ),
    }


def _step(view: View, found: Found, names: Names) -> Step:
    note = found.entry and view.require(found.id)
    if not note or note.is_record or note.protected or found.is_derived:
        return Step(found, "stays")
    if layout.place_of(view, note.id) and note.kind not in SINGLETONS:
        return Step(found, "stays")
    known = marks.forgotten_in(note)
    if found.is_about:
        inside = view.count(replace(EVERYTHING, ids=held_by(view, note.id)[1:]))
        is_done = note.archived and WHOLLY in known
        return Step(found, "stays" if is_done else "archive", inside)
    if found.present:
        return Step(found, "remove passages")
    return Step(found, "hide" if _digests(found, note.is_html, names) - known else "stays")


def _carry_out(tx: Transaction, step: Step, names: Names) -> None:
    note = tx.require(step.found.id)
    if step.action == "archive":
        tx.save((note if note.archived else archived(note, tx.today)).with_values(FORGOTTEN, [WHOLLY]))
        return
    digests = _digests(step.found, note.is_html, names) - marks.forgotten_in(note)
    rest = mentions.without(note, names, {each.key for each in step.found.present})
    tx.save(rest.with_values(FORGOTTEN, [" ".join(sorted(digests))] if digests else []))


def _digests(found: Found, is_html: bool, names: Names) -> set[str]:
    return {each for body in found.bodies for each in marks.digests_for(body, is_html, names)}


def _row(step: Step, names: Names) -> Row:
    found = step.found
    present = [each for each in found.present if each.place not in ("title", "block")]
    present.sort(key=lambda each: each.place != "text")
    # Each passage that goes is shown. Of the rest, one passage tells whether it is the right person.
    shown = present[: _MOST_EXCERPTS if step.action == "remove passages" else int(not found.is_derived)]
    return {
        "id": found.id,
        "title": found.title,
        "kind": found.kind,
        "action": step.action,
        "passages": [each.text if each.file else _excerpt(each.text, names) for each in shown] or None,
        "morePassages": len(present) - len(shown) or None,
        "earlierPassages": len(found.earlier) or None,
        "notesInside": step.inside or None,
    }


def _excerpt(text: str, names: Names) -> str:
    size = f" [{len(text)} characters in all]" * (len(text) > _EXCERPT)
    return mentions.excerpt(text, names, _EXCERPT) + size


def _remnant(step: Step) -> str:
    found = step.found
    if found.kind == "conversation":
        return "conversations"
    if found.is_derived:
        return "logs"
    if not found.entry:
        return "deleted notes"
    if found.entry.is_record:
        return "records"
    if step.action == "archive" or (found.is_about and found.entry.archived):
        return "archived notes"
    return "notes" if found.present and not step.is_change else "notes' earlier versions"
