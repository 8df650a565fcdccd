"""An import of another tool's memories, from start to report."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar

from brain.caller import Caller
from brain.formats.sources import Problem, Source
from brain.home import Home, Progress
from brain.importers import detection, documents, filing, planning, projects
from brain.importers.linking import Linker
from brain.importers.records import Reading, Record
from brain.importers.repeating import has_new_files
from brain.store import Transaction

T = TypeVar("T")

_BATCH = 200  # other writers wait no longer than one batch takes
_BATCH_BYTES = 16 * 2**20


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
    all_files: bool = False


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
    name, records = detection.read(reading, options.format, all_files=options.all_files)
    choose_domains(records, options.domain)
    found = projects.projects_of(records)
    domains = write(partial(projects.register, found=found)) if found else None
    report, linker = Report(name, problems=source.problems), Linker(source, source.problems)
    gone = home.read(caller, lambda view: planning.gone_from(view, records, source.root))
    planned = home.read(
        caller, lambda view: planning.plan(view, records, linker.notes, source.root, domains, gone)
    )
    waiting = home.read(
        caller,
        lambda view: [each for each in planned if not each.is_unchanged or has_new_files(view, each, linker)],
    )
    if gone:
        report.remarks.append(f"No longer in the source, but still notes: {', '.join(sorted(gone))}.")
    report.counts.update(
        {"already there": len(records) - len(waiting), "deleted or expired at the source": reading.left_out}
    )
    filer, relations = filing.Filer(linker, options.allow_secrets, options.checked_state), []
    for start, end in _batches(waiting):
        progress(start, len(waiting))
        outcome = write(partial(filer.file, batch=waiting[start:end]))
        report.counts.update(outcome.counts)
        report.problems += outcome.problems
        relations += outcome.relations
    progress(len(waiting), len(waiting))
    for start in range(0, len(relations), 5 * _BATCH):
        some = relations[start : start + 5 * _BATCH]
        report.counts["relations"] += (
            len(set(some)) if options.dry_run else write(partial(filing.relate, relations=some))
        )
    if name in detection.WITH_FILES and (
        not any(each.is_unchanged for each in planned) or name == "documents"
    ):
        linked = documents.linked_by(records, source) if name == "documents" else linker.used
        known = linked | {each.file for each in records} | {each.file for each in report.problems}
        if others := [path for path in detection.other_files(source, name) if path not in known]:
            report.counts["other files that no note links to, left out"] = len(others)
            report.remarks.append(f"No note links to: {', '.join(others)}.")
            report.remarks.append(f"To bring in files such as {others[0]!r}, import again with --all-files.")
    return report


def _batches(waiting: list[planning.Planned]) -> Iterator[tuple[int, int]]:
    start = size = 0
    for end, each in enumerate(waiting, 1):
        size += each.record.size
        if end in (start + _BATCH, len(waiting)) or size >= _BATCH_BYTES:
            yield start, end
            start, size = end, 0


def choose_domains(records: list[Record], chosen: str | None) -> None:
    for record in records:
        if chosen:
            record.domain, record.kind = chosen, "thought" if record.kind == "thought" else "information"
            record.folder = None
        elif record.domain is not None:
            record.domain = record.domain.strip(". ") or "Imported"
