"""Requests a minute, per credential and, more loosely, per address."""

import math
import time

from limits import RateLimitItemPerMinute
from limits.storage import MemoryStorage
from limits.strategies import FixedWindowRateLimiter
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Receive, Scope, Send

from app.http.addresses import Addresses
from app.http.gate import principal_of
from app.http.refusal import refusal


class RateLimit:
    """A limit of 0 is no limit."""

    def __init__(self, app: ASGIApp, per_credential: int, per_address: int, addresses: Addresses) -> None:
        self._app = app
        self._per_credential = RateLimitItemPerMinute(per_credential)
        self._per_address = RateLimitItemPerMinute(per_address)
        self._addresses = addresses
        self._limiter = FixedWindowRateLimiter(MemoryStorage())

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        respond = self._app
        if scope["type"] == "http" and (seconds := self._seconds_to_wait(scope)):
            respond = refusal(
                429,
                "rate_limited",
                "Too many requests this minute.",
                f"Try again in {seconds} s. BRAINLLM_RATE_LIMIT and BRAINLLM_ADDRESS_RATE_LIMIT set the limits.",
                {"Retry-After": str(seconds)},
            )
        await respond(scope, receive, send)

    def _seconds_to_wait(self, scope: Scope) -> int:
        address = self._addresses.client_address(HTTPConnection(scope))
        # Strangers are counted apart, so that one who shares the owner's address cannot lock the owner out.
        if (principal := principal_of(scope)) is None:
            return self._count(self._per_address, "stranger", address)
        return self._count(self._per_credential, "credential", principal.id) or self._count(
            self._per_address, "address", address
        )

    def _count(self, limit: RateLimitItemPerMinute, *key: str) -> int:
        if limit.amount == 0 or self._limiter.hit(limit, *key):
            return 0
        return max(1, math.ceil(self._limiter.get_window_stats(limit, *key).reset_time - time.time()))
