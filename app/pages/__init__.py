"""The owner's web pages, under /brain: reading, editing, undoing and managing clients (docs/pages.md)."""

from collections.abc import Sequence

from starlette.routing import Route

from app.pages import (
    activity,
    connections,
    conversations,
    forgetting,
    home,
    upkeep,
)
from app.pages.data import backups, overview, transfers
from app.pages.finding import archive, browse, graph, search
from app.pages.note import creating, editing, files, organising, reading, relating, versions
from app.pages.site import ROOT, Site
from app.pages.work import first_run, inbox, tasks, threads

__all__ = ["ROOT", "Site", "page_routes"]

# Each has PAGES, and may have DONE and MENU: see `Page` and `Frame`.
_MODULES = (
    home,
    first_run,
    tasks,
    threads,
    inbox,
    browse,
    search,
    archive,
    upkeep,
    reading,
    creating,
    organising,
    relating,
    files,
    editing,
    forgetting,
    versions,
    conversations,
    graph,
    activity,
    connections,
    overview,
    transfers,
    backups,
)


def page_routes(site: Site) -> Sequence[Route]:
    for module in _MODULES:
        for key, message in getattr(module, "DONE", {}).items():
            assert site.frame.done.setdefault(key, message) == message, f"Two messages are called {key}."
        site.frame.menu += getattr(module, "MENU", ())
    site.frame.menu.sort()
    return [*site.own_routes(), *(site.route(*page) for module in _MODULES for page in module.PAGES)]
