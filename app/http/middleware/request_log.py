"""One log line for each request, naming its route and never its URL."""

import time
from collections.abc import Sequence
from http import HTTPMethod

from starlette.routing import Match, Mount, Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app.logs import UNKNOWN, elapsed_ms, log


class RequestLog:
    """Requests whose path starts with one of `quiet` are not logged."""

    def __init__(self, app: ASGIApp, routes: Sequence[Route | Mount], quiet: tuple[str, ...]) -> None:
        self._app = app
        self._routes = routes
        self._quiet = quiet

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["path"].startswith(self._quiet):
            await self._app(scope, receive, send)
            return
        method = scope["method"] if scope["method"] in HTTPMethod.__members__ else UNKNOWN
        route = next((route.path for route in self._routes if route.matches(scope)[0] != Match.NONE), UNKNOWN)
        started = time.perf_counter()
        status = None

        async def note_status(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = int(message["status"])
            await send(message)

        try:
            await self._app(scope, receive, note_status)
        finally:
            log("request", method=method, route=route, status=status, duration_ms=elapsed_ms(started))
