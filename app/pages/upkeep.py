"""Upkeep: `maintain`'s findings."""

from typing import Any

from starlette.responses import Response

from app.pages.visit import Page, Visit
from brain.policy.upkeep.maintain import report
from brain.store import View, Where

_FINDINGS_A_PAGE = 50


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


MENU = ((70, "Upkeep", "upkeep"),)
PAGES: tuple[Page, ...] = (
    ("GET", "/upkeep", _upkeep),
    ("POST", "/upkeep", _acknowledge),
)
