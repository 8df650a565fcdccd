"""`maintain`: does the chores, and reports what needs judgement, most important first."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import NotRequired

from typing_extensions import TypedDict

from brain.document import repair_escaping, sanitise, unbalanced_tags
from brain.policy.core import domains, paging
from brain.policy.core.bodies import save_content
from brain.policy.core.values import Ageing, Count, Positive
from brain.policy.history import seals
from brain.policy.session import close_steps
from brain.policy.upkeep import sweep
from brain.policy.upkeep.deep import deep_findings, seal_findings
from brain.policy.upkeep.finding import CHECKS, Check, Finding, FindingRow, Flagged, named
from brain.policy.upkeep.lite import lite_findings
from brain.policy.upkeep.reviews import CONFLICT, REVIEWED, blob_id, unreviewed
from brain.store import Transaction, View, Where

_CHORES_SHOWN = 50


class SealCounts(TypedDict):
    days: int
    records: int
    broken: int


class Report(TypedDict):
    scanned: int
    flagged: list[str]
    counts: NotRequired[dict[Check, int] | None]
    findings: list[FindingRow]
    total: int
    nextOffset: NotRequired[int]
    suppressed: NotRequired[int | None]
    coverage: list[str]
    seals: NotRequired[SealCounts | None]


class Policy(TypedDict):
    dormantAfterDays: int
    archiveDormantAfterDays: int
    staleAfterDays: int
    deletionCatchupDays: int


class Maintenance(Report):
    transitions: list[str]
    fixed: list[str]
    more: NotRequired[dict[sweep.Field, int] | None]
    deleted: list[str]
    acknowledged: NotRequired[list[str] | None]
    policy: Policy
    dryRun: NotRequired[bool | None]


def maintain(
    tx: Transaction,
    ageing: Ageing,
    *,
    deep: bool = False,
    dry_run: bool = False,
    domain: str | None = None,
    ack: Sequence[str] = (),
    repair: Sequence[str] = (),
    check: Check | None = None,
    limit: Positive = 20,
    offset: Count = 0,
    conversation: str | None = None,
) -> Maintenance:
    if dry_run:
        tx.discard()
    close_steps.mark(tx, "maintain", conversation)
    repaired = [line for note_id in repair for line in _repair(tx, note_id)]
    for note in map(tx.require, ack):
        tx.save(note.with_labels(**{REVIEWED: blob_id(note.content), CONFLICT: None}))
    chores = sweep.sweep(tx, ageing) if tx.caller.grant.access != "read" else []
    if deep and tx.caller.grant.access != "read":
        # As the system: like the sweep, this mends the whole brain, whoever sets it off.
        chores += sweep.carry_out(tx, _repeated_edges(tx.system))
    done = sweep.described(chores)
    done["fixed"][:0] = repaired
    shown = {name: lines[:_CHORES_SHOWN] for name, lines in done.items()}
    subject = domains.slug_of(tx, domain) if domain else None
    return {
        "transitions": shown["transitions"],
        "fixed": shown["fixed"],
        "more": sweep.left_out(done, shown) or None,
        "deleted": [],
        **report(
            tx,
            ageing,
            deep=deep or check is not None,
            subject=subject,
            check=check,
            limit=limit,
            offset=offset,
        ),
        "acknowledged": list(ack) or None,
        "policy": {
            "dormantAfterDays": ageing.dormant_after,
            "archiveDormantAfterDays": ageing.archive_dormant_after,
            "staleAfterDays": ageing.stale_after,
            "deletionCatchupDays": ageing.deletion_catchup,
        },
        "dryRun": dry_run or None,
    }


def report(
    view: View,
    ageing: Ageing,
    *,
    deep: bool,
    subject: str | None = None,
    check: Check | None = None,
    limit: int = 20,
    offset: int = 0,
) -> Report:
    scanned, flagged, sealed = survey(view, ageing, deep=deep, subject=subject)
    unsilenced = unreviewed(view, flagged)
    counts = counted(unsilenced)
    total = counts[check] if check else counts.total()
    page = (each.row() for each in described(unsilenced, check, min(offset, total)))
    rows = paging.fitting(islice(page, min(limit, total)), paging.ROOM * 2 // 3)
    return {
        "scanned": scanned,
        "flagged": [f"{name}: {count} to look at" for name, count in counts.items()],
        "counts": dict(counts) or None,
        "findings": rows,
        "total": total,
        **paging.more(total, offset, len(rows)),
        "suppressed": sum(len(each.note_ids) for each in flagged) - counts.total() or None,
        "coverage": [
            "Every maintained note in scope."
            if deep
            else "Ageing and filing only; deep=true checks the rest."
        ],
        "seals": {"days": sealed.days, "records": sealed.records, "broken": len(sealed.broken)}
        if sealed
        else None,
    }


def survey(
    view: View, ageing: Ageing, *, deep: bool, subject: str | None = None
) -> tuple[int, list[Flagged], seals.Report | None]:
    """How many notes were looked at, every finding in order of importance, and the seals if they were checked."""
    lite, sealed = lite_findings(view), None
    if subject:
        inside = set(view.ids(Where(archived=None, subject=subject)))
        lite = [each for each in lite if each.note_id in inside]
    found: list[Finding | Flagged] = [*lite]
    if deep:
        scanned, more = deep_findings(view, ageing, subject)
        sealed = None if subject or view.caller.grant.limited else seals.check(view)
        found += [*more, *(seal_findings(view, sealed) if sealed else ())]
    else:
        scanned = view.count(Where(kinds=["thread"], subject=subject))
    return scanned, sorted(map(Flagged.of, found), key=lambda each: CHECKS.index(each.check)), sealed


def counted(flagged: list[Flagged]) -> Counter[Check]:
    return Counter(each.check for each in flagged for _ in each.note_ids)


def described(flagged: list[Flagged], check: Check | None, offset: int) -> Iterator[Finding]:
    chosen = ((each, note_id) for each in flagged if check in (None, each.check) for note_id in each.note_ids)
    return (each.describe(note_id) for each, note_id in islice(chosen, offset, None))


def _repair(tx: Transaction, note_id: str) -> list[str]:
    note = tx.require(note_id)
    html = repair_escaping(note.content) if note.is_html else note.content
    mended = "escaping" if html != note.content else "tags"
    if note.is_html and unbalanced_tags(html):
        html = sanitise(html).html
    save_content(tx, note, html, tx.today)
    return [f"{named(note.title, note.id)}: {mended} repaired"] if html != note.content else []


def _repeated_edges(view: View) -> Iterator[sweep.Chore]:
    for note_id in {edge.source for edge, times in Counter(view.edges()).items() if times > 1}:
        note = view.require(note_id)
        once = tuple({each[:2]: each for each in note.relations}.values())
        yield sweep.Chore("fixed", replace(note, relations=once), "repeated relations removed")
