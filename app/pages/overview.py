"""Ways into the brain: home, upkeep, the five areas and search."""

from typing import Any

from markupsafe import Markup
from starlette.responses import Response

from app.pages import rendering
from app.pages.activity import changes
from app.pages.visit import Page, Visit
from brain.caller import OWNER, SYSTEM
from brain.kinds import SINGLETONS
from brain.policy.core import layout
from brain.policy.past.timeline import is_marked
from brain.policy.projects import tasks
from brain.policy.projects.task_lists import task_lists
from brain.policy.read import reader
from brain.policy.upkeep.maintain import report
from brain.store import During, View, Where

_SHOWN = 6
_FINDINGS_A_PAGE = 50


def _home(visit: Visit) -> Response:
    def gather(view: View) -> dict[str, Any]:
        live = Where(kinds=["thread"], statuses=["active", "eternal"], unexpired_on=view.today)
        return {
            "counts": {
                "notes": view.count(
                    Where(typed=True, records=False, without_kinds=[*SINGLETONS, "log", "domain", "sources"])
                ),
                "threads": view.count(live),
                "domains": view.count(Where(kinds=["domain"])),
                "inbox": view.count(Where(kinds=["thought"])),
            },
            "places": view.places(),
            "threads": view.find(live, "updated desc", limit=_SHOWN),
            "tasks": [each.row(view.today) for each in tasks.by_urgency(view)[:5]],
            "task_lists": task_lists(view),
            "changes": changes(view, During(without_client_id=SYSTEM.id), 0, 40)[0][:_SHOWN],
            "upkeep": report(view, visit.home.ageing, deep=True, limit=_SHOWN - 2),
        }

    return visit.show("home", gather)


def _upkeep(visit: Visit) -> Response:
    offset = visit.number("offset")

    def gather(view: View) -> dict[str, Any]:
        upkeep = report(view, visit.home.ageing, deep=True, limit=_FINDINGS_A_PAGE, offset=offset)
        listed = view.find(Where(archived=None, ids=[each["noteId"] for each in upkeep["findings"]]))
        return {"upkeep": upkeep, "versions": {each.id: each.version for each in listed}}

    return visit.show("upkeep", gather, offset=offset, size=_FINDINGS_A_PAGE)


def _acknowledge(visit: Visit) -> Response:
    visit.check_seen(visit.text("note"))
    return visit.back(visit.call("maintain", ack=[visit.text("note")]), "saved")


def _browse(visit: Visit) -> Response:
    def gather(view: View) -> dict[str, Any]:
        places = view.places()
        areas = [view.require(places[name]) for name in layout.AREAS if name in places]
        return {
            "root": places.get("root"),
            "areas": [
                (
                    area,
                    reader.preview(area.content),
                    [(e, view.count(Where(parent=e.id))) for e in view.find(Where(parent=area.id), limit=20)],
                )
                for area in areas
            ],
        }

    return visit.show("browse", gather)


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


MENU = ((0, "Home", ""), (30, "Browse", "browse"), (70, "Upkeep", "upkeep"))
PAGES: tuple[Page, ...] = (
    ("GET", "", _home),
    ("GET", "/upkeep", _upkeep),
    ("POST", "/upkeep", _acknowledge),
    ("GET", "/browse", _browse),
    ("GET", "/search", _search),
)
