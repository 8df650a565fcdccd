"""Recognises a client at the endpoints where its credential is in the form, and not in a header."""

from collections import deque

from anyio import to_thread
from starlette.requests import Request
from starlette.types import Message, Receive, Scope

from app.forms.bodies import UnreadableBody, read_form
from app.http.addresses import Addresses
from auth.errors import Misconfigured, StoreUnavailable
from auth.oauth.server import OAuthServer

_PATHS = ("/token", "/revoke")


async def form_holder(
    oauth: OAuthServer | None, addresses: Addresses, scope: Scope, receive: Receive
) -> tuple[str | None, Receive]:
    """Who sent the request, if its form proves that, and a `receive` that gives the body from its start."""
    if oauth is None or scope["method"] != "POST" or scope["path"] not in _PATHS:
        return None, receive
    seen: deque[Message] = deque()

    async def record() -> Message:
        seen.append(await receive())
        return seen[-1]

    async def replay() -> Message:
        return seen.popleft() if seen else await receive()

    request = Request(scope, record)
    try:
        form = await read_form(request)
        return await to_thread.run_sync(oauth.holder, form, addresses.public_origin(request)), replay
    except (UnreadableBody, Misconfigured, StoreUnavailable):
        return None, replay  # The endpoint meets the same fault, and reports it.
