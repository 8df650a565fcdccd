"""What `start` tells of the projects and domains, or of the one project that it was given."""

from typing_extensions import TypedDict

from brain.hints import joined, near_names, needing
from brain.policy.conversations import briefing
from brain.policy.core import paging
from brain.policy.projects import naming
from brain.store import View, Where

_NAMES_ROOM = 600  # bytes
_HANDOFF_CHARS, _CONVERSATION_CHARS = 4_000, 1_000


class Orientation(TypedDict, total=False):
    """`handoff` and `lastConversation` are Markdown."""

    project: str
    handoff: str | None
    lastConversation: str | None
    projects: list[str] | None
    moreProjects: int | None
    hint: str | None


class Domains(TypedDict, total=False):
    domains: list[str] | None
    moreDomains: int | None


def of_brain(view: View) -> Orientation:
    """A project is a domain with a hand-off. The one that was saved last comes first."""
    names = list(dict.fromkeys(name for name, _ in naming.handoffs(view)))
    shown = paging.fitting(names, _NAMES_ROOM)
    more = len(names) - len(shown)
    hint = needing("handoff", "handoff() lists every project.") if more else None
    return {"projects": shown or None, "moreProjects": more or None, "hint": hint}


def of_project(view: View, name: str, *, has_session: bool) -> Orientation:
    """Any domain or topic serves as one."""
    domain, slug = naming.find_project(view, name), naming.project_slug(view, name)
    conversation = briefing.last_conversation_text(view, slug, _CONVERSATION_CHARS)
    is_granted = slug in (view.caller.grant.domains or ())
    if not (domain or is_granted or has_session or conversation or view.find(Where(subject=slug), limit=1)):
        may_begin = view.caller.grant.access != "read" and view.caller.grant.domains is None
        hint = joined(
            f"There is no project {paging.compact(name[:80])}.",
            naming.did_you_mean(near_names(name, _domain_titles(view))),
            needing("handoff", "If it is new, handoff(project, nextSteps) begins it.") if may_begin else None,
        )
        return {**of_brain(view), "hint": hint}
    handoff = briefing.handoff_text(view, slug, _HANDOFF_CHARS)
    near = None if handoff else naming.near_project(view, name)
    hint = joined(
        "This project is archived." if domain and domain.archived else None,
        near and f"It has no hand-off. {near}",
    )
    return {
        "project": domain.title if domain else name,
        "handoff": handoff or None,
        "lastConversation": conversation or None,
        "hint": hint or None,
    }


def domain_names(view: View) -> Domains:
    names = _domain_titles(view)
    shown = paging.fitting(names, _NAMES_ROOM)
    return {"domains": shown or None, "moreDomains": len(names) - len(shown) or None}


def _domain_titles(view: View) -> list[str]:
    """With those that the caller was granted and has yet to begin, since it can write nowhere else."""
    found = view.find(Where(kinds=["domain"], unexpired_on=view.today), "title")
    unused = (view.caller.grant.domains or frozenset()).difference(each.domain for each in found)
    return [*(each.title for each in found), *sorted(unused)]
