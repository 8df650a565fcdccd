"""Puts records into the brain, by the rules that `remember` follows."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from brain.clock import milliseconds
from brain.document import links
from brain.document.wikilinks import Wikilink
from brain.errors import BrainError, Unavailable
from brain.formats.sources import Problem
from brain.importers.linking import Linker, Linking
from brain.importers.planning import IMPORTED, MADE, Planned, day_of
from brain.policy.core import domains, markup
from brain.policy.core.bodies import Intake, save_content
from brain.policy.core.titles import clean_title
from brain.policy.projects import handoff
from brain.policy.projects.handoff_state import texts_of
from brain.policy.projects.task_lists import TASKS_LABEL
from brain.policy.write import attachments, filing
from brain.store import During, Label, Note, Transaction, View, Where

TOOL = "import"
_FILERS = {"user": filing.file_user, "information": filing.file_information, "thought": filing.file_thought}
_EMPTY = "<p></p>"


@dataclass
class Outcome:
    counts: Counter[str] = field(default_factory=Counter)
    problems: list[Problem] = field(default_factory=list)
    relations: list[tuple[str, str, str]] = field(default_factory=list)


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
        values = [*(label.value for label in record.labels), *texts_of(record.handoff)]
        intake.text(" ".join([record.title, *values]))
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
        typed = [(name, self._linked(target, record.file)) for name, target in record.links]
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

    def _linked(self, target: str, file: str) -> str | None:
        notes = self.linker.notes
        return notes.by_key(target, file) or notes.find(Wikilink.parse(target).target or target, file)

    def _write(self, tx: Transaction, planned: Planned, before: Note | None, html: str) -> str:
        record = planned.record
        if record.handoff is not None:
            return str(
                handoff.handoff(
                    tx,
                    **self.checked_state(record.handoff | {"project": record.domain, "allowSecrets": True}),
                )["noteId"]
            )
        if before and before.has(IMPORTED):
            if _is_its_alone(before, planned) and _writers(tx, before) == {TOOL}:
                save_content(
                    tx, before, markup.joined(markup.split_header(before.content)[0], html), tx.today
                )
            elif not markup.already_added(before.content, html):
                save_content(tx, before, markup.with_addendum(before.content, tx.today, html), tx.today)
            return before.id
        day = day_of(record.created or record.updated or record.file_time) or tx.today
        draft = filing.Draft(
            record.kind, clean_title(record.title), html, day, domain=record.domain, note_id=planned.note_id
        )
        return _FILERS[record.kind](tx, draft).note_id


def _is_its_alone(note: Note, planned: Planned) -> bool:
    """Whether this record, from this source, made the note, and no other has added to it."""
    return planned.mark.role == MADE and note.values(IMPORTED) == [str(planned.earlier)]


def _writers(tx: Transaction, note: Note) -> set[str]:
    return {each.tool for each in tx.log.revisions(During(note_id=note.id, edited=True))}


def _labelled(view: View, note: Note, planned: Planned, topics: list[str], *, is_new: bool) -> Note:
    record, is_its_own = planned.record, is_new or _is_its_alone(note, planned)
    mark = planned.mark._replace(role=MADE) if is_new else planned.mark
    added = [*record.labels, Label(IMPORTED, str(mark))]
    if Label(TASKS_LABEL) in added and view.count(Where(has_label=TASKS_LABEL)):
        added.remove(Label(TASKS_LABEL))
    kept = (label for label in note.labels if label[:2] != (IMPORTED, str(planned.earlier)))
    note = replace(note, labels=tuple(dict.fromkeys((*kept, *added))))
    note = note.with_values("topic", [domains.subject_slug(topic) for topic in topics if topic.strip()])
    wanted = {"private": "" if record.private else None}
    if is_its_own:  # an expiry at the source must not take text from elsewhere with it
        wanted |= {
            "expires": day_of(record.expires),
            "updated": day_of(record.updated),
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
