"""The days that a text speaks of: "2026-05-08", "in May 2026", "last week"."""

import calendar
import math
import re
from collections.abc import Iterable, Iterator
from datetime import date, timedelta
from functools import cache
from typing import NamedTuple

_MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_SEASONS = {"spring": 3, "summer": 6, "autumn": 9, "fall": 9, "winter": 12}  # of the northern hemisphere
_COUNTS = {"a": 1, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "few": 3, "couple of": 2}
_STEPS = {"last": -1, "this": 0, "next": 1}
_NEAR_DAYS = {"yesterday": -1, "last night": -1, "today": 0, "tonight": 0, "this morning": 0, "tomorrow": 1}
_UNIT_DAYS = {"day": 1, "week": 7, "month": 30, "year": 365}
_YEARS_BACK = 6  # how far a month or day without a year is looked for
# People write of a day in the weeks after it, and seldom before.
_DAYS_AFTER, _DAYS_BEFORE = 10.0, 3.0

_MONTH = "|".join((*_MONTHS, "sept", *(month[:3] for month in _MONTHS)))
_YEAR = r"(?:19|20)\d\d"
_DAY = r"(\d\d?)(?:st|nd|rd|th)?"
_FORMS = {
    "iso": rf"({_YEAR})[-/年](\d\d?)(?:[-/月](\d\d?)日?|月)?(?!\d)",
    "day_month": rf"{_DAY}(?: of)? ({_MONTH})\b\.?(?:,? ?({_YEAR})\b)?",
    "month_day": rf"({_MONTH})\.? {_DAY}\b(?:,? ?({_YEAR})\b)?",
    "month": rf"({_MONTH})\.?(?:,| of)? ?({_YEAR})\b",
    "bare_month": rf"(?:in|of|during|last|this|early|late|mid)[ -]({_MONTH})\b(?!\.?(?:,| of)? ?\d)",
    "season": rf"({'|'.join(_SEASONS)})(?: of)? ({_YEAR})\b",
    "year": rf"(?:in|of|during) ({_YEAR})\b(?![-/]\d)",
    "near": rf"({'|'.join(_NEAR_DAYS)})\b",
    "step": rf"(last|this|next) (weekend|week|month|year|{'|'.join(_WEEKDAYS)})\b(?! of\b| before\b)",
    "ago": rf"(\d\d?|{'|'.join(_COUNTS)}) (day|week|month|year)s? ago\b",
    "past": rf"(?:past|last(?= \d| few)) (?:(\d\d?|{'|'.join(_COUNTS)}) )?(day|week|month|year)s?\b",
}
_HINT = re.compile(
    rf"{_YEAR}|\b(?:{_MONTH}|last|next|past|ago|yesterday|today|tonight|tomorrow|this (?:week|month|year|morning))"
)


class Span(NamedTuple):
    first: str
    last: str


class Mention(NamedTuple):
    start: int  # in the lower-cased text
    end: int
    spans: tuple[Span, ...]  # several when the year is not given, the latest first
    exact: bool  # one day, written in full


def mentions(text: str, today: date | None) -> Iterator[Mention]:
    """Without `today`, only dates that give their year."""
    lowered = text.lower()
    if not _HINT.search(lowered):
        return
    for found in _pattern().finditer(lowered):
        form = found.lastgroup or ""
        parts = [part or "" for part in found.groups()[found.lastindex :]]
        try:
            days = _written(form, parts, today) or (_relative(form, parts, today) if today else [])
        except (ValueError, OverflowError):
            continue  # it looked like a date, such as 2026-13, and stays plain words
        if days:
            spans = tuple(Span(first.isoformat(), last.isoformat()) for first, last in days)
            exact = form in ("iso", "day_month", "month_day") and bool(parts[2])
            yield Mention(found.start(), found.end(), spans, exact)


def closeness(asked: Iterable[Span], known: Span) -> float:
    """1 when `known` falls in the days asked about, falling toward 0 with distance or vagueness."""
    best = 0.0
    for span in asked:
        if known.first > span.last:
            near = math.exp(-_days(span.last, known.first) / _DAYS_AFTER)
        elif known.last < span.first:
            near = math.exp(-_days(known.last, span.first) / _DAYS_BEFORE)
        else:
            near = 1.0
        best = max(best, near * min(1.0, math.sqrt((_days(*span) + 7) / (_days(*known) + 1))))
    return best


def _days(earlier: str, later: str) -> int:
    return (date.fromisoformat(later) - date.fromisoformat(earlier)).days


@cache
def _pattern() -> re.Pattern[str]:
    forms = "|".join(f"(?P<{name}>{form})" for name, form in _FORMS.items())
    return re.compile(rf"(?<![a-z0-9])(?:{forms})")


def _written(form: str, parts: list[str], today: date | None) -> list[tuple[date, date]]:
    match form:
        case "iso":
            year, month, day = parts[:3]
        case "day_month":
            day, month, year = parts[:3]
        case "month_day":
            month, day, year = parts[:3]
        case "month":
            month, year, day = *parts[:2], ""
        case "bare_month":
            month, year, day = parts[0], "", ""
        case "season":
            return [_months(int(parts[1]), _SEASONS[parts[0]], 3)]
        case "year":
            return [_months(int(parts[0]), 1, 12)]
        case _:
            return []
    number = int(month) if month.isdigit() else [name[:3] for name in _MONTHS].index(month[:3]) + 1
    years = [int(year)] if year else range(today.year, today.year - _YEARS_BACK, -1) if today else []
    if not 1 <= number <= 12:
        return []
    if day:
        days = [date(each, number, int(day)) for each in years]
        return [(each, each) for each in days]
    return [_months(each, number, 1) for each in years]


def _relative(form: str, parts: list[str], today: date) -> list[tuple[date, date]]:
    def between(first: int, last: int) -> list[tuple[date, date]]:
        return [(today + timedelta(first), today + timedelta(last))]

    if form == "near":
        return between(_NEAR_DAYS[parts[0]], _NEAR_DAYS[parts[0]])
    if form in ("ago", "past"):
        unit = _UNIT_DAYS[parts[1]]
        back = unit * (_COUNTS.get(parts[0]) or int(parts[0] or 1))
        return between(-back, 0) if form == "past" else between(-back - unit // 2, -back + unit // 2)
    if form != "step":
        return []
    step, period = _STEPS[parts[0]], parts[1]
    monday = 7 * step - today.weekday()
    if period == "year":
        return [_months(today.year + step, 1, 12)]
    if period == "month":
        return [_months(today.year, today.month + step, 1)]
    if period in ("week", "weekend"):
        return between(monday + (5 if period == "weekend" else 0), monday + 6)
    ahead = _WEEKDAYS.index(period) - today.weekday()
    offset = step * ((step * ahead) % 7 or 7) if step else ahead
    return between(offset, offset)


def _months(year: int, month: int, count: int) -> tuple[date, date]:
    first_year, first = divmod(year * 12 + month - 1, 12)
    last_year, last = divmod(year * 12 + month + count - 2, 12)
    return date(first_year, first + 1, 1), date(
        last_year, last + 1, calendar.monthrange(last_year, last + 1)[1]
    )
