"""What the objects' names say. They are all that a server, which cannot read its copies, knows of them."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime

from brain.backups.retention import retained
from brain.clock import Clock
from brain.errors import BrainError

LATEST = "latest"
_STAMP = r"\d{4}(?:0[1-9]|1[0-2])[0-3]\dT\d{6}Z"
_NAME = re.compile(rf"([0-9a-f]{{8}}-{_STAMP})/({_STAMP})\.(?:full|since-({_STAMP}))\.tar\.gz\.age")
_ALL_KEPT_SECONDS = 24 * 3600


def stamp(seconds: float) -> str:
    return f"{datetime.fromtimestamp(seconds, UTC):%Y%m%dT%H%M%SZ}"


@dataclass(frozen=True)
class Copy:
    series: str  # a brain's random id, and when one data directory began to send it
    stamp: str
    since: str | None = None  # of a differential: the stamp of its full copy
    size: int = 0

    @property
    def id(self) -> str:
        return f"{self.series}/{self.stamp}"

    @property
    def name(self) -> str:
        return f"{self.id}.{f'since-{self.since}' if self.since else 'full'}.tar.gz.age"

    @property
    def at(self) -> float:
        return datetime.fromisoformat(self.stamp).timestamp()

    @property
    def full(self) -> "Copy":
        return Copy(self.series, self.since or self.stamp)


def among(sizes: Mapping[str, int]) -> list[Copy]:
    """Oldest first. Objects with other names are not ours."""
    found = (Copy(m[1], m[2], m[3], size) for name, size in sizes.items() if (m := _NAME.fullmatch(name)))
    return sorted(found, key=lambda each: each.stamp)


def brain_of(series: str) -> str:
    return series.partition("-")[0]


def heads(copies: Iterable[Copy]) -> list[Copy]:
    """The last copy of each series, but for a series that ended before a restored one took over from it."""
    last = {each.series: each for each in copies}
    return [
        each
        for each in last.values()
        if not any(
            brain_of(other) == brain_of(each.series) and other.partition("-")[2] > each.stamp
            for other in last
        )
    ]


def chosen(copies: list[Copy], wanted: str) -> Copy:
    """The last whose id starts with `wanted`. It never guesses between brains: the newest may be an empty one."""
    listing = "`brainllm restore URL --list` shows the copies. Nothing was changed."
    if not copies:
        raise BrainError(
            "not_found", "There are no copies at that address.", "Check the address. Nothing was changed."
        )
    found = heads(each for each in copies if wanted == LATEST or each.id.startswith(wanted))
    if not found:
        raise BrainError("not_found", "No copy has that name.", listing)
    if len(found) > 1:
        named = "; ".join(f"{each.series}, last copied {each.stamp}" for each in found)
        raise BrainError(
            "ambiguous",
            f"That address holds copies from several servers: {named}.",
            f"Name one with --copy, or in BRAINLLM_RESTORE. {listing}",
        )
    return found[0]


def expired(series: list[Copy], clock: Clock) -> list[Copy]:
    """Differentials come first, so that none is ever left without its full copy."""
    kept = retained({each: clock.local(int(each.at * 1000)) for each in series})
    kept |= {each for each in series if each.at > series[-1].at - _ALL_KEPT_SECONDS}
    needed = {name for each in kept for name in (each.name, each.full.name)}
    return sorted((each for each in series if each.name not in needed), key=lambda each: not each.since)
