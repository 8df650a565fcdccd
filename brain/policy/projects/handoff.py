"""A project's working state, kept as a note that a person can edit and merged at each save."""

from collections.abc import Sequence
from typing import Any, cast

from brain.errors import BrainError
from brain.hints import joined
from brain.policy.core import markup, namesakes
from brain.policy.core.bodies import Intake, check_version, save_content
from brain.policy.core.titles import clean_title
from brain.policy.core.values import needed
from brain.policy.projects import handoff_leftovers, handoff_losses, handoff_note, naming, results
from brain.policy.projects.handoff_state import (
    ActiveState,
    Decision,
    Facts,
    KeyFile,
    KnownIssue,
    Preferences,
    as_result,
    given_entries,
    plain,
    texts_of,
)
from brain.policy.projects.naming import HANDOFF_LABEL
from brain.policy.read import notices
from brain.store import Note, Transaction, View

_DISPLACED = (
    "This save overwrote displaced, which another conversation may have written. If that still holds, save it "
    "again, and give parallel work a workstream of its own."
)


def handoff(
    tx: Transaction,
    *,
    project: str | None = None,
    workstream: str | None = None,
    active_state: ActiveState | None = None,
    next_steps: Sequence[str] | None = None,
    facts: Facts | None = None,
    decisions: Sequence[Decision] | None = None,
    key_files: Sequence[KeyFile] | None = None,
    known_issues: Sequence[KnownIssue] | None = None,
    preferences: Preferences | None = None,
    remove: Sequence[str] = (),
    replace: bool = False,
    expected_version: int | None = None,
    allow_secrets: bool = False,
) -> results.Handoff:
    given = {
        "activeState": active_state,
        "nextSteps": next_steps,
        "facts": facts,
        "decisions": decisions,
        "keyFiles": key_files,
        "knownIssues": known_issues,
        "preferences": preferences,
    }
    state = plain(given)
    if replace and not state:
        raise BrainError("missing_param", "replace needs the new state.", "Give it, or leave out replace.")
    if not (state or remove):
        return _read(tx, project) if project else {"projects": _projects(tx)}
    project = needed(project, "project", "A save")
    workstream = clean_title(workstream, "workstream") if workstream else ""
    Intake(allow_secrets=allow_secrets).text("\n".join([workstream, *texts_of(state)]))
    if remove:
        _existing(tx, project)
    return _save(tx, project, workstream, state, remove, replace, expected_version)


def only_reads(arguments: dict[str, Any]) -> bool:
    harmless = {
        "project",
        "workstream",
        "request_id",
        "expected_version",
        "allow_secrets",
        "replace",
        "remove",
    }
    return arguments.keys() <= harmless and not arguments.get("remove")


def _save(
    tx: Transaction,
    project: str,
    workstream: str,
    state: dict[str, Any],
    remove: Sequence[str],
    replace: bool,
    expected_version: int | None,
) -> results.Handoff:
    domain, remark = naming.ensure_project(tx, project)
    note = naming.handoff_of(tx, domain)
    if note is None and expected_version:
        raise BrainError(
            "version_conflict",
            f"{domain.title} has no hand-off now. Nothing was changed.",
            "Leave out expectedVersion to begin a new one.",
            currentVersion=0,
        )
    if note:
        check_version(note, expected_version)
    header = markup.header("information", f"domain: {domain.title}", tx.today)
    before = note.content if note else header
    workstream = handoff_note.workstream_named(before, workstream)
    given = given_entries(state, workstream)
    kept = handoff_losses.without_named(before, remove, workstream)
    if handoff_losses.ends_workstream(kept, remove, workstream, given):
        # Its last completed steps go to the project, or they would begin it again.
        given = {slot: entries for slot, entries in given_entries(state, "").items() if entries}
    if replace:
        kept = handoff_note.without_workstream(kept, workstream) if workstream else header
    html = kept
    for slot, entries in given.items():
        html = handoff_note.merged(html, slot, entries)
    if tx.caller.grant.access == "full":
        html = handoff_losses.without_completed(html, given)
    saved = save_content(tx, note, html, tx.today) if note else _create(tx, domain, project, html)
    removed = handoff_losses.removed(before, kept, html)
    displaced = note and handoff_losses.displaced(tx, note, kept, html, given, expected_version is not None)
    leftovers = handoff_leftovers.hint(before, html, given)
    return {
        "action": "created" if note is None else "unchanged" if html == note.content else "updated",
        "project": domain.title,
        "noteId": saved.id,
        "version": saved.version,
        "workstream": workstream or None,
        "removed": removed or None,
        "displaced": displaced or None,
        "hint": joined(remark, _DISPLACED if displaced else None, leftovers) or None,
    }


def _create(tx: Transaction, domain: Note, project: str, html: str) -> Note:
    labels = [
        ("noteType", "information"),
        ("created", tx.today),
        ("domain", domain.label("domain") or ""),
        (HANDOFF_LABEL, naming.project_key(project)),
        ("register", ""),
        ("iconClass", "bx bx-transfer"),
    ]
    return tx.create(domain.id, namesakes.free_title(tx, domain.id, "Handoff"), html, labels)


def _projects(view: View) -> list[results.Project]:
    return [
        {"project": name, "noteId": each.id, "updated": each.updated} for name, each in naming.handoffs(view)
    ]


def _existing(view: View, project: str) -> tuple[Note, Note]:
    domain = naming.find_project(view, project)
    note = domain and naming.handoff_of(view, domain)
    if domain is None or note is None:
        raise BrainError(
            "not_found",
            f"No hand-off is saved for {project[:80]!r}.",
            "Choose one of projects, or save one by giving its state.",
            projects=[row["project"] for row in _projects(view)[:50]],
        )
    return domain, note


def _read(view: View, project: str) -> results.Handoff:
    domain, note = _existing(view, project)
    sections = handoff_note.sections(note.content).values()
    return {
        "project": domain.title,
        "noteId": note.id,
        "version": note.version,
        "archived": domain.archived or None,
        "lastUpdated": view.clock.stamp(note.modified_at),
        **cast(results.Handoff, as_result(handoff_note.entries(note.content))),
        **notices.beyond(view, note, [(each.start, each.end) for each in sections]),
    }
