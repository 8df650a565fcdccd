"""Puts records into the brain, by the rules that `remember` follows."""

import hashlib
import posixpath
from collections import Counter
from collections.abc import Callable
from dataclasses import astuple, dataclass, field, replace
from datetime import datetime
from typing import Any

from brain.clock import milliseconds
from brain.document import links
from brain.errors import BrainError, Unavailable
from brain.importers.linking import Linker, Linking, is_markdown
from brain.importers.records import Record
from brain.importers.sources import Problem
from brain.policy import attachments, domains, filing, handoff, markup
from brain.policy.bodies import Intake, save_content
from brain.policy.tasks import TASKS_LABEL
from brain.policy.titles import MAX_TITLE, clean_title
from brain.store import During, Label, Note, Transaction, View, Where
from brain.store.keys import id_from, new_id, title_key

TOOL = "import"
IMPORTED = (
    "imported"  # its value is KEY:DIGEST, so that a second run knows what it has seen, and what has changed
)
_FILERS = {"user": filing.file_user, "information": filing.file_information, "thought": filing.file_thought}
_EMPTY = "<p></p>"


@dataclass
class Planned:
    record: Record
    note_id: str
    mark: str
    earlier: str | None  # the mark from the last run

    @property
    def is_unchanged(self) -> bool:
        return self.mark == self.earlier


@dataclass
class Outcome:
    counts: Counter[str] = field(default_factory=Counter)
    problems: list[Problem] = field(default_factory=list)
    relations: list[tuple[str, str, str]] = field(default_factory=list)


def plan(view: View, records: list[Record], linker: Linker) -> list[Planned]:
    """Chooses each record's note before any is made, so that links can point ahead."""
    known = {
        mark.partition(":")[0]: (note_id, mark)
        for note_id, marks in view.label_values(IMPORTED).items()
        for mark in marks
    }
    taken: set[tuple[str, str, str]] = set()
    seen: set[str] = set()
    planned = []
    for record in records:
        said = astuple(replace(record, file="", line=0, file_time=None))
        key, digest = (
            id_from(record.domain or "", record.key),
            hashlib.sha256(ascii(said).encode()).hexdigest()[:12],
        )
        if key + digest in seen:
            continue
        key = id_from(key, digest) if key in seen else key  # two records under one id are still two
        seen |= {key, key + digest}
        names = [record.title, *record.names]
        record.title = _distinct(record, taken)
        note_id, earlier = known.get(key) or (_twin(view, record) or new_id(), None)
        linker.notes.add(
            note_id, record.file if is_markdown(record.file) and record.key == record.file else None, names
        )
        planned.append(Planned(record, note_id, f"{key}:{digest}", earlier))
    return planned


def _distinct(record: Record, taken: set[tuple[str, str, str]]) -> str:
    """Two things at the source stay two notes, though they share a title."""
    title = record.title if len(record.title) <= MAX_TITLE - 100 else record.title[: MAX_TITLE - 100] + "…"
    folder = posixpath.basename(posixpath.dirname(record.file))[:60]
    choices = [title, *([f"{title} ({folder})"] if folder else [])]
    number = 1
    while (entry := (record.kind, record.domain or "", title_key(choices[0]))) in taken:
        number += not choices[1:]
        choices = choices[1:] or [f"{title} ({number if number < 100 else id_from(record.key, str(number))})"]
    taken.add(entry)
    return choices[0]


def _twin(view: View, record: Record) -> str | None:
    domain = (
        domains.find_domain(view, record.domain) if record.domain and record.kind == "information" else None
    )
    if record.kind == "thought" or (record.kind == "information" and domain is None):
        return None
    where = Where(
        kinds=[record.kind], title=record.title, parent=domain.id if domain else None, unexpired_on=view.today
    )
    return next((entry.id for entry in view.find(where, limit=1)), None)


