"""Domains: a folder for each subject, born with its Sources note."""

import hashlib
from collections.abc import Iterable

from brain.document import escape
from brain.errors import BrainError
from brain.hints import nearest, needing
from brain.policy.core import layout, markup
from brain.policy.core.icons import usual_icon
from brain.policy.core.titles import clean_title
from brain.store import Note, Transaction, View, Where
from brain.store.keys import slug, title_key

NONE_YET = "<em>— none yet —</em>"
REVISION_COLUMNS = ("Source", "Marker", "Date")


def subject_slug(name: str) -> str:
    """The label value for a domain or topic. A name made only of symbols gets a digest."""
    return slug(name) or f"x{hashlib.sha256(title_key(name).encode()).hexdigest()[:8]}"


def find_domain(view: View, name: str) -> Note | None:
    """By title, or else by slug, so that "R&D", "r and d" and "r-and-d" are one domain."""
    wanted = _granted_slug(view, name)
    for archived in (False, True):
        if found := view.first(Where(archived=archived, kinds=["domain"], title=name)) or view.first(
            Where(archived=archived, kinds=["domain"], domain=wanted)
        ):
            return found
    return None


def slug_of(view: View, name: str) -> str:
    """The slug that a domain's notes are filed under, whether or not the domain exists."""
    domain = find_domain(view, name)
    return (domain and domain.label("domain")) or _granted_slug(view, name)


def unknown_subject(view: View, name: str) -> str | None:
    """What to tell a caller who sees no domain or topic of this name."""
    wanted = slug_of(view, name)
    if view.find(Where(archived=None, subject=wanted), limit=1):
        return None
    names = {topic: topic for topics in view.label_values("topic").values() for topic in topics}
    names |= {each.domain: each.title for each in view.find(Where(kinds=["domain"])) if each.domain}
    near = nearest(wanted, sorted(names))
    advice = f'Did you mean "{names[near]}"?' if near else "Leave domain out to search everything."
    return f'No note has the domain or topic "{name[:80]}". {advice}'


def _granted_slug(view: View, name: str) -> str:
    """A client that is limited to a domain may go on using the name under which it was granted."""
    grant, named = view.caller.grant, subject_slug(name)
    if grant.domains is None or named in grant.domains:
        return named
    renamed = view.current_slug(named, since=grant.since)
    return renamed if renamed in grant.domains else named


def current_slugs(view: View, slugs: Iterable[str], since: float = 0) -> frozenset[str]:
    """What the domains of a grant that was made at `since` are called now."""
    return frozenset(view.current_slug(each, since=since) for each in slugs)


def is_private(view: View, name: str) -> bool:
    domain = find_domain(view, name)
    entry = domain and view.entry(domain.id)
    return bool(entry and entry.private)


def check_granted(view: View, domain_slug: str | None) -> None:
    allowed = view.caller.grant.domains
    if allowed is not None and domain_slug not in allowed:
        raise BrainError(
            "forbidden",
            "This connection may only write in its own domains.",
            f"Pass domain as one of: {', '.join(sorted(allowed))}.",
        )


def check_unconfined(view: View, what: str) -> None:
    """For what lies in no domain, whichever is passed."""
    if view.caller.grant.domains is not None:
        raise BrainError(
            "forbidden",
            f"This connection may only write in its own domains, and {what} is in none.",
            needing("remember", 'Save it with remember(kind="information", domain, title, body).'),
        )


def ensure_domain(tx: Transaction, name: str, day: str) -> tuple[Note, bool]:
    """The domain, and whether it was made now. An archived one comes back, with all that it holds."""
    name = clean_title(name, "domain")
    if domain := find_domain(tx, name):
        return (tx.save(domain.with_labels(archived=None, closed=None)) if domain.archived else domain), False
    return create_domain(tx, name, subject_slug(name), day), True


def create_domain(tx: Transaction, name: str, domain_slug: str, day: str) -> Note:
    check_granted(tx, domain_slug)
    labels = [("noteType", "domain"), ("domain", domain_slug), ("iconClass", usual_icon("domain"))]
    domain = tx.create(layout.ensure_place(tx, "domains"), name, purpose(name), labels, type="book")
    ensure_sources(tx, domain, day)
    return domain


def purpose(name: str) -> str:
    return f"<p><em>What is known about <strong>{escape(name)}</strong>.</em></p>"


def ensure_sources(tx: Transaction, domain: Note, day: str) -> Note:
    if sources := tx.first(Where(domain=domain.label("domain"), parent=domain.id, kinds=["sources"])):
        return sources
    labels = [
        ("noteType", "sources"),
        ("created", day),
        ("domain", domain.label("domain") or ""),
        ("iconClass", usual_icon("sources")),
    ]
    return tx.create(domain.id, "Sources", sources_skeleton(domain.title, day), labels)


def sources_skeleton(name: str, day: str) -> str:
    columns = "".join(f"<th>{column}</th>" for column in REVISION_COLUMNS)
    return markup.joined(
        markup.header("sources", f"domain: {name}"),
        f"<h4>Last updated - {day}</h4>",
        "<h2>Sources</h2>",
        markup.remark("❇️ found, ✅ used"),
        f"<ul><li>{NONE_YET}</li></ul>",
        "<h2>Revision</h2>",
        f'<figure class="table"><table><thead><tr>{columns}</tr></thead>'
        f"<tbody><tr><td>{NONE_YET}</td><td></td><td></td></tr></tbody></table></figure>",
    )
