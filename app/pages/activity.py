"""Who changed what, and taking it back."""

from datetime import UTC, datetime, timedelta
from itertools import groupby
from typing import Any

from starlette.responses import Response

from app.pages.visit import Page, Visit
from brain.caller import OWNER, SYSTEM
from brain.policy.core.moments import moment
from brain.policy.history.timeline import Change, change_rows
from brain.store import During, View

_A_PAGE = 100
_EPOCH = datetime.fromtimestamp(0, UTC)
_SPANS = {"1h": "the last hour", "today": "today", "7d": "the last 7 days", "30d": "the last 30 days"}


def changes(view: View, during: During, offset: int, limit: int) -> tuple[list[list[Change]], int]:
    """The notes of each change, and how many there are in all."""
    rows, total = change_rows(view, during, offset, limit)
    return [list(group) for _, group in groupby(rows, lambda row: row["changeId"])], total


def _activity(visit: Visit) -> Response:
    client, offset = visit.text("client"), visit.number("offset")
    during = During(client_id=client) if client else During(without_client_id=SYSTEM.id)

    def gather(view: View) -> dict[str, Any]:
        found, total = changes(view, during, offset, _A_PAGE)
        return {"changes": found, "total": total, "clients": view.log.clients()}

    return visit.show("activity", gather, client=client, offset=offset, size=_A_PAGE, spans=_SPANS)


def _what(visit: Visit) -> dict[str, Any]:
    if change := visit.number("changeId"):
        return {"changeId": change}
    what = {"client": visit.text("client"), "since": visit.text("since")}
    return what | {"through": visit.number("through") or None}


def _preview(visit: Visit) -> Response:
    what, since = _what(visit), visit.text("since")
    if what.get("since"):  # "The last hour" moves on while the page stands open.
        start = visit.home.read(OWNER, lambda view: moment(view, since, "since"))
        what["since"] = (_EPOCH + timedelta(milliseconds=max(start, 0))).isoformat()
    plan = visit.call("undo", **what, dryRun=True)
    return visit.page(
        "undo", plan=plan, what=what | {"through": plan.get("through")}, span=_SPANS.get(since, since)
    )


def _undo(visit: Visit) -> Response:
    receipt = visit.call("undo", **_what(visit))
    if receipt["conflicts"] or receipt["laterChanges"] or not receipt["undone"]:
        return visit.page("undo", plan=receipt, what=None, span="")
    return visit.done(receipt, "undone", "activity")


MENU = ((40, "Activity", "activity"),)
DONE = {"undone": "Undone. The undo is a change too, and can be undone."}
PAGES: tuple[Page, ...] = (
    ("GET", "/activity", _activity),
    ("GET", "/undo", _preview),
    ("POST", "/undo", _undo),
)
