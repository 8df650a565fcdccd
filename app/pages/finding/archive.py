"""The notes that are out of use, and bringing one back."""

from typing import Any

from starlette.responses import Response

from app.oauth.domain_names import domain_titles
from app.pages.visit import Page, Visit
from brain.policy.write import lifecycle
from brain.store import View, Where

_A_PAGE = 50


def _list(visit: Visit) -> Response:
    expired = "expired" in visit.fields

    def gather(view: View) -> dict[str, Any]:
        # What an archived domain or thread holds comes back with it, and so has no row.
        archived, lapsed = Where(archived=True, has_label="archived"), Where(expired_by=view.today)
        counts = view.count(archived), view.count(lapsed)
        # Recovering may have emptied the last page.
        offset = max(min(visit.number("offset"), counts[expired] - 1), 0) // _A_PAGE * _A_PAGE
        entries = view.find(lapsed if expired else archived, "modified desc", limit=_A_PAGE, offset=offset)
        notes = [view.require(each.id) for each in entries]
        return {
            "rows": [
                (entry, note.label("closed"), lifecycle.archived_holder(view, note))
                for entry, note in zip(entries, notes, strict=True)
            ],
            "titles": domain_titles(view),
            "counts": counts,
            "offset": offset,
        }

    return visit.show("archive", gather, expired=expired, size=_A_PAGE)


def _recover(visit: Visit) -> Response:
    return visit.back(visit.call("recover", noteId=visit.text("note")), "unarchived")


MENU = ((55, "Archive", "archive"),)
DONE = {"unarchived": "Recovered. It is back in use."}
PAGES: tuple[Page, ...] = (("GET", "/archive", _list), ("POST", "/archive", _recover))
