"""Each client, its rights and its last use."""

import time
from dataclasses import replace
from typing import Any

from starlette.responses import Response

from app.connect import claude_code_command
from app.oauth.choices import RightsForm, lifetime_seconds
from app.oauth.domain_names import Titles, as_named_now, domain_titles
from app.pages.visit import Page, Visit
from auth.errors import BadChoice
from auth.store.connections import Connection
from brain.caller import OWNER
from brain.errors import BrainError


def _titles(visit: Visit) -> Titles:
    return visit.home.read(OWNER, domain_titles)


def _connections(visit: Visit) -> list[Connection]:
    stored = visit.roster.connections()
    return visit.home.read(
        OWNER, lambda view: [replace(c, rights=as_named_now(view, c.rights)) for c in stored]
    )


def _list(visit: Visit, status: int = 200, **more: Any) -> Response:
    def stamp(seconds: float | None) -> str | None:
        return None if seconds is None else visit.home.clock.stamp(int(seconds * 1000))

    titles = _titles(visit)
    rows = [
        {
            "connection": each,
            "form": RightsForm.of(each.rights, titles),
            "used": stamp(each.last_used_at),
            "expires": stamp(each.expires_at) if each.kind == "token" else None,
            "expired": each.has_expired(time.time()),
        }
        for each in _connections(visit)
    ]
    usual: dict[str, Any] = {
        "token": None,
        "refused": {},
        "typed": {},
        "chosen": RightsForm("read", "", hide_private=True, mode="lean"),
    }
    return visit.page(
        "connections",
        status,
        rows=rows,
        static_token=visit.has_static_token,
        origin=visit.origin,
        **usual | more,
    )


def _create(visit: Visit) -> Response:
    chosen, expires = RightsForm.read(visit.fields), visit.text("expires").strip()
    try:
        lifetime = lifetime_seconds(expires) if expires else None
        token = visit.roster.create_token(visit.text("name"), chosen.rights(lambda: _titles(visit)), lifetime)
    except BadChoice as error:
        return _list(visit, 400, error=error, typed=visit.fields, chosen=chosen)
    return _list(visit, token=token, command=claude_code_command(visit.origin, token))


def _change(visit: Visit) -> Response:
    connection_id, chosen = visit.path["connection"], RightsForm.read(visit.fields)
    try:
        rights = chosen.rights(lambda: _titles(visit))
    except BadChoice as error:
        return _list(visit, 400, error=error, refused={connection_id: chosen})
    now = next((each.rights for each in _connections(visit) if each.id == connection_id), rights)
    if now != rights and visit.text("seen") not in ("", now.to_json()):
        stale = BadChoice(
            "Not saved: its rights were changed, or a domain was renamed, after you opened this page.",
            "The badges show them as they are now. Save again to replace them.",
        )
        return _list(visit, 409, error=stale, refused={connection_id: chosen})
    return _finished(visit, visit.roster.set_rights(connection_id, rights), "changed")


def _revoke(visit: Visit) -> Response:
    return _finished(visit, visit.roster.revoke(visit.path["connection"]), "revoked")


def _finished(visit: Visit, found: bool, message: str) -> Response:
    if not found:
        raise BrainError(
            "not_found", "That client is no longer connected.", "Reload the list of connections."
        )
    return visit.done({}, message, "connections")


MENU = ((80, "Connections", "connections"),)
DONE = {
    "changed": "The new rights apply from its next request.",
    "revoked": "Revoked. Its next request will be refused.",
}
PAGES: tuple[Page, ...] = (
    ("GET", "/connections", _list),
    ("POST", "/connections", _create),
    ("POST", "/connections/{connection}/rights", _change),
    ("POST", "/connections/{connection}/revoke", _revoke),
)
