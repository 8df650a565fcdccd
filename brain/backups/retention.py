"""Which automatic backups stay, on the machine and off it."""

from collections.abc import Callable, Mapping
from datetime import date, datetime
from typing import TypeVar

T = TypeVar("T")

_PERIODS: tuple[tuple[int, Callable[[date], object]], ...] = (
    (7, lambda day: day),
    (4, lambda day: day.isocalendar()[:2]),
    (6, lambda day: (day.year, day.month)),
)


def retained(made: Mapping[T, datetime]) -> set[T]:
    """The last of each day, week and month. Only periods that have one count, so a pause loses nothing."""
    in_order = sorted(made, key=lambda each: made[each].timestamp())
    kept: set[T] = set()
    for count, period in _PERIODS:
        last = {period(made[each].date()): each for each in in_order}
        kept.update(list(last.values())[-count:])
    return kept
