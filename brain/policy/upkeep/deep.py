"""The checks that look across the brain: at titles, relations, age, claims and seals."""

import re
from collections import Counter
from collections.abc import Iterator

from brain.caller import SYSTEM
from brain.clock import add_days, days_between, milliseconds
from brain.policy import claims, graph, seals
from brain.policy.upkeep.bodies import body_findings
from brain.policy.upkeep.finding import Check, Finding, named
from brain.policy.values import Ageing
from brain.store import During, Entry, View, Where
from brain.store.keys import title_key

_TITLED = ("user", "information", "thread")
_MOST_TITLE_WORDS = 4
_MANY_REVISIONS = 60
_MANY_ENTRIES = 25
_WATCHED_SIZE = 20_000
_GROWTH = 1.3
_DAY = 86_400_000
_DATED_TITLE = re.compile(r"\b(\d{4}-\d\d(-\d\d)?|run \d+|v\d+(\.\d+)*)\b")
_CLAIM_CHECKS: dict[str, tuple[Check, str]] = {
    "broken": ("claim_broken", "Its last check failed. Correct the notes that rely on it."),
    "lapsed": ("claim_lapsed", "It is due to be checked again."),
    "unverified": ("claim_unverified", "It has never been checked."),
}


def deep_findings(view: View, ageing: Ageing, subject: str | None) -> tuple[int, list[Finding]]:
    """How many notes were looked at, and what is wrong with them."""
    notes = view.find(Where(typed=True, records=False, without_kinds=["log"], subject=subject))
    found = list(body_findings(view, notes))
    titled = [each for each in notes if each.kind in _TITLED]
    found += _titles(titled)
    found += _relations(view, [each for each in titled if each.kind != "thread"])
    found += _age(view, ageing, titled)
    found += _weight(view, notes)
    found += _claims(view, [each for each in notes if each.kind == "claim"])
    if subject is None:
        found += _deletions(view, ageing)
    return len(notes), found


def seal_findings(view: View, report: seals.Report) -> Iterator[Finding]:
    for each in report.broken:
        entry = view.entry(each.note_id)
        fix = f'history(noteId="{each.note_id}") shows who changed it; tell the owner'
        yield Finding(
            "broken_seal", each.note_id, entry.title if entry else f"[{each.day}]", each.detail, fix
        )


def _finding(check: Check, entry: Entry, detail: str, fix: str) -> Finding:
    return Finding(check, entry.id, entry.title, detail, fix)


def _titles(notes: list[Entry]) -> Iterator[Finding]:
    first: dict[tuple[str | None, str], Entry] = {}
    keyed = [(each, title_key(each.title)) for each in notes]
    for entry, key in keyed:
        if (twin := first.setdefault((entry.parent, key), entry)) is not entry:
            fix = f'merge it into {twin.id}, then forget(noteId="{entry.id}")'
            yield _finding("duplicate_title", entry, f"{named(twin.title, twin.id)} has the same title.", fix)
    for entry, key in keyed:
        words = key.split()
        for count in range(2, len(words)):
            if other := first.get((entry.parent, " ".join(words[:count]))):
                yield _to_rename(
                    "overlapping_title", entry, f"It may belong in {named(other.title, other.id)}."
                )
                break
        if _DATED_TITLE.search(key):
            yield _to_rename("dated_title", entry, "A date, run or version in a title goes out of date.")
        elif len(words) > _MOST_TITLE_WORDS:
            yield _to_rename("long_title", entry, f"{len(words)} words.")


def _to_rename(check: Check, entry: Entry, detail: str) -> Finding:
    return _finding(check, entry, detail, f'revise(noteId="{entry.id}", title=…)')


def _relations(view: View, notes: list[Entry]) -> Iterator[Finding]:
    edges = graph.meaningful(view.edges())
    sources, targets = {edge.source for edge in edges}, {edge.target for edge in edges}
    for entry in notes:
        if entry.id not in sources:
            fix = f'connect(fromNoteId="{entry.id}", relation=…, toNoteId=…)'
            if entry.id in targets:
                yield _finding("inbound_only", entry, "Others point at it, and it points at none.", fix)
            else:
                yield _finding("no_edges", entry, "It is related to no other note.", fix)


def _age(view: View, ageing: Ageing, notes: list[Entry]) -> Iterator[Finding]:
    fresh_from = add_days(view.today, -ageing.stale_after)
    for entry in notes:
        if entry.updated < fresh_from and entry.status != "eternal":
            fix = f'revise it, or maintain(ack=["{entry.id}"]) if it still holds'
            yield _finding(
                "stale", entry, f"Untouched for {days_between(entry.updated, view.today)} days.", fix
            )


def _weight(view: View, notes: list[Entry]) -> Iterator[Finding]:
    children = Counter(each.parent for each in view.find(Where(kinds=["threadEntry"])))
    week_ago = milliseconds(view.now) - 7 * _DAY
    for entry in notes:
        if children.get(entry.id, 0) > _MANY_ENTRIES:
            fix = f'resolve(noteId="{entry.id}", outcome=…) and open a narrower thread'
            yield _finding("many_entries", entry, f"{children[entry.id]} entries.", fix)
        if (
            entry.version > _MANY_REVISIONS
            and (edits := view.log.count(During(note_id=entry.id, edited=True))) > _MANY_REVISIONS
        ):
            fix = f'split(noteId="{entry.id}", sections=[…], into=…) what changes often'
            yield _finding("many_revisions", entry, f"{edits} revisions.", fix)
        if entry.size >= _WATCHED_SIZE:
            was = view.log.revisions(During(note_id=entry.id, until=week_ago), limit=1) or view.log.revisions(
                During(note_id=entry.id), newest_first=False, limit=1
            )
            if was and entry.size >= was[0].size * _GROWTH:
                detail = f"From {was[0].size:,} to {entry.size:,} characters since {was[0].day}."
                yield _finding(
                    "fast_growth", entry, detail, f'split(noteId="{entry.id}", sections=[…], into=…)'
                )


def _claims(view: View, notes: list[Entry]) -> Iterator[Finding]:
    for entry in notes:
        note, fix = view.require(entry.id), f'claim(claimId="{entry.id}", holds=…, evidence=…)'
        if known := _CLAIM_CHECKS.get(claims.state_of(note, view.today)):
            yield _finding(known[0], entry, known[1], fix)
        for edge in view.edges(source=entry.id, name="derivedFrom") if note.has("verified") else ():
            source = view.entry(edge.target)
            if source and source.modified_at > entry.modified_at:
                detail = f"{named(source.title, source.id)} changed after the last check."
                yield _finding("claim_source_changed", entry, detail, fix)


def _deletions(view: View, ageing: Ageing) -> Iterator[Finding]:
    since = milliseconds(view.now) - ageing.deletion_catchup * _DAY
    for each in view.log.revisions(During(action="deleted", since=since, without_client_id=SYSTEM.id)):
        if view.entry(each.note_id) is None:
            fix = f"undo(changeId={each.change_id}) if that was a mistake"
            yield Finding(
                "deleted", each.note_id, each.title, f"Deleted on {each.day} by {each.client}.", fix
            )
