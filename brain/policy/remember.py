"""`remember`: one way in for every kind of note that a caller may write."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, NotRequired

from brain.caller import Grant
from brain.document import Format, list_items
from brain.errors import BrainError
from brain.hints import joined, needing
from brain.kinds import SINGLETONS, Kind
from brain.policy.core import domains, layout, relations, threads
from brain.policy.core.bodies import Intake
from brain.policy.core.icons import icon_class
from brain.policy.core.titles import ALIAS, aliases_of, clean_title
from brain.policy.core.values import Day
from brain.policy.write import filing, lifecycle, near_links
from brain.policy.write.aliases import with_aliases
from brain.policy.write.filing import Draft, Filed
from brain.policy.write.sources import SourceRevision, file_sources
from brain.search.similarity import named_alike
from brain.store import Note, Transaction, Where
from brain.store.keys import title_key

ACCEPTED_KINDS = ("user", "information", "thread", "threadEntry", "sources", "thought", *SINGLETONS)
_WRITTEN_ELSEWHERE = {
    "diary": needing("diary", "Use diary(body)."),
    "session": needing("close", "Use close(summary)."),
    "log": "The server writes each day's log by itself.",
    "claim": needing("claim", "Use claim(assertion, check)."),
    "domain": 'A domain is made by its first note: use kind="information" with domain.',
}
_FILERS = {
    "user": filing.file_user,
    "information": filing.file_information,
    "thread": filing.file_thread,
    "threadEntry": filing.file_thread_entry,
    "thought": filing.file_thought,
    **dict.fromkeys(SINGLETONS, filing.file_singleton),
}


class Remembered(filing.Facts):
    action: filing.Action
    noteId: str
    kind: NotRequired[str | None]
    title: str
    aliases: NotRequired[list[str] | None]
    location: NotRequired[str | None]
    domain: NotRequired[str | None]
    version: int
    private: NotRequired[bool | None]
    expires: NotRequired[str | None]
    connected: NotRequired[list[relations.Relation] | None]
    wired: NotRequired[list[str] | None]
    sanitized: NotRequired[list[str] | None]
    dryRun: NotRequired[bool | None]


def remember(
    tx: Transaction,
    *,
    kind: Kind,
    title: str | None = None,
    body: str | None = None,
    section: str | None = None,
    goal: str | None = None,
    shape: Literal["dated", "collection"] | None = None,
    thread: str | None = None,
    identity: str | None = None,
    domain: str | None = None,
    revision: Sequence[SourceRevision] = (),
    topics: Sequence[str] = (),
    aliases: Sequence[str] = (),
    supersedes: str | None = None,
    mandate: bool = False,
    must_create: bool = False,
    strict: bool = False,
    dry_run: bool = False,
    connect: Sequence[relations.Link] = (),
    icon: str | None = None,
    date: Day | None = None,
    private: bool = False,
    expires: str | None = None,
    format: Format | None = None,
    allow_secrets: bool = False,
    expected_version: int | None = None,
) -> Remembered:
    if kind not in ACCEPTED_KINDS:
        hint = joined(
            _WRITTEN_ELSEWHERE.get(kind), f"Its kinds are: {', '.join(kinds_for(tx.caller.grant))}."
        )
        raise BrainError("rejected_kind", f"remember does not write notes of kind {kind}.", hint)
    _refuse_misplaced(kind, goal=goal, shape=shape, thread=thread, revision=revision)
    if dry_run:
        tx.discard()
    intake = Intake(format, strict, allow_secrets)
    draft = Draft(
        kind,
        intake.text(title or ""),
        intake.html(body or ""),
        date or tx.today,
        section=section,
        goal=intake.html(goal or ""),
        shape=shape,
        thread=thread,
        identity=identity,
        domain=domain if domain and domain.strip() else None,
        must_create=must_create,
        supersedes=supersedes or None,
        expected_version=expected_version,
    )
    filed = file_sources(tx, draft, revision, intake) if kind == "sources" else _FILERS[kind](tx, draft)
    note = tx.require(filed.note_id)
    if expires:
        layout.refuse_structural(tx, note, "given an expiry")
    named = with_aliases(note, [intake.text(each) for each in aliases if each.strip()])
    tx.save(_labelled(named, topics, mandate, icon, expires and lifecycle.expiry_day(expires, tx.today)))
    filed = _with_remarks(tx, filed, draft, note, named)
    if supersedes:
        lifecycle.supersede(tx, supersedes, note.id, draft.day)
    for link in connect:
        relations.link(tx, note.id, link.relation, link.to_note_id)
    final = tx.require(note.id)
    if private:  # Last, since it may put the note out of the caller's own sight.
        final = tx.save(final.with_labels(private=""))
    if filed.action == "already_written" and final.version != note.version:
        filed = replace(
            filed,
            action="updated",
            facts=filed.facts | {"hint": "It had this text; only labels or relations changed."},
        )
    return _receipt(tx, final, filed, draft.domain) | {
        "aliases": aliases_of(final) if aliases else None,
        "connected": [{"relation": link.relation, "toNoteId": link.to_note_id} for link in connect] or None,
        "wired": [f"supersedes → {supersedes} (archived)"] if supersedes else None,
        "sanitized": intake.sanitized or None,
        "dryRun": dry_run or None,
    }


def kinds_for(grant: Grant) -> list[str]:
    """The singletons lie outside every domain."""
    return [kind for kind in ACCEPTED_KINDS if grant.domains is None or kind not in SINGLETONS]


def _with_remarks(tx: Transaction, filed: Filed, draft: Draft, before: Note, note: Note) -> Filed:
    """Says where else the text went, who else has a new alias, and which links and due days will not work."""
    facts, hints = filed.facts.copy(), [filed.facts.get("hint")]
    if filed.action != "created" and before.has(ALIAS) and draft.title.strip():
        name = clean_title(draft.title)
        if title_key(name) != title_key(note.title) and title_key(name) in map(
            title_key, before.values(ALIAS)
        ):
            hints.insert(0, f"{name} is an alias of this note. Another subject needs another title.")
    new = [each for each in note.values(ALIAS) if each not in before.values(ALIAS)]
    known = {note.id, draft.supersedes, *(each["id"] for each in facts.get("similar", ()))}
    alike = {entry.id: entry for name in new for entry in named_alike(tx, name) if entry.id not in known}
    if more := filing.as_similar(tx, note.id, list(alike.values())[:3]):
        hints += [] if "similar" in facts else [more["hint"]]
        facts["similar"] = [*facts.get("similar", ()), *more["similar"]]
    is_new = filed.action == "created" and draft.kind != "thought"
    hints += near_links.hints(tx, draft.goal + draft.html, [note.title, *new] if is_new else new)
    if "📅" in draft.html and any(
        each.done is False and "📅" in each.text for each in list_items(draft.html)
    ):
        hints.append(
            needing("task", "A checkbox in a note is never shown as due. For that, add it with task.")
        )
    if draft.kind in ("thread", "threadEntry"):
        facts |= {"reopened": True} if threads.was_reopened(tx, facts.get("threadId", note.id)) else {}
    return replace(filed, facts=facts | {"hint": joined(*hints) or None})


def _refuse_misplaced(kind: str, **given: object) -> None:
    """An argument that this kind has no use for would be lost without a word."""
    owners = {"goal": "thread", "shape": "thread", "thread": "threadEntry", "revision": "sources"}
    for name, value in given.items():
        if value and kind != owners[name] and (name, value) != ("shape", "dated"):
            raise BrainError(
                "conflicting_params",
                f"{name} belongs to kind {owners[name]}, not {kind}.",
                f'Leave out {name}, or use kind="{owners[name]}".',
            )


def _labelled(
    note: Note, topics: Sequence[str], mandate: bool, icon: str | None, expires: str | None
) -> Note:
    wanted = {
        "mandate": "" if mandate else None,
        "iconClass": icon_class(icon) if icon else None,
        "expires": expires or None,
    }
    note = note.with_labels(**{name: value for name, value in wanted.items() if value is not None})
    return note.with_values("topic", [domains.subject_slug(topic) for topic in topics if topic.strip()])


def _receipt(tx: Transaction, note: Note, filed: Filed, domain: str | None) -> Remembered:
    # The caller has just written this note, but no longer sees it if it made it private.
    [entry] = tx.system.find(Where(archived=None, ids=[note.id]))
    hints = [filed.facts.get("hint")]
    if domain and entry.domain is None:
        hints.append("The note is in no domain, and stays so.")
    if entry.archived:
        hints.append(
            needing(
                "recover",
                "What holds it is archived, so recall leaves it out until recover(noteId) brings that back.",
            )
        )
    receipt: Remembered = {
        "action": filed.action,
        "noteId": note.id,
        "kind": note.kind,
        "title": note.title,
        "location": layout.location(tx, note) if filed.action == "created" else None,
        "domain": None if domain else entry.domain,
        "version": note.version,
        "private": bool(entry.private) or None,
        "expires": note.label("expires"),
    }
    return {**receipt, **filed.facts, "hint": joined(*hints) or None}
