"""One request by the signed-in owner, and what a page can do with it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

from starlette.responses import Response

from app.links import link
from app.templating import PAGE_HEADERS, render_page
from app.toolkit.toolbox import Toolbox
from auth.roster import Roster
from brain import deferral
from brain.caller import OWNER
from brain.errors import BrainError
from brain.home import Home
from brain.policy.write.owner_edits import check_unchanged
from brain.store import Transaction, View

T = TypeVar("T")

# These pages show notes, and none of their forms leads elsewhere.
HEADERS = {
    "Content-Security-Policy": PAGE_HEADERS["Content-Security-Policy"].replace(
        "img-src 'self'", "img-src 'self' data:"
    )
    + "; form-action 'self'"
}
# A link names a message by its key, so that nobody can put words on a page.
_DONE = {
    "saved": "Saved.",
    "cleaned": "Saved, without some markup that is not allowed.",
    "added": "A note had this title already, so your text was added to it.",
    "had": "A note had this title and this text already.",
    "private": "Saved as a private note.",
    "inherited": "It is still private, because what holds it is private.",
    "pending": "Kept here, and not yet in Trilium. It will be sent when Trilium answers.",
    "archived": "Archived. It no longer turns up in searches.",
    "recovered": "Recovered.",
    "restored": "That version is back, as a new version.",
    "undone": "Undone. The undo is a change too, and can be undone.",
    "erased": "Erased for good.",
    "changed": "The new rights apply from its next request.",
    "revoked": "Revoked. Its next request will be refused.",
}


def redirect(location: str) -> Response:
    return Response(status_code=303, headers={**PAGE_HEADERS, "Location": location})


@dataclass
class Visit:
    toolbox: Toolbox
    roster: Roster
    has_static_token: bool
    origin: str
    csrf: str
    path: Mapping[str, str]
    fields: Mapping[str, str]  # of the form, or of the query
    is_browser: bool

    @property
    def home(self) -> Home:
        return self.toolbox.home()

    def text(self, name: str) -> str:
        return self.fields.get(name, "").replace("\r\n", "\n")

    def number(self, name: str) -> int:
        """0 if it is absent."""
        given = self.path.get(name) or self.fields.get(name) or "0"
        if not (given.isascii() and given.isdigit() and len(given) < 10):
            raise BrainError(
                "invalid_value", f"{name} is not a number.", "Go back, and follow a link on the page."
            )
        return int(given)

    def check_seen(self, note_id: str) -> None:
        """Refuses a form whose page showed the note with other text than it has now."""
        if seen := self.number("seen"):
            self.home.read(OWNER, lambda view: check_unchanged(view, view.require(note_id), seen))

    def call(self, tool: str, **arguments: Any) -> Any:
        return self.toolbox.run(OWNER, tool, arguments)

    def write(self, name: str, operation: Callable[[Transaction], T]) -> T:
        return deferral.run(lambda each: self.home.write(OWNER, name, each), operation)

    def show(
        self, template: str, gather: Callable[[View], dict[str, Any]], status: int = 200, **more: Any
    ) -> Response:
        return self.page(template, status, **self.home.read(OWNER, gather, tool="page"), **more)

    def page(self, template: str, status: int = 200, **context: Any) -> Response:
        usual: dict[str, Any] = {
            "stale": False,
            "error": None,
            "done": _DONE.get(self.text("done")),
            "query": "",
            "typed": {},
        }
        return render_page(
            f"pages/{template}.html",
            status=status,
            headers=HEADERS,
            csrf=self.csrf,
            link=link,
            **usual | context,
        )

    def done(self, receipt: Mapping[str, Any], message: str, *parts: object) -> Response:
        key = "pending" if receipt.get("pending") else "cleaned" if receipt.get("sanitized") else message
        return redirect(link(*parts, done=key))


Page = tuple[str, str, Callable[[Visit], Response]]  # method, path under ROOT, handler
