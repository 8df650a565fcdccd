"""Search results, with the words marked."""

from markupsafe import Markup
from starlette.responses import Response

from app.pages import rendering
from app.pages.visit import Page, Visit
from brain.caller import OWNER
from brain.policy.past.timeline import is_marked


def _first_few(passages: list[Markup]) -> list[Markup]:
    """A note's later additions come first, so the passage that matches may stand after them. Former text is last."""
    match = next((at for at, passage in enumerate(passages) if "<mark>" in passage), 0)
    count = max(3, match + 1)
    return [*passages[:count], *(each for each in passages[count:] if is_marked(each.removeprefix("[")))]


def _search(visit: Visit) -> Response:
    query, archived = visit.text("q").strip()[:500], "archived" in visit.fields
    found = (
        visit.call("recall", query=query, includeArchived=archived, limit=30, maxChars=24_000)
        if query
        else {}
    )
    wanted = visit.home.read(OWNER, lambda view: rendering.query_stems(view, query))
    results = [
        (
            each,
            rendering.highlighted(each["title"], wanted),
            _first_few([rendering.highlighted(text, wanted) for text in each["passages"]]),
        )
        for each in found.get("results", ())
    ]
    note = found.get("note", "")
    return visit.page(
        "search",
        query=query,
        archived=archived,
        results=results,
        more="+ more:" in note,
        has_former="Replaced text matches" in note,
        stale=found.get("stale"),
    )


PAGES: tuple[Page, ...] = (("GET", "/search", _search),)
