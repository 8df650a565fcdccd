"""Time as the owner lives it. Moments are stored as UTC milliseconds, days as local ISO dates."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime, timedelta, tzinfo
from time import time

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")


@dataclass(frozen=True)
class Clock:
    zone: tzinfo
    seconds: Callable[[], float] = time

    def now(self) -> datetime:
        return datetime.fromtimestamp(self.seconds(), self.zone)

    def local(self, moment: int) -> datetime:
        return datetime.fromtimestamp(moment / 1000, self.zone)

    def day(self, moment: int) -> str:
        return self.local(moment).date().isoformat()

    def start_of(self, day: str) -> int:
        return milliseconds(datetime.fromisoformat(day).replace(tzinfo=self.zone))

    def stamp(self, moment: int) -> str:
        return self.local(moment).strftime("%Y-%m-%d %H:%M")


def milliseconds(when: datetime) -> int:
    return round(when.timestamp() * 1000)


def is_day(text: str) -> bool:
    """Whether `text` is a real date spelled YYYY-MM-DD."""
    try:
        return date.fromisoformat(text).isoformat() == text
    except ValueError:
        return False


def days_between(earlier: str, later: str) -> int:
    return (date.fromisoformat(later) - date.fromisoformat(earlier)).days


def add_days(day: str, days: int) -> str:
    """Stops at the ends of the calendar."""
    start = date.fromisoformat(day)
    days = max((date.min - start).days, min(days, (date.max - start).days))
    return (start + timedelta(days=days)).isoformat()
