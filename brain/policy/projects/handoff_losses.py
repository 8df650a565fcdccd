"""What leaves a hand-off: the items that `remove` names, and what a receipt says is gone."""

from collections.abc import Iterable, Sequence
from typing import cast

from brain.errors import BrainError
from brain.hints import near_names
from brain.policy.projects import handoff_note, results
from brain.policy.projects.handoff_state import Entry, Slot, as_result
from brain.store import Note, View
from brain.store.changelog import During
from brain.store.keys import title_key

_SAVES_LOOKED_AT = 20
_MOST_NAMED = 10


def without_named(html: str, names: Sequence[str], workstream: str) -> str:
    """Each name is the whole text of an item, or a workstream's name."""
    if not names:
        return html
    present: list[Entry | str] = [*handoff_note.entries(html), *handoff_note.workstreams(html)]
    by_name: dict[str, list[Entry | str]] = {}
    for each in present:
        for name in (_text(each), _full_name(each)):
            by_name.setdefault(title_key(name), []).append(each)
    gone = [each for name in names for each in _named(by_name, name, workstream)]
    html = _without(html, {each for each in gone if isinstance(each, Entry)})
    for name in {each for each in gone if isinstance(each, str)}:
        html = handoff_note.without_workstream(html, name)
    return html


def ends_workstream(kept: str, names: Sequence[str], workstream: str, given: dict[Slot, list[Entry]]) -> bool:
    """Whether a save removes the workstream that it is in, and gives it no goal or open step."""
    is_named = {title_key(workstream), title_key(_full_name(workstream))} & set(map(title_key, names))
    goes_on = any(given[slot] for slot in given if slot.workstream and slot.part.shape != "latest")
    return bool(workstream and is_named) and not goes_on and workstream not in handoff_note.workstreams(kept)


def without_completed(html: str, given: dict[Slot, list[Entry]]) -> str:
    """What a save lists as completed leaves the lists of open work, except those that it gives too."""
    done = {(e.slot.workstream, e.key) for slot in given if slot.part.shape == "latest" for e in given[slot]}
    items = {
        each
        for each in (handoff_note.entries(html) if done else ())
        if each.slot.part.shape == "list"
        and each.slot not in given
        and (each.slot.workstream, each.key) in done
    }
    return _without(html, items)


def removed(before: str, kept: str, after: str) -> results.Removed:
    """What a save took out on purpose, leaving `kept`, and did not put back."""
    if kept == before:
        return {}
    remaining = {*handoff_note.entries(kept), *handoff_note.entries(after)}
    gone = cast(results.Removed, as_result(e for e in handoff_note.entries(before) if e not in remaining))
    texts = set(handoff_note.other_text(after))
    if other := [each for each in handoff_note.other_text(before) if each not in texts]:
        gone["otherText"] = "\n\n".join(other)
    return gone


def displaced(
    view: View, note: Note, kept: str, after: str, given: dict[Slot, list[Entry]], has_read: bool
) -> results.State:
    """What a save overwrote, less what is the caller's own. A step that only moved, or was completed, is not lost."""
    now = handoff_note.entries(after)
    said = {(each.slot.workstream, each.key) for each in now if each.slot.part.is_progress}
    rows = {(each.slot, each.key): each.cells for each in now}

    def is_lost(entry: Entry) -> bool:
        if entry.slot.part.is_progress:
            return entry.slot.part.shape != "latest" and (entry.slot.workstream, entry.key) not in said
        cells = rows.get((entry.slot, entry.key))
        return not cells or any(
            old not in ("", new) for old, new in zip(entry.cells[1:], cells[1:], strict=True)
        )

    if not (lost := [each for each in handoff_note.entries(kept) if is_lost(each)]):
        return {}
    own = _own(view, note, lost, (each for entries in given.values() for each in entries), has_read)
    return as_result(each for each in lost if each not in own)


def _without(html: str, items: set[Entry]) -> str:
    for slot in {each.slot for each in items}:
        html = handoff_note.without(html, slot, items)
    return html


def _own(view: View, note: Note, lost: list[Entry], given: Iterable[Entry], has_read: bool) -> set[Entry]:
    """Conversations may share a credential, so what it saved today is this one's only with a sign of that.

    The signs: the save names the version, or repeats something that came with that save or a later one, or
    goes on in the same workstream under the same goal.
    """
    repeated = {(each.slot.workstream, each.key) for each in given if each.slot.part.is_progress}
    has_new_goal = any(each.slot.workstream and each.slot.part.shape == "text" for each in lost)
    own, waiting, newer = set[Entry](), set(lost), set(handoff_note.entries(note.content))
    # This call's own revision is not logged yet.
    for revision in view.log.revisions(During(note_id=note.id, day=view.today), limit=_SAVES_LOOKED_AT):
        earlier = view.log.note_at(note.id, revision.version - 1)
        if not waiting or (earlier is None and revision.action != "created"):
            break
        older = set(handoff_note.entries(earlier.content if earlier else ""))
        came, newer = newer - older, older
        has_read = has_read or any((each.slot.workstream, each.key) in repeated for each in came)
        if (revision.client_id, revision.tool) == (view.caller.id, "handoff"):
            own |= {e for e in came & waiting if has_read or (e.slot.workstream and not has_new_goal)}
        waiting -= came
    return own


def _named(by_name: dict[str, list[Entry | str]], name: str, workstream: str) -> list[Entry | str]:
    found = by_name.get(key := title_key(name), [])
    found = [each for each in found if _is_within(each, workstream)] or found
    found = [each for each in found if name == _full_name(each)] or found  # Makefile beside makefile
    if len(matches := list(dict.fromkeys(map(_full_name, found)))) == 1:
        return found
    if matches:
        detail = f"{len(matches)} items of the hand-off say {name[:80]!r}. Nothing was changed."
        raise BrainError("ambiguous", detail, "Give one or more of matches.", matches=matches[:_MOST_NAMED])
    near = [each for each in by_name if key and key in each] or near_names(name, by_name)
    matches = list(dict.fromkeys(_full_name(each) for known in near for each in by_name[known]))
    raise BrainError(
        "not_found",
        f"No item or workstream of the hand-off says just {name[:80]!r}. Nothing was changed.",
        "Give one of matches." if matches else "Copy its whole text from handoff(project).",
        matches=matches[:_MOST_NAMED] or None,
    )


def _is_within(each: Entry | str, workstream: str) -> bool:
    return isinstance(each, str) or not each.slot.part.is_progress or each.slot.workstream == workstream


def _text(each: Entry | str) -> str:
    return each if isinstance(each, str) else each.cells[0]


def _full_name(each: Entry | str) -> str:
    return f"Workstream: {each}" if isinstance(each, str) else each.full_name
