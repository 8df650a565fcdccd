"""The checks that look across the brain: at titles, relations, age, claims and seals."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from brain.caller import CLI, OWNER, SYSTEM
from brain.clock import add_days, days_between, milliseconds
from brain.policy.core.values import Ageing
from brain.policy.history import seals
from brain.policy.projects import claims
from brain.policy.read import graph
from brain.policy.upkeep import body_checks, traits
from brain.policy.upkeep.finding import Check, Finding, Flagged, flag, named
from brain.policy.upkeep.title_checks import TITLED, title_findings
from brain.store import During, Entry, Revision, View, Where

_MANY_REVISIONS = 60
_MANY_ENTRIES = 25
_WATCHED_SIZE = 20_000
_GROWTH = 1.3
_DAY = 86_400_000
_CLAIM_CHECKS: dict[str, tuple[Check, str]] = {
    "broken": ("claim_broken", "Its last check failed. Correct the notes that rely on it."),
    "lapsed": ("claim_lapsed", "It is due to be checked again."),
    "unverified": ("claim_unverified", "It has never been checked."),
}


def deep_findings(view: View, ageing: Ageing, subject: str | None) -> tuple[int, list[Finding | Flagged]]:
    """How many notes were looked at, and what is wrong with them."""
    maintained = Where(typed=True, records=False, without_kinds=["log"], subject=subject)
    titled = Where(kinds=TITLED, subject=subject)
    found = [
        *_bodies(view, maintained),
        *title_findings(view, titled),
        *_relations(view, Where(kinds=["user", "information"], subject=subject)),
        _age(view, ageing, titled),
        *_weight(view, maintained),
        *_claims(view, view.find(Where(kinds=["claim"], subject=subject))),
        *(_deletions(view, ageing) if subject is None else ()),
    ]
    return view.count(maintained), found


def seal_findings(view: View, report: seals.Report) -> Iterator[Finding]:
    for each in report.broken:
        entry = view.entry(each.note_id)
        fix = f'history(noteId="{each.note_id}") shows who changed it; tell the owner'
        yield Finding(
            "broken_seal", each.note_id, entry.title if entry else f"[{each.day}]", each.detail, fix
        )


def _finding(check: Check, entry: Entry, detail: str, fix: str) -> Finding:
    return Finding(check, entry.id, entry.title, detail, fix)


def _bodies(view: View, maintained: Where) -> Iterator[Finding | Flagged]:
    def advice(check: Check, entry: Entry) -> tuple[str, str]:
        # A limited caller may be shown a body without the fault that the whole one has.
        unseen = "The owner can see why.", "leave it to the owner"
        return body_checks.faults(view.require(entry.id)).get(check, unseen)

    for check in body_checks.CHECKS:
        yield flag(view, check, view.ids(replace(maintained, trait=check)), partial(advice, check))
    for entry in view.find(replace(maintained, trait=traits.UNCHECKED)):
        for check, (detail, fix) in body_checks.faults(view.require(entry.id)).items():
            yield _finding(check, entry, detail, fix)


def _relations(view: View, linkable: Where) -> Iterator[Flagged]:
    def advice(detail: str, entry: Entry) -> tuple[str, str]:
        return detail, f'connect(fromNoteId="{entry.id}", relation=…, toNoteId=…)'

    edges = graph.edges_of(view)
    sources, targets = {edge.source for edge in edges}, {edge.target for edge in edges}
    silent = [each for each in view.ids(linkable) if each not in sources]
    inbound, alone = (
        [each for each in silent if each in targets],
        [each for each in silent if each not in targets],
    )
    yield flag(view, "inbound_only", inbound, partial(advice, "Others point at it, and it points at none."))
    yield flag(view, "no_edges", alone, partial(advice, "It is related to no other note."))


def _age(view: View, ageing: Ageing, titled: Where) -> Flagged:
    def advice(entry: Entry) -> tuple[str, str]:
        fix = f'revise it, or maintain(ack=["{entry.id}"]) if it still holds'
        return f"Untouched for {days_between(entry.updated, view.today)} days.", fix

    old = view.ids(replace(titled, updated_until=add_days(view.today, -ageing.stale_after - 1)))
    eternal = set(view.ids(Where(statuses=["eternal"]))) if old else ()
    return flag(view, "stale", [each for each in old if each not in eternal], advice)


def _weight(view: View, maintained: Where) -> Iterator[Finding]:
    week_ago = milliseconds(view.now) - 7 * _DAY
    children = view.crowded(Where(kinds=["threadEntry"]), _MANY_ENTRIES)
    for entry in view.find(replace(maintained, ids=children)):
        fix = f'resolve(noteId="{entry.id}", outcome=…) and open a narrower thread'
        yield _finding("many_entries", entry, f"{children[entry.id]} entries.", fix)
    for entry in view.find(replace(maintained, least_version=_MANY_REVISIONS + 1)):
        if (edits := view.log.count(During(note_id=entry.id, edited=True))) > _MANY_REVISIONS:
            fix = f'split(noteId="{entry.id}", sections=[…], into=…) what changes often'
            yield _finding("many_revisions", entry, f"{edits} revisions.", fix)
    for entry in view.find(replace(maintained, least_size=_WATCHED_SIZE)):
        was = view.log.revisions(During(note_id=entry.id, until=week_ago), limit=1) or view.log.revisions(
            During(note_id=entry.id), newest_first=False, limit=1
        )
        if was and entry.size >= was[0].size * _GROWTH:
            detail = f"From {was[0].size:,} to {entry.size:,} characters since {was[0].day}."
            yield _finding("fast_growth", entry, detail, f'split(noteId="{entry.id}", sections=[…], into=…)')


def _claims(view: View, notes: list[Entry]) -> Iterator[Finding]:
    for entry in notes:
        note, fix = view.require(entry.id), f'claim(claimId="{entry.id}", holds=…, evidence=…)'
        if known := _CLAIM_CHECKS.get(claims.state_of(note, view.today)):
            yield _finding(known[0], entry, known[1], fix)
        for edge in view.edges(source=entry.id, name="derivedFrom") if note.has("verified") else ():
            source = view.entry(edge.target)
            if source and source.modified_at > entry.modified_at:
                detail = f"{named(source.title, source.id)} changed after the last check."
                yield Finding("claim_source_changed", entry.id, entry.title, detail, fix, source.id)


def _deletions(view: View, ageing: Ageing) -> Iterator[Finding]:
    since = milliseconds(view.now) - ageing.deletion_catchup * _DAY
    seen = set(view.state("erased") or ())
    for each in view.log.revisions(During(action="deleted", since=since, without_client_id=SYSTEM.id)):
        if each.note_id not in seen and view.entry(each.note_id) is None and not _is_no_loss(view, each):
            fix = f"undo(changeId={each.change_id}) if that was a mistake"
            yield Finding(
                "deleted", each.note_id, each.title, f"Deleted on {each.day} by {each.client}.", fix
            )
        seen.add(each.note_id)  # only its last deletion counts


def _is_no_loss(view: View, deletion: Revision) -> bool:
    # An undo deletes what a change made. That needs a look only if a client took back another's work.
    if view.log.targets(deletion.change_id):
        made = During(note_id=deletion.note_id, action="created", client_id=deletion.client_id)
        return deletion.client_id in (OWNER.id, CLI.id) or bool(view.log.revisions(made, limit=1))
    # A device that adopts another's tree replaces its own fixed notes by their namesakes.
    return bool(
        view.log.revisions(During(change_id=deletion.change_id, title=deletion.title, action="created"))
    )
