"""An import of chats, from start to report. It takes many short transactions, and is one change in the log.

An export's notes are written last, and other writers wait for them. An undo takes back the messages and the notes,
but not a conversation's changed title.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

from brain.caller import Caller
from brain.clock import milliseconds
from brain.formats.sources import Problem, Source
from brain.formats.text import as_text
from brain.home import Home, Progress
from brain.importers import detection, filing, planning
from brain.importers.chats.detection import Chats
from brain.importers.chats.harvest import Harvest
from brain.importers.chats.reading import conversations
from brain.importers.linking import Linker
from brain.importers.records import AccountRecord, Reading, Record
from brain.importers.run import Options, Report, choose_domains
from brain.policy.conversations import intake
from brain.policy.core import domains
from brain.policy.core.secrets import redacted
from brain.precedence import give_way
from brain.store import Transaction
from brain.transcript import Transcript

_BATCH = 250_000  # characters; other writers wait no longer than one batch takes
_PER_MESSAGE = 500  # what a row costs, as characters
# The report's order.
_COUNTS = (
    *("conversations added", "conversations continued", "messages added", "conversations renamed"),
    *("conversations already there", "conversations erased before", "conversations past the retention"),
    *("conversations with no text", "notes added", "notes updated"),
    *("notes already there", "notes erased before", "secrets redacted"),
)
_UNDOABLE = ("messages added", "notes added", "notes updated")
_ELSEWHERE = "elsewhere"


class _Logged(NamedTuple):
    import_id: int
    change_id: int


_Step = tuple[_Logged | None, filing.Outcome]


def import_chats(
    home: Home, caller: Caller, source: Source, chats: Chats, options: Options, progress: Progress
) -> Report:
    """`progress` counts megabytes."""
    formats = dict.fromkeys(each.format for each in chats.files)
    report = Report(", ".join(formats), Counter(dict.fromkeys(_COUNTS, 0)), source.problems)
    report.problems += chats.problems
    harvest = Harvest(home.clock.zone)
    given = source.chosen[0] if len(source.chosen) == 1 and not source.archive else source.root.name
    run = _Import(home, caller, options, report, f"{report.format}: {as_text(given)}")
    run.keep(conversations(source, chats.files, harvest, report.problems, progress))
    reading = Reading(chats.memory or source, home.clock.now(), home.clock.zone, options.checked_state)
    records = [run.without_secrets(each) for each in harvest.records.values()]
    if chats.memory:
        name, notes = detection.read(reading, None)
        report.format += f", {name}"
        records += notes
    # A link in a project's document must not attach the export's own files.
    run.file(records, chats.memory or replace(source, paths=[]))
    report.left_out = +harvest.left_out
    for (file, remark), times in harvest.remarks.items():
        report.problems.append(Problem(file, None, remark + f" ({times:,} times)" * (times > 1), False))
    if options.allow_secrets:
        report.remarks.append(
            "--allow-secrets applies to notes: a secret in a conversation is always redacted."
        )
    if source.encoding and not chats.memory:
        report.remarks.append("--encoding changed nothing: chats are always Unicode.")
    if elsewhere := report.counts.pop(_ELSEWHERE, 0):
        report.remarks.append(
            f"--domain did not move {elsewhere:,} conversations and notes that were here already."
            " To move them, undo their import and repeat it."
        )
    return report


@dataclass
class _Import:
    home: Home
    caller: Caller
    options: Options
    report: Report
    title: str
    _logged: _Logged | None = None  # once it has changed anything
    _secrets: Counter[str] = field(default_factory=Counter)  # by record
    _tried: set[int] = field(default_factory=set)  # the messages that a dry run would have stored by now

    def keep(self, found: Iterator[Transcript]) -> None:
        now = milliseconds(self.home.clock.now())
        batch: list[intake.Prepared] = []
        size = 0
        for transcript in found:
            give_way()
            prepared = intake.prepare(transcript, now)
            if not prepared.messages:
                self.report.counts["conversations with no text"] += 1
                continue
            batch.append(self._untried(prepared) if self.options.dry_run else prepared)
            size += sum(len(each.text) + _PER_MESSAGE for each in prepared.messages)
            if size >= _BATCH:
                self._write(partial(self._keep, batch))
                batch, size = [], 0
        if batch:
            self._write(partial(self._keep, batch))

    def without_secrets(self, record: Record) -> Record:
        if self.options.allow_secrets:
            return record
        body, self._secrets[record.key] = redacted(record.body)
        domain = record.domain and redacted(record.domain)[0]
        return replace(record, title=redacted(record.title)[0], body=body, domain=domain)

    def file(self, records: list[Record], files: Source) -> None:
        """All in one transaction, since one change must hold them."""
        choose_domains(records, self.options.domain)
        linker = Linker(files, self.report.problems)
        planned = self.home.read(
            self.caller, lambda view: planning.plan(view, records, linker.notes, files.root)
        )
        waiting = [each for each in planned if not each.is_unchanged]
        erased = sum(each.is_erased for each in planned)
        self.report.counts["notes erased before"] += erased
        self.report.counts["notes already there"] += len(records) - len(waiting) - erased
        if domain := self.options.domain:
            self.report.counts[_ELSEWHERE] += self.home.read(
                self.caller,
                lambda view: sum(
                    note.label("domain") != domains.slug_of(view, domain)
                    for each in planned
                    if each.earlier and (note := view.get(each.note_id))
                ),
            )
        self.report.counts["secrets redacted"] += sum(self._secrets[each.record.key] for each in waiting)
        if waiting:
            filer = filing.Filer(linker, self.options.allow_secrets, self.options.checked_state)
            self._write(partial(self._file, filer, waiting))

    def _write(self, operation: Callable[[Transaction], _Step]) -> None:
        def run(tx: Transaction) -> _Step:
            logged, outcome = operation(tx)
            if self.options.dry_run or logged is None:
                tx.discard()
                return None, outcome
            return logged, outcome

        self._logged, outcome = self.home.write(self.caller, filing.TOOL, run)
        self.report.counts.update(outcome.counts)
        if self._logged and any(self.report.counts[each] for each in _UNDOABLE):
            self.report.change_id = self._logged.change_id
        self.report.problems += outcome.problems

    def _keep(self, batch: list[intake.Prepared], tx: Transaction) -> _Step:
        logged = self._begun(tx)
        outcome, has_changed, domain = filing.Outcome(), False, self.options.domain
        for prepared in batch:
            give_way()
            own_id = intake.conversation_id(prepared.transcript.source, prepared.transcript.id)
            known = tx.conversations.get(own_id) if domain else None
            saved = intake.keep(tx, prepared, by=logged.import_id, domain=None if known else domain)
            has_changed |= bool(saved.added) or saved.is_renamed
            if saved.added:
                marks = sum(each.text.count("[redacted") for each in prepared.messages[-saved.added :])
                secrets = prepared.secrets if saved.is_new else min(prepared.secrets, marks)
                outcome.counts.update({"messages added": saved.added, "secrets redacted": secrets})
            outcome.counts[f"conversations {saved.fate}"] += 1
            outcome.counts[_ELSEWHERE] += bool(
                known and domain and known.domain != domains.slug_of(tx, domain)
            )
        return logged if has_changed else self._logged, outcome

    def _file(self, filer: filing.Filer, waiting: list[planning.Planned], tx: Transaction) -> _Step:
        outcome = filer.file(tx, waiting)
        if not self.options.domain:
            _hide_new_domains(tx, waiting)
        filing.relate(tx, outcome.relations)
        outcome.counts = Counter({f"notes {what}": number for what, number in outcome.counts.items()})
        if not tx.journal.before:
            return self._logged, outcome
        logged = self._begun(tx)._replace(change_id=tx.change_id)
        tx.imports.move(*logged)
        return logged, outcome

    def _begun(self, tx: Transaction) -> _Logged:
        return self._logged or _Logged(tx.imports.begin(tx.change_id, self.title), tx.change_id)

    def _untried(self, prepared: intake.Prepared) -> intake.Prepared:
        """A dry run keeps nothing, and would otherwise count a chat twice that the source holds twice."""
        scope = "" if prepared.transcript.is_copied else prepared.transcript.id
        marked = {hash((scope, each.fingerprint)): each for each in prepared.messages}
        untried = [each for mark, each in marked.items() if mark not in self._tried]
        self._tried.update(marked)
        return prepared._replace(messages=untried)


def _hide_new_domains(tx: Transaction, filed: list[planning.Planned]) -> None:
    """A project's name can tell as much as its notes."""
    for name in {each.record.domain for each in filed if isinstance(each.record, AccountRecord)}:
        if (
            name
            and (domain := domains.find_domain(tx, name))
            and tx.journal.before.get(domain.id, domain) is None
        ):
            tx.save(domain.with_labels(private=""))
