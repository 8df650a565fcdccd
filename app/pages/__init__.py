"""The owner's web pages, under /brain: reading, editing, undoing and managing clients (docs/pages.md)."""

from collections.abc import Sequence

from starlette.routing import Route

from app.pages import (
    activity,
    connections,
    conversations,
    editing,
    forgetting,
    graph,
    notes,
    overview,
    versions,
)
from app.pages.site import ROOT, Site

__all__ = ["ROOT", "Site", "page_routes"]

_MODULES = (overview, notes, editing, forgetting, versions, conversations, graph, activity, connections)


def page_routes(site: Site) -> Sequence[Route]:
    return [*site.own_routes(), *(site.route(*page) for module in _MODULES for page in module.PAGES)]
