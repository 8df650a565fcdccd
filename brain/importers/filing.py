"""Puts records into the brain, by the rules that `remember` follows."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from brain.clock import milliseconds
from brain.document import as_typed, links
from brain.document.wikilinks import Wikilink, file_key
from brain.errors import BrainError, Unavailable
from brain.formats.file_names import portable
from brain.formats.sources import Problem
from brain.importers import properties, repeating
from brain.importers.linking import Linker, Linking, is_markdown
from brain.importers.planning import IMPORTED, MADE, Planned, day_of
from brain.importers.records import relation_name
from brain.kinds import IMPORTED_FILE, IMPORTED_HEADING, IMPORTED_LEVELS, IMPORTED_PATH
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
        values = [*(label.value for label in record.labels), *texts_of(record.handoff), *record.properties]
        intake.text(" ".join([record.title, *values]))
        linking = self._linking(tx, planned)
        html = _html(record.body, intake, is_file=bool(planned.path))
        topics = [*record.topics, *links.hashtags(html)]
        html, typed = (
            linking.linked(html),
            [(name, self._linked(target, record.file)) for name, target in record.links],
        )
        for key, link in properties.links_in(record.properties):
            if target := linking.note(link.target):
                typed.append((relation_name(key), target))
            else:
                linking.attach(link.target)
        note = tx.require(self._write(tx, planned, before, html, linking))
        is_new = note.id in tx.journal.before and tx.journal.before[note.id] is None and before is None
        is_its_own = is_new or _is_its_alone(note, planned)
        note = _labelled(tx, note, planned, topics, is_new=is_new).with_values(
            IMPORTED_FILE, [*linking.own_files().values()]
        )
        if before and is_its_own and planned.path:
            note = repeating.retitled(tx, repeating.without_old_links(note, record, linking), record)
            note = repeating.without_old_topics(_with_form(note, planned), before, record)
        elif is_its_own:
            note = _with_form(note, planned)
        note = tx.save(note)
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
        named = {target for _, target in typed}
        # The text's own links count as references, and a relation would add a property to the person's file.
        targets = linking.embedded if planned.path else linking.targets
        found = [*typed, *(("references", target) for target in targets if target not in named)]
        outcome.relations += [
            (note.id, name, target) for name, target in found if target and target != note.id
        ]
        remarks = _remarks(planned, intake, linking, is_its_own=is_its_own)
        outcome.problems += [Problem(record.file, record.line, each, False) for each in remarks]
        return "added" if is_new else "updated"

    def _linking(self, tx: Transaction, planned: Planned) -> Linking:
        file = planned.record.file

        def stays(link: Wikilink) -> bool:
            return bool(planned.path) and self.linker.notes.lasts(link.target, file)

        return Linking(self.linker, tx, planned.note_id, file, stays, "" if planned.path else None)

    def _linked(self, target: str, file: str) -> str | None:
        notes = self.linker.notes
        return notes.by_key(target, file) or notes.find(Wikilink.parse(target).target or target, file)

    def _write(
        self, tx: Transaction, planned: Planned, before: Note | None, html: str, linking: Linking
    ) -> str:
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
                header = markup.split_header(before.content)[0]
                left = repeating.without_old_files(before, record, linking)
                save_content(tx, left, markup.joined(header, html), tx.today)
            elif record.checksum:
                tx.save(repeating.without_old_files(before, record, linking))
            elif planned.earlier and planned.earlier.has_body_of(planned.mark):
                pass  # only its properties, files or place have changed
            elif not markup.already_added(before.content, html):
                save_content(tx, before, markup.with_addendum(before.content, tx.today, html), tx.today)
            return before.id
        day = day_of(record.created or record.updated or record.file_time) or tx.today
        draft = filing.Draft(
            record.kind, clean_title(record.title), html, day, domain=record.domain, note_id=planned.note_id
        )
        return _FILERS[record.kind](tx, draft).note_id


def _html(body: str, intake: Intake, *, is_file: bool) -> str:
    if not body.strip():
        return _EMPTY
    return (
        as_typed.read(intake.text(body), lambda text, _: intake.html(text)) if is_file else intake.html(body)
    )


def _with_form(note: Note, planned: Planned) -> Note:
    record = planned.record
    if not planned.path:
        return note
    form = {
        IMPORTED_PATH: planned.path,
        IMPORTED_HEADING: record.heading or None,
        IMPORTED_LEVELS: as_typed.heading_levels(record.body) or None,
    }
    return properties.keeping(note.with_labels(**form), record.properties)


def _remarks(planned: Planned, intake: Intake, linking: Linking, *, is_its_own: bool) -> Iterator[str]:
    """What an export will not give back as it was."""
    record = planned.record
    removed = [each for each in intake.sanitized if "heading" not in each]
    if planned.path and as_typed.has_html_blocks(record.body):
        removed.append("blocks of HTML will be exported as Markdown where it can say the same")
    if removed:
        yield f"Markup was changed: {'; '.join(removed)}."
    if not record.path:
        return
    if not is_its_own:
        yield f"It was added to the note {record.title}, which keeps its own place and frontmatter."
    elif not planned.path:
        yield "Its note has no path of its own, so its folder and the form of its links and properties are not kept."
    elif is_markdown(record.path) and not file_key(planned.path).endswith(file_key(record.path)):
        yield f"An export will name it {planned.path}, since its own name is unsafe or taken."
    if planned.path and linking.respelled:
        yield f"An export will give these as Markdown links: {', '.join(dict.fromkeys(linking.respelled))}."
    for path in linking.own_files():
        if file_key(portable(path)) != file_key(path):
            yield f"An export will name {path} {portable(path)}, since its own name is unsafe or taken."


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
    if is_its_own:  # a property that has changed at the source replaces its labels; the others leave theirs
        same = {each.label for each in properties.kept_by(note)}
        changed = [each for each in properties.kept_by(note) if each.typed not in record.properties]
        same -= {*(each.label for each in changed), "alias"}
        made = {label for each in changed for label in properties.labels_of(each)}
        names = {each.name for each in made} - {"topic", "alias"}
        kept = (label for label in list(kept) if label not in made and label.name not in names)
        added = [label for label in added if label.name not in same]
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
