"""Once a shutdown begins, new requests are turned away while those in flight finish."""

from collections.abc import Collection
from dataclasses import dataclass

from starlette.types import ASGIApp, Receive, Scope, Send

from app.http.refusal import refusal


@dataclass
class Drain:
    begun: bool = False
    requests_in_flight: int = 0


class RefuseWhileDraining:
    """Requests to `stream_paths` never end by themselves, so they are not counted as in flight."""

    def __init__(self, app: ASGIApp, drain: Drain, stream_paths: Collection[str]) -> None:
        self._app = app
        self._drain = drain
        self._stream_paths = stream_paths

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http" and self._drain.begun:
            headers = {"Retry-After": "5", "Connection": "close"}
            response = refusal(503, "draining", "The server is shutting down.", "Try again in 5 s.", headers)
            await response(scope, receive, send)
            return
        counted = scope["type"] == "http" and scope["path"] not in self._stream_paths
        self._drain.requests_in_flight += counted
        try:
            await self._app(scope, receive, send)
        finally:
            self._drain.requests_in_flight -= counted
