"""Slows password guessing, per account, per network and overall, while leaving each person a way in.

The failures are in the sign-in store, so they survive a restart and replicas share them. A name that is unknown,
disabled or still invited is counted and answered as a wrong password is.
"""

import ipaddress
import math
from collections import Counter
from collections.abc import Sequence

from auth.errors import BadChoice, TooManyAttempts
from auth.store import attempts
from auth.store.attempts import Failure
from auth.store.database import Transaction
from brain.caller import FIRST

MEMORY_SECONDS = 3600
FREE_ATTEMPTS = 5
FREE_ATTEMPTS_PER_BLOCK = 10
# A place that has used up the free attempts of this many accounts waits, whichever it tries next.
FREE_ACCOUNTS = 4
FIRST_WAIT_SECONDS = 5
LONGEST_WAIT_SECONDS = 300

# Overall limits on failures within the window. The lower one stops blocks that have made a few mistakes, so
# keeping people out takes ever more of them. Where someone has signed in, no other network's failures count.
WINDOW_SECONDS = 600
FORGIVEN_MISTAKES = 3
OVERALL_LIMIT_AFTER_FAILING = 30
OVERALL_LIMIT = 100
FAMILIAR_SECONDS = 90 * 24 * 3600
# Or one person could sign in from thousands, and guess at the others' passwords from each.
FAMILIAR_NETWORKS = 20

# Wrong codes sent with the right password. Only someone who knows the password can use these up.
CODE_GUESSES_PER_HOUR = 20


def network_of(address: str) -> str:
    """One subscriber has a whole IPv6 /64, so it counts as one address."""
    return _widened(address, 64) or address[:64]


def checked_network(address: str) -> str:
    """As `network_of`, for an address that the owner typed."""
    network = _widened(address.strip(), 64)
    if network is None:
        raise BadChoice(
            f"{address!r} is not one IP address.",
            "Give the address that the sign-in page shows, such as 192.0.2.7 or 2001:db8::/64.",
        )
    return network


def _block_of(network: str) -> str:
    """Anyone can get an IPv6 /48, and with it 65,536 networks."""
    return _widened(network, 48) or network


def _widened(address: str, ipv6_prefix: int) -> str | None:
    try:
        parsed = ipaddress.ip_address(address.removesuffix("/64"))
    except ValueError:
        return None
    if isinstance(parsed, ipaddress.IPv4Address):
        return str(parsed)
    return str(parsed.ipv4_mapped or ipaddress.IPv6Network((int(parsed), ipv6_prefix), strict=False))


class Backoff:
    """`account` stands for the name that was typed, so nothing here depends on whether anyone has it."""

    def __init__(self, db: Transaction, now: float, address: str, account: str | None = None) -> None:
        self._account = account
        self._db = db
        self._now = now
        self._network = network_of(address)

    def check_turn(self) -> None:
        """Raises TooManyAttempts if this address has to wait."""
        failures = attempts.failures(self._db, self._now - MEMORY_SECONDS, self._now)
        own = self._slowed_until([each for each in failures if each.network == self._network], FREE_ATTEMPTS)
        shared = self._now if self._is_familiar() else self._shared_until(failures)
        if (wait := math.ceil(max(own, shared) - self._now)) > 0:
            raise TooManyAttempts(wait, self._network if shared > max(own, self._now) else None)

    def codes_are_exhausted(self, credentials: str) -> bool:
        """Guesses made under another password or seed say nothing about these, and do not count."""
        guesses = attempts.count_code_guesses(self._db, credentials, self._now - MEMORY_SECONDS, self._now)
        return guesses >= CODE_GUESSES_PER_HOUR

    def record_failure(self, *, guessed_code_under: str | None) -> None:
        attempts.prune_failures(self._db, self._now - MEMORY_SECONDS)
        attempts.add_failure(
            self._db, Failure(self._network, self._account or "", self._now), guessed_code_under
        )

    def trust(self, person_id: str = FIRST) -> None:
        """That person is at this address. It forgives the account's failures here or, with none, everyone's."""
        attempts.clear_failures(self._db, self._network, self._account)
        attempts.prune_owner_networks(self._db, self._now - FAMILIAR_SECONDS)
        limited = None if person_id == FIRST else person_id
        attempts.add_owner_network(self._db, self._network, self._now, limited, FAMILIAR_NETWORKS)

    def _is_familiar(self) -> bool:
        return attempts.is_owner_network(self._db, self._network, self._now - FAMILIAR_SECONDS)

    def _shared_until(self, failures: Sequence[Failure]) -> float:
        block = _block_of(self._network)
        neighbours = {
            network for network in {each.network for each in failures} if _block_of(network) == block
        }
        nearby = [each for each in failures if each.network in neighbours]
        limit = OVERALL_LIMIT if len(nearby) < FORGIVEN_MISTAKES else OVERALL_LIMIT_AFTER_FAILING
        return max(self._slowed_until(nearby, FREE_ATTEMPTS_PER_BLOCK), self._crowded_until(limit))

    def _slowed_until(self, failures: Sequence[Failure], free: int) -> float:
        """However often one account fails, it uses only its own share of what the others are allowed."""
        own = [each for each in failures if each.account == self._account]
        shares = sum(min(count, free) for count in Counter(each.account for each in failures).values())
        return max(self._after(own, len(own) - free), self._after(failures, shares - free * FREE_ACCOUNTS))

    def _after(self, failures: Sequence[Failure], excess: int) -> float:
        if excess < 0:
            return self._now
        return max(each.at for each in failures) + min(FIRST_WAIT_SECONDS << excess, LONGEST_WAIT_SECONDS)

    def _crowded_until(self, limit: int) -> float:
        at = attempts.nth_latest_failure(self._db, limit, self._now)
        return self._now if at is None else at + WINDOW_SECONDS
