"""Home: what is open, what is due and what changed lately."""

from typing import Any

from starlette.responses import Response

from app.pages.activity import changes
from app.pages.visit import Page, Visit
from brain.caller import SYSTEM
from brain.kinds import SINGLETONS
from brain.policy.projects import tasks
from brain.policy.projects.task_lists import task_lists
from brain.policy.upkeep.maintain import report
from brain.store import During, View, Where

_SHOWN = 6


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


MENU = ((0, "Home", ""),)
PAGES: tuple[Page, ...] = (("GET", "", _home),)
