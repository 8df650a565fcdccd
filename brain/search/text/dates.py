"""The days that a text speaks of: "2026-05-08", "in May 2026", "last week", "before June"."""

import calendar
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, timedelta
from functools import cache
from typing import NamedTuple

from brain.clock import WEEKDAYS

_MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
# German, French, Spanish, Portuguese, Italian, Dutch, and Russian in three cases.
_MONTHS_ABROAD = """
    januar jänner janvier enero janeiro gennaio januari январь января январе
    februar février fevrier febrero fevereiro febbraio februari февраль февраля феврале
    märz maerz mars marzo março maart март марта марте
    avril abril aprile апрель апреля апреле
    mai mayo maio maggio mei май мая мае
    juni juin junio junho giugno июнь июня июне
    juli juillet julio julho luglio июль июля июле
    août aout agosto augustus август августа августе
    septembre septiembre setembro settembre сентябрь сентября сентябре
    oktober octobre octubre outubro ottobre октябрь октября октябре
    novembre noviembre novembro ноябрь ноября ноябре
    dezember décembre decembre diciembre dezembro dicembre декабрь декабря декабре
"""
_NUMBERS = {
    name: number
    for number, (english, abroad) in enumerate(
        zip(_MONTHS, _MONTHS_ABROAD.strip().split("\n"), strict=True), 1
    )
    for name in (english, english[:3], *abroad.split())
} | {"sept": 9}
_SEASONS = {"spring": 3, "summer": 6, "autumn": 9, "fall": 9, "winter": 12}  # of the northern hemisphere
_COUNTS = {"a": 1, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "few": 3, "couple of": 2}
_STEPS = {"last": -1, "this": 0, "next": 1}
_NEAR_DAYS = {"yesterday": -1, "last night": -1, "today": 0, "tonight": 0, "this morning": 0, "tomorrow": 1}
_UNIT_DAYS = {"day": 1, "week": 7, "month": 30, "year": 365}
_YEARS_BACK = 6  # how far a month or day without a year is looked for
# People write of a day in the weeks after it, and seldom before.
_DAYS_AFTER, _DAYS_BEFORE = 10.0, 3.0
_RULED_OUT = 0.4  # what is left of that nearness on the wrong side of "before" or "after"
_YEAR_LONG, _OPEN_END = timedelta(365), timedelta(50 * 365)
_SIDES = {
    "before": "before",
    "prior to": "before",
    "until": "until",
    "till": "until",
    "not after": "until",
    "after": "after",
    "since": "since",
    "not before": "since",
    "not until": "since",
}
_LONGEST_LEAD_IN = 40  # characters

_MONTH = "|".join(sorted(_NUMBERS, key=len, reverse=True))
_IN = r"in|of|during|im|en|em|nel|в"
_YEAR = r"(?:19|20)\d\d"
_DAY = r"(\d\d?)(?:st|nd|rd|th)?"
_COUNT = rf"\d\d?|{'|'.join(_COUNTS)}"
_AFTER_SIDE = "|".join(f"(?<={side} )" for side in _SIDES if not side.startswith("not "))
_FORMS = {
    "iso": rf"({_YEAR})[-/年](\d\d?)(?:[-/月](\d\d?)日?|月)?(?!\d)",
    "numeric": rf"(?<!\d[-./])(\d\d?)([-./])(\d\d?)[-./]({_YEAR})(?!\.?\d)",
    "day_month": rf"{_DAY}(?: of| de|\.|er)? ({_MONTH})\b\.?(?:(?:,| de)? ?({_YEAR})\b)?",
    "month_day": rf"({_MONTH})\.? {_DAY}\b(?:,? ?({_YEAR})\b)?",
    "month": rf"({_MONTH})\.?(?:,| of| del?)? ?({_YEAR})\b",
    "bare_month": rf"(?:(?:(last|this|next)|{_IN}|early|late|mid)[ -]|{_AFTER_SIDE})"
    rf"({_MONTH})\b(?!\.?(?:,| of| del?)? ?\d)",
    "season": rf"({'|'.join(_SEASONS)})(?: of)? ({_YEAR})\b",
    "year": rf"(?:(?:{_IN}|im jahre?|en el(?: año)?) |{_AFTER_SIDE})({_YEAR})\b(?![-/]\d)",
    "near": rf"({'|'.join(_NEAR_DAYS)})\b",
    "step": rf"(last|this|next) (weekend|week|month|year|{'|'.join(WEEKDAYS)})\b(?! of\b| before\b)",
    "ago": rf"({_COUNT}) (day|week|month|year)s? ago\b",
    "past": rf"(?:past|last(?= \d| few)) (?:({_COUNT}) )?(day|week|month|year)s?\b",
}
_HINT = re.compile(
    rf"{_YEAR}|\b(?:{_MONTH}|last|next|past|ago|yesterday|today|tonight|tomorrow|this (?:week|month|year|morning))"
)
_HINT_OF_YEAR = re.compile(_YEAR)
_LEAD_IN = re.compile(
    rf"\b(?:(?:({_COUNT}) )?(day|night|weekend|week|month|year|{'|'.join(WEEKDAYS)})s? (?=before|after))?"
    rf"({'|'.join(_SIDES)}) (?:the )?$"
)


