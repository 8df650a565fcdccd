"""Reads the rights and lifetimes that the owner types into a form or a command."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import cast, get_args

from app.modes import chosen_mode
from app.oauth.domain_names import Titles, read_domains, written_domains
from auth.errors import BadChoice
from auth.principal import Rights
from brain.caller import Access
from brain.clock import DAY, span_seconds

_LONGEST_YEARS = 100


@dataclass(frozen=True)
class RightsForm:
    """The fields as typed, so that a page can show them again. Absent ones mean no limit."""

    access: str = "full"
    domains: str = ""
    hide_private: bool = False
    mode: str = ""
    research: bool = False

    @classmethod
    def read(cls, form: Mapping[str, str]) -> "RightsForm":
        access, domains = form.get("access", "full"), form.get("domains", "").strip()
        return cls(access, domains, "hide_private" in form, form.get("mode", ""), "research" in form)

    @classmethod
    def of(cls, rights: Rights, titles: Titles) -> "RightsForm":
        domains = written_domains(rights.domains, titles) if rights.domains else ""
        return cls(rights.access, domains, not rights.private, rights.mode or "", rights.research)

    def rights(self, titles: Callable[[], Titles] = dict) -> Rights:
        slugs = read_domains(self.domains, titles()) if self.domains else ()
        return chosen_rights(
            self.access, slugs, private=not self.hide_private, mode=self.mode, research=self.research
        )


def chosen_rights(
    access: str, slugs: Iterable[str], *, private: bool, mode: str | None, research: bool
) -> Rights:
    """No slugs at all is the whole brain."""
    if access not in get_args(Access):
        raise BadChoice("That is not a level of access.", "Choose read, write or full.")
    return Rights(
        cast(Access, access), frozenset(slugs) or None, private, mode=chosen_mode(mode), research=research
    )


def lifetime_seconds(text: str) -> int:
    seconds = span_seconds(text) or 0
    if not 0 < seconds <= _LONGEST_YEARS * 365 * DAY:
        raise BadChoice(
            "That is not a lifetime.",
            f'Write a number and a unit, such as 12h, 90d or "6 months", up to {_LONGEST_YEARS} years.',
        )
    return seconds
