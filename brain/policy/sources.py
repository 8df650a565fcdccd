"""A domain's Sources note: what was consulted, and at which revision."""

from collections.abc import Sequence
from dataclasses import dataclass

from brain.document import edit_section, find_section
from brain.policy import domains, markup
from brain.policy.bodies import Intake, check_version, save_content
from brain.policy.filing import Draft, Filed
from brain.policy.values import needed
from brain.store import Transaction


@dataclass(frozen=True)
class SourceRevision:
    source: str
    marker: str | None = None
    date: str | None = None
    from_: str | None = None


def file_sources(tx: Transaction, draft: Draft, revision: Sequence[SourceRevision], intake: Intake) -> Filed:
    domain, _ = domains.ensure_domain(tx, needed(draft.domain, "domain", "sources"), draft.day)
    note = domains.ensure_sources(tx, domain, draft.day)
    check_version(note, draft.expected_version)
    heading = find_section(note.content, "Sources")
    html = (
        edit_section(note.content, heading, "append", draft.html)
        if heading
        else markup.appended(note.content, draft.html)
    )
    save_content(tx, note, html, draft.day)
    return Filed("maintained", note.id, {"domainId": domain.id})
