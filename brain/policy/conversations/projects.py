"""A project's name, which is that of its domain and its hand-off."""

from itertools import count
from typing import NamedTuple

from brain.policy.core import domains
from brain.policy.projects.naming import is_taken
from brain.store import Transaction, View
from brain.store.conversations.projects import KnownProject
from brain.transcript import Project

_LONGEST_NAME = 50  # a longer one's slug would be cut


class Named(NamedTuple):
    name: str
    domain: str  # a slug


def name_of(view: View, project: Project) -> Named:
    """The first project called "app" has that name, and the next "work/app". Only `register` keeps it."""
    address = project.remote or project.path
    if known := view.projects.at(address, is_remote=bool(project.remote)) or _same_folder(view, project):
        return Named(known.name, known.domain)
    parts = [part[-_LONGEST_NAME:] for part in address.split("/") if part.strip()] or ["root"]
    longer = ("/".join(parts[-depth:]) for depth in range(1, len(parts) + 1))
    names = [name for name in longer if len(name) <= _LONGEST_NAME]
    numbers = count(2)
    while True:
        name = names.pop(0) if names else f"{parts[-1]} {next(numbers)}"
        if not view.projects.of_domain(slug := domains.slug_of(view, name)) and not is_taken(view, name):
            return Named(name, slug)


def register(tx: Transaction, project: Project) -> Named:
    named = name_of(tx, project)
    domains.check_granted(tx, named.domain)
    for address, is_remote in ((project.path, False), (project.remote, True)):
        known = KnownProject(address or "", is_remote, *named)
        if address and tx.projects.at(address, is_remote=is_remote) != known:
            tx.projects.save(known)
    return named


def _same_folder(view: View, project: Project) -> KnownProject | None:
    """A folder keeps its project when it gains a remote or a fork's, but not when another repository fills it."""
    known = view.projects.at(project.path, is_remote=False)
    if known is None or project.remote is None:
        return None
    remotes = [each.address for each in view.projects.of_domain(known.domain) if each.is_remote]
    repositories = {remote.rpartition("/")[2] for remote in remotes}
    return known if not remotes or project.remote.rpartition("/")[2] in repositories else None