class Span(NamedTuple):
    first: str
    last: str


class Bounded(Span):
    """The days on one side of a date. The question rules out those just beyond."""

    __slots__ = ()


class Mention(NamedTuple):
    start: int  # in the lower-cased text
    end: int
    spans: tuple[Span, ...]  # several when the year, or the order of day and month, is not given
    exact: bool  # one day, written in full
    side: str = (
        ""  # "before", "until", "since" or "after", when the days meant lie that way from its one span
    )


def mentions(text: str, today: date | None) -> Iterator[Mention]:
    """Without `today`, only dates that give their year, and a mention for each way to read one."""
    lowered = text.lower()
    if not (_HINT if today else _HINT_OF_YEAR).search(lowered):
        return
    for found in _pattern().finditer(lowered):
        form = found.lastgroup or ""
        parts = [part or "" for part in found.groups()[found.lastindex :]]
        try:
            days = _written(form, parts, today) or (_relative(form, parts, today) if today else [])
        except (ValueError, OverflowError):
            continue  # it looked like a date, such as 2026-13, and stays plain words
        if days:
            exact = form in ("iso", "numeric", "day_month", "month_day") and bool(parts[2]) and len(days) == 1
            mention = Mention(found.start(), found.end(), _spans(days), exact)
            if today:
                yield _with_lead_in(mention, lowered, today)
            else:
                yield from (mention._replace(spans=(span,)) for span in mention.spans)


def days_asked(found: Sequence[Mention], today: date) -> list[Span]:
    if len(found) == 2 and found[0].side in ("", "since", "after") and found[1].side in ("before", "until"):
        first = _meant(found[0], today)[0].first
        last = _meant(found[1], today)[0].last
        if first <= last:
            return [Bounded(first, last)]
    return [span for mention in found for span in _meant(mention, today)]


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
        if near < 1 and isinstance(span, Bounded):
            near *= _RULED_OUT
        best = max(best, near * min(1.0, math.sqrt((_days(*span) + 7) / (_days(*known) + 1))))
    return best


def _days(earlier: str, later: str) -> int:
    return (date.fromisoformat(later) - date.fromisoformat(earlier)).days


def _spans(days: Iterable[tuple[date, date]], kind: type[Span] = Span) -> tuple[Span, ...]:
    return tuple(kind(first.isoformat(), last.isoformat()) for first, last in days)


def _with_lead_in(mention: Mention, lowered: str, today: date) -> Mention:
    """Reads the "since" of "since May", or the "two weeks before" of "two weeks before 8 May"."""
    found = _LEAD_IN.search(lowered, max(0, mention.start - _LONGEST_LEAD_IN), mention.start)
    if not found:
        return mention
    count, unit, side = found[1] or "", found[2], _SIDES[found[3]]
    days = [(date.fromisoformat(first), date.fromisoformat(last)) for first, last in mention.spans]
    if unit:
        one = timedelta(1)
        reach = one * max(_count(count), 1) * (1 if unit == "night" else _UNIT_DAYS.get(unit, 7))
        beside = [
            (first - reach, first - one) if side == "before" else (last + one, last + reach)
            for first, last in days
        ]
        return Mention(found.start(), mention.end, _spans(beside), exact=False)
    if side in ("since", "after"):
        days = [each for each in days if each[0] <= today] or days
    nearest = min(days, key=lambda each: abs(each[0] - today))
    return Mention(found.start(), mention.end, _spans([nearest]), exact=False, side=side)