@dataclass
class Filer:
    linker: Linker
    allow_secrets: bool
    checked_state: Callable[[dict[str, Any]], dict[str, Any]]  # as the handoff tool would take it

    def file(self, tx: Transaction, batch: list[Planned]) -> Outcome:
        outcome = Outcome()
        for each in batch:
            try:
                with tx.attempt():
                    action = self._one(tx, each, outcome)
            except Unavailable:
                raise
            except BrainError as error:
                hint = " Pass --allow-secrets to keep it." if error.code == "secret_detected" else ""
                outcome.problems.append(Problem(each.record.file, each.record.line, error.detail + hint))
            else:
                outcome.counts[action] += 1
        return outcome

    def _one(self, tx: Transaction, planned: Planned, outcome: Outcome) -> str:
        record, intake = planned.record, Intake("markdown", allow_secrets=self.allow_secrets)
        before = tx.get(planned.note_id)
        intake.text(" ".join([record.title, *(label.value for label in record.labels), str(record.handoff)]))
        linking = Linking(self.linker, tx, planned.note_id, record.file)
        html = intake.html(record.body) if record.body.strip() else _EMPTY
        topics = [*record.topics, *links.hashtags(html)]
        note = tx.require(self._write(tx, planned, before, linking.linked(html)))
        is_new = note.id in tx.journal.before and tx.journal.before[note.id] is None and before is None
        note = tx.save(_labelled(tx, note, planned, topics, is_new=is_new))
        for attachment in linking.attachments.values():
            kept = (each for each in note.attachments if each.id != attachment.id)
            attachments.link(tx, tx.save(replace(note, attachments=(*kept, attachment))), attachment)
            note = tx.require(note.id)
        if is_new and (made := record.created or record.updated or record.file_time):
            changed = record.updated or made
            tx.save(
                replace(
                    note, created_at=max(milliseconds(made), 0), modified_at=max(milliseconds(changed), 0)
                ),
                keep_times=True,
            )
        typed = [
            (name, self.linker.notes.find(links.Wikilink.parse(target).target or target, record.file))
            for name, target in record.links
        ]
        named = {target for _, target in typed}
        found = [*typed, *(("references", target) for target in linking.targets if target not in named)]
        outcome.relations += [
            (note.id, name, target) for name, target in found if target and target != note.id
        ]
        if removed := [each for each in intake.sanitized if "heading" not in each]:
            outcome.problems.append(
                Problem(record.file, record.line, f"Markup was changed: {'; '.join(removed)}.", False)
            )
        return "added" if is_new else "updated"

    def _write(self, tx: Transaction, planned: Planned, before: Note | None, html: str) -> str:
        record = planned.record
        if record.handoff is not None:
            return str(
                handoff.handoff(
                    tx,
                    **self.checked_state(record.handoff | {"project": record.domain, "allowSecrets": True}),
                )["noteId"]
            )
        if before and planned.earlier:
            writers = {each.tool for each in tx.log.revisions(During(note_id=before.id, edited=True))}
            if writers == {TOOL} and len(before.values(IMPORTED)) == 1:
                save_content(
                    tx, before, markup.joined(markup.split_header(before.content)[0], html), tx.today
                )
            elif not markup.already_added(before.content, html):
                save_content(tx, before, markup.with_addendum(before.content, tx.today, html), tx.today)
            return before.id
        day = _day(record.created or record.updated or record.file_time) or tx.today
        draft = filing.Draft(
            record.kind, clean_title(record.title), html, day, domain=record.domain, note_id=planned.note_id
        )
        return _FILERS[record.kind](tx, draft).note_id


def _labelled(view: View, note: Note, planned: Planned, topics: list[str], *, is_new: bool) -> Note:
    record = planned.record
    added = [*record.labels, Label(IMPORTED, planned.mark)]
    if Label(TASKS_LABEL) in added and view.count(Where(has_label=TASKS_LABEL)):
        added.remove(Label(TASKS_LABEL))
    kept = (label for label in note.labels if label[:2] != (IMPORTED, planned.earlier))
    note = replace(note, labels=tuple(dict.fromkeys((*kept, *added))))
    note = note.with_values("topic", [domains.subject_slug(topic) for topic in topics if topic.strip()])
    wanted = {"private": "" if record.private else None}
    if is_new or planned.earlier:  # an expiry at the source must not take an older note of ours with it
        wanted |= {
            "expires": _day(record.expires),
            "updated": _day(record.updated),
            "archived": "" if record.archived else None,
        }
    return note.with_labels(**{name: value for name, value in wanted.items() if value is not None})


def relate(tx: Transaction, relations: list[tuple[str, str, str]]) -> int:
    """How many were new. A target that could not be imported is passed over: that was reported."""
    made = 0
    for source, name, target in relations:
        if (note := tx.get(source)) and tx.entry(target) and not note.relates(name, target):
            tx.save(note.with_relation(name, target))
            made += 1
    return made


def _day(when: datetime | None) -> str | None:
    return when.date().isoformat() if when else None
