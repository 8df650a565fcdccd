"""A person's limit on calls, over all of their connections to this process.

The hooks' calls count, and the pages do not.
"""

import math
import time
from functools import cached_property
from typing import TYPE_CHECKING

from brain.errors import BrainError

if TYPE_CHECKING:
    from limits.strategies import RateLimiter


class Rates:
    """Only a process in which someone has a limit loads the library."""

    def count(self, person_id: str, per_minute: int) -> None:
        from limits import RateLimitItemPerMinute

        limit = RateLimitItemPerMinute(per_minute)
        if not self._limiter.hit(limit, person_id):
            seconds = math.ceil(self._limiter.get_window_stats(limit, person_id).reset_time - time.time())
            raise BrainError(
                "rate_limited",
                f"Your connections have together reached your limit on calls, {per_minute:,} a minute.",
                f"Try again in {max(seconds, 1)} s. The server's owner can raise the limit.",
            )

    @cached_property
    def _limiter(self) -> "RateLimiter":
        from limits.storage import MemoryStorage
        from limits.strategies import FixedWindowRateLimiter

        return FixedWindowRateLimiter(MemoryStorage())
