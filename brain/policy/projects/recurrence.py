"""Rules such as "every 2 weeks on Monday", in the words and with the dates of Obsidian Tasks."""

import re
from calendar import monthrange
from collections.abc import Iterator
from datetime import date, datetime
from itertools import count
from typing import Any, NamedTuple

from dateutil import rrule
from dateutil.relativedelta import relativedelta

from brain.clock import WEEKDAYS, is_day
from brain.errors import BrainError

EXAMPLES = (
    'Write it like "every 3 days", "every weekday", "every 2 weeks on Monday, Friday", "every month on the 1st", '
    '"every month on the last Friday" or "every April on the 15th". It may end in "when done", but has no end date. '
    "A time goes in due."
)
_LONGEST = 200
_UNITS: dict[str, Any] = {
    "day": rrule.DAILY,
    "week": rrule.WEEKLY,
    "month": rrule.MONTHLY,
    "year": rrule.YEARLY,
}
_MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
_ORDINALS = {"first": "1st", "second": "2nd", "third": "3rd", "fourth": "4th", "fifth": "5th"}
_COUNTS = ("two", "three", "four", "five", "six")
_RULE = re.compile(
    rf"every (?:(?:(?P<interval>[1-9]\d{{0,2}}) )?(?P<unit>{'|'.join(_UNITS)})s?|(?P<names>.+?))"
    r"(?: on (?P<on>.+?))?(?P<when_done> when done)?"
)
_AND = re.compile(r",? and |, ?")
_DAY_OF_MONTH = re.compile(r"(?:the )?(?=\d|last)(?:([1-9]\d?)(?:st|nd|rd|th))? ?(last)?(?: ([a-z]+))?")
# What people say, and how Obsidian Tasks needs it said.
_SPOKEN = {
    "^daily": "every day",
    "^(week|month|year)ly": r"every \1",
    "^(?:quarterly|every quarter)": "every 3 months",
    r"^every other (day|week|month|year)\b": r"every 2 \1s",
    "^every other ": "every 2 weeks on ",
    "^(?:bi-?weekly|fortnightly|every fortnight)": "every 2 weeks",
    "^annually": "every year",
    "^(?:on )?weekdays": "every weekday",
    "^each ": "every ",
    **{f"^every {word} ": f"every {number} " for number, word in enumerate(_COUNTS, 2)},
    "^(?:every |on )?(?:the )?(.+) of (?:the|each|every) month": r"every month on the \1",
    rf"^every (?:year on )?({'|'.join(_MONTHS)}) (\d+(?:st|nd|rd|th))": r"every \1 on the \2",
    rf"\b({'|'.join(WEEKDAYS)})s\b": r"\1",
    r"(?<=last) day\b": "",
}


class Rule(NamedTuple):
    unit: str
    interval: int
    weekdays: list[rrule.weekday]
    days: list[int]  # of the month; -1 is its last
    months: list[int]
    when_done: bool

    def after(self, day: str) -> Iterator[str]:
        """A month that lacks `day` gets its last day, but one that lacks a day which the rule names is skipped."""
        if self.weekdays or self.days or self.months:
            yield from (each for each in self._named_days(day, self.interval) if each > day)
            return
        for steps in count(self.interval, self.interval):
            span: dict[str, Any] = {f"{self.unit}s": steps}
            try:
                yield (date.fromisoformat(day) + relativedelta(**span)).isoformat()
            except (OverflowError, ValueError):  # the calendar ends
                return

    def first(self, today: str) -> str:
        return next(self._named_days(today, 1), today)

    def _named_days(self, start: str, interval: int) -> Iterator[str]:
        found = rrule.rrule(
            _UNITS[self.unit],
            datetime.fromisoformat(start),
            interval,
            wkst=rrule.MO,
            byweekday=self.weekdays or None,
            bymonthday=self.days or None,
            bymonth=self.months or None,
        )
        return (each.date().isoformat() for each in found)


def rule_of(text: str) -> Rule | None:
    """None if the words are no rule, or one that no day fits."""
    words = " ".join(_ORDINALS.get(word, word) for word in text.lower().split())
    if len(words) > _LONGEST or not (said := _RULE.fullmatch(words)):
        return None
    unit, on, months = said["unit"], said["on"], []
    if said["names"]:
        if months := _numbers(said["names"], _MONTHS):
            unit = "month"
        elif on:
            return None
        else:
            unit, on = "week", said["names"]
    rule = Rule(unit, int(said["interval"] or 1), [], [], [n + 1 for n in months], bool(said["when_done"]))
    if not on:
        return rule
    if unit == "week":
        numbers = range(5) if on in ("weekday", "weekdays") else _numbers(on, WEEKDAYS)
        return rule._replace(weekdays=[rrule.weekday(each) for each in numbers]) if numbers else None
    return _on_days_of_month(rule, on) if unit == "month" else None


def checked_rule(text: str) -> str:
    """A caller's rule as it is stored."""
    text = " ".join(text.removeprefix("🔁").split())
    for spoken, written in _SPOKEN.items() if len(text) <= _LONGEST else ():
        text = re.sub(spoken, written, text, flags=re.IGNORECASE)
    if rule_of(text) is None:
        raise BrainError("invalid_value", f"repeat cannot be {text[:80]!r}. Nothing was changed.", EXAMPLES)
    return text


def pinned(text: str, day: str) -> str | None:
    """A rule that counts from the due day, reworded to stay on the weekday or date of `day`."""
    rule = rule_of(text)
    if not rule or rule.weekdays or rule.days or rule.when_done or not is_day(day):
        return None
    on = date.fromisoformat(day)
    ending = {1: "st", 2: "nd", 3: "rd"}.get(on.day % 10 if on.day // 10 != 1 else 0, "th")
    nth = "last" if on.day == 31 else f"{on.day}{ending}"
    return {
        "week": f"{text} on {WEEKDAYS[on.weekday()].title()}",
        "month": f"{text} on the {nth}",
        "year": f"every {_MONTHS[on.month - 1].title()} on the {nth}" if rule.interval == 1 else None,
    }.get(rule.unit)


def _numbers(text: str, names: tuple[str, ...]) -> list[int]:
    """The places of the names in a list, which may be cut to three letters. Empty if any is unknown."""
    known = {spelling: at for at, name in enumerate(names) for spelling in (name, name[:3])}
    words = _AND.split(text)
    return [known[word] for word in words] if known.keys() >= set(words) else []


def _on_days_of_month(rule: Rule, text: str) -> Rule | None:
    longest = max((monthrange(2000, month)[1] for month in rule.months), default=31)
    for words in _AND.split(text):
        if not (said := _DAY_OF_MONTH.fullmatch(words)):
            return None
        nth = int(said[1] or 1) * (-1 if said[2] else 1)
        if not said[3] and abs(nth) <= longest:
            rule.days.append(nth)
        elif said[3] and abs(nth) <= 5 and (weekday := _numbers(said[3], WEEKDAYS)):
            rule.weekdays.append(rrule.weekday(weekday[0], nth))
        else:
            return None
    # "The 1st and 3rd Monday" could be two Mondays, or a date and a Monday.
    return None if rule.days and rule.weekdays else rule