def _meant(mention: Mention, today: date) -> tuple[Span, ...]:
    if not mention.side:
        return mention.spans
    first, last = map(date.fromisoformat, mention.spans[0])
    if mention.side == "since" and last < today:
        return _spans([(first, today)], Bounded)
    if mention.side in ("since", "after"):
        start = first if mention.side == "since" else last + timedelta(1)
        return _spans([(start, start + _OPEN_END)], Bounded)
    end = last if mention.side == "until" else first - timedelta(1)
    # The shortlist looks up the dates in notes' text for only a span's first year, so the nearest stands alone.
    return _spans([(end - _YEAR_LONG, end), (end - _OPEN_END, end)], Bounded)


def is_month(word: str) -> bool:
    return word in _NUMBERS


def _count(written: str) -> int:
    return _COUNTS.get(written) or int(written or 1)


@cache
def _pattern() -> re.Pattern[str]:
    forms = "|".join(f"(?P<{name}>{form})" for name, form in _FORMS.items())
    return re.compile(rf"(?<![a-zа-яà-ÿ0-9])(?:{forms})")


def _written(form: str, parts: list[str], today: date | None) -> list[tuple[date, date]]:
    match form:
        case "iso":
            year, month, day = parts[:3]
        case "numeric":
            readings = _readings(int(parts[0]), int(parts[2]), int(parts[3]))
            # With dots, the day nearly always comes first.
            return readings[:1] if parts[1] == "." and not today else readings
        case "day_month":
            day, month, year = parts[:3]
        case "month_day":
            month, day, year = parts[:3]
        case "month":
            month, year, day = *parts[:2], ""
        case "bare_month":
            month, year, day = parts[1], "", ""
        case "season":
            return [_months(int(parts[1]), _SEASONS[parts[0]], 3)]
        case "year":
            return [_months(int(parts[0]), 1, 12)]
        case _:
            return []
    number = int(month) if month.isdigit() else _NUMBERS[month]
    if form == "bare_month" and parts[0] and today:
        step = _STEPS[parts[0]]
        is_this_year = step * (number - today.month) > 0
        return [_months(today.year + (0 if is_this_year else step), number, 1)]
    years = [int(year)] if year else range(today.year, today.year - _YEARS_BACK, -1) if today else []
    if not 1 <= number <= 12:
        return []
    if day:
        days = [date(each, number, int(day)) for each in years]
        return [(each, each) for each in days]
    return [_months(each, number, 1) for each in years]


def _readings(one: int, other: int, year: int) -> list[tuple[date, date]]:
    """Day first, then month first."""
    days = [
        date(year, month, day) for day, month in dict.fromkeys([(one, other), (other, one)]) if month <= 12
    ]
    return [(day, day) for day in days]


def _relative(form: str, parts: list[str], today: date) -> list[tuple[date, date]]:
    def between(first: int, last: int) -> list[tuple[date, date]]:
        return [(today + timedelta(first), today + timedelta(last))]

    if form == "near":
        return between(_NEAR_DAYS[parts[0]], _NEAR_DAYS[parts[0]])
    if form in ("ago", "past"):
        unit = _UNIT_DAYS[parts[1]]
        back = unit * _count(parts[0])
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
    ahead = WEEKDAYS.index(period) - today.weekday()
    offset = step * ((step * ahead) % 7 or 7) if step else ahead
    return between(offset, offset)


def _months(year: int, month: int, count: int) -> tuple[date, date]:
    first_year, first = divmod(year * 12 + month - 1, 12)
    last_year, last = divmod(year * 12 + month + count - 2, 12)
    return date(first_year, first + 1, 1), date(
        last_year, last + 1, calendar.monthrange(last_year, last + 1)[1]
    )
