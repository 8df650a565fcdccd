"""Which domain a project's name means. "work/app" and "work-app" have one slug, but are two projects."""

import re
from collections.abc import Iterable
from difflib import get_close_matches
from itertools import count

from brain.hints import joined, needing
from brain.policy.core import domains
from brain.policy.core.paging import compact
from brain.policy.core.titles import clean_title
from brain.store import Entry, Note, Transaction, View, Where

# Its value is the key of the name that began the hand-off. With none, every name of its slug finds it.
HANDOFF_LABEL = "handoff"
_ABSOLUTE = re.compile(r"[/~]|[A-Za-z]:[\\/]")
_SLIP = 0.88  # how alike two names must be


def project_key(name: str) -> str:
    """A slug that keeps the slashes."""
    return "/".join(domains.subject_slug(part) for part in name.replace("\\", "/").split("/") if part.strip())


def handoffs(view: View) -> list[tuple[str, Entry]]:
    """Each with its project's name. The one that was saved last comes first."""
    found = view.find(Where(has_label=HANDOFF_LABEL), "updated desc")
    return [(domain.title, each) for each in found if (domain := view.entry(each.parent or ""))]


def did_you_mean(names: Iterable[str]) -> str | None:
    near = " or ".join(map(compact, names))
    return f"Did you mean {near}?" if near else None


def near_project(view: View, name: str) -> str | None:
    """Asks whether the name is a slip for another project's, or its folder. "shop-ui" is no slip for "shop-api"."""
    key = project_key(name)
    wanted = key.rpartition("/")[2] if _ABSOLUTE.match(name) else key
    others = {project_key(title): title for title, _ in handoffs(view) if project_key(title) != key}
    return did_you_mean(others[each] for each in get_close_matches(wanted, others, cutoff=_SLIP))


def handoff_of(view: View, domain: Note) -> Note | None:
    """A client that cannot see a private one may have begun another."""
    found = view.find(Where(parent=domain.id, has_label=HANDOFF_LABEL))
    return view.require(max(found, key=lambda each: each.private).id) if found else None


def find_project(view: View, name: str) -> Note | None:
    """The project's domain, which may have no hand-off."""
    domain = domains.find_domain(view, name)
    if domain and not is_taken(view, name):
        return domain
    every = view.find(Where(archived=None, kinds=["domain"]))
    return next((view.require(e.id) for e in every if project_key(e.title) == project_key(name)), None)


def project_slug(view: View, name: str) -> str:
    """What its notes are filed under. No note has the slug of a new project whose own is another's."""
    if domain := find_project(view, name):
        return domain.label("domain") or ""
    return domains.slug_of(view, name) + "/" * is_taken(view, name)


def is_taken(view: View, name: str) -> bool:
    """Whether the name's slug is that of another project."""
    domain, slug, key = domains.find_domain(view, name), domains.subject_slug(name), project_key(name)
    if domain and key == project_key(domain.title):
        return False
    if view.caller.grant.domains is not None and (name in view.caller.grant.domains or "/" not in key):
        return False  # it may know its project only by the slug that it was granted
    if note := domain and handoff_of(view, domain):
        names = [note.label(HANDOFF_LABEL) or key]
    else:
        names = [each.name for each in view.projects.of_domain(slug)]
    others = {project_key(each) for each in names if domains.subject_slug(each) == slug}
    return bool(others) and key not in others


def ensure_project(tx: Transaction, name: str) -> tuple[Note, str | None]:
    """Its domain, and what the caller should know of the choice."""
    name = clean_title(name, "project")
    if domain := find_project(tx, name):
        domain = tx.save(domain.with_labels(archived=None, closed=None)) if domain.archived else domain
        is_loose = project_key(domain.title).count("/") != project_key(name).count("/")
        return (
            domain,
            f"That name means {domain.title}. A separate project needs another." if is_loose else None,
        )
    if not is_taken(tx, name):
        domain = domains.ensure_domain(tx, name, tx.today)[0]
        undo = needing("forget", f'If so, save it there, and forget(noteId="{domain.id}").')
        near = near_project(tx, name)
        return domain, near and joined("This began a new project.", near, undo)
    # Hidden notes count too, or the new domain's clients would see them.
    slugs = (domains.subject_slug(f"{domains.subject_slug(name)[:55]} {number}") for number in count(2))
    free = next(
        slug
        for slug in slugs
        if not tx.system.count(Where(archived=None, domain=slug)) and not tx.projects.of_domain(slug)
    )
    remark = "This is a new project, apart from the one whose name differs only by a slash."
    return domains.create_domain(tx, name, free, tx.today), remark
