"""An import of another tool's memories, from start to report."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar

from brain.caller import Caller
from brain.formats.sources import Problem, Source
from brain.home import Home, Progress
from brain.importers import detection, filing, planning
from brain.importers.linking import Linker, is_markdown
from brain.importers.records import Reading, Record
from brain.store import Transaction

T = TypeVar("T")

_BATCH = 200  # other writers wait no longer than one batch takes


@dataclass
class Report:
    format: str
    counts: Counter[str] = field(default_factory=Counter)
    problems: list[Problem] = field(default_factory=list)
    left_out: Counter[str] = field(default_factory=Counter)  # on purpose
    remarks: list[str] = field(default_factory=list)  # on the import as a whole
    change_id: int | None = None  # if one change holds all of it


@dataclass(frozen=True)
class Options:
    checked_state: Callable[[dict[str, Any]], dict[str, Any]]
    format: str | None = None
    domain: str | None = None
    dry_run: bool = False
    allow_secrets: bool = False


def import_records(
    home: Home, caller: Caller, source: Source, options: Options, progress: Progress
) -> Report:
    def write(operation: Callable[[Transaction], T]) -> T:
        def run(tx: Transaction) -> T:
            if options.dry_run:
                tx.discard()
            return operation(tx)

        return home.write(caller, filing.TOOL, run)

    reading = Reading(source, home.clock.now(), home.clock.zone, options.checked_state)
    name, records = detection.read(reading, options.format)
    choose_domains(records, options.domain)
    report, linker = Report(name, problems=source.problems), Linker(source, source.problems)
    planned = home.read(caller, lambda view: planning.plan(view, records, linker.notes, source.root))
    waiting = [each for each in planned if not each.is_unchanged]
    report.counts.update(
        {"already there": len(records) - len(waiting), "deleted or expired at the source": reading.left_out}
    )
    filer, relations = filing.Filer(linker, options.allow_secrets, options.checked_state), []
    for start in range(0, len(waiting), _BATCH):
        progress(start, len(waiting))
        outcome = write(partial(filer.file, batch=waiting[start : start + _BATCH]))
        report.counts.update(outcome.counts)
        report.problems += outcome.problems
        relations += outcome.relations
    progress(len(waiting), len(waiting))
    for start in range(0, len(relations), 5 * _BATCH):
        some = relations[start : start + 5 * _BATCH]
        report.counts["relations"] += (
            len(set(some)) if options.dry_run else write(partial(filing.relate, relations=some))
        )
    if len(waiting) == len(planned) and name in ("markdown", "basic-memory", "okf"):
        others = (
            p
            for p in source.chosen
            if not is_markdown(p) and not any(x.startswith(".") for x in p.split("/"))
        )
        report.counts["other files that no note links to, left out"] = len(set(others) - linker.used)
    return report


def choose_domains(records: list[Record], chosen: str | None) -> None:
    for record in records:
        if chosen:
            record.domain, record.kind = chosen, "thought" if record.kind == "thought" else "information"
        elif record.domain is not None:
            record.domain = record.domain.strip(". ") or "Imported"
