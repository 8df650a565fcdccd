"""Reads the rights and lifetimes that the owner types into a form or a command."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import cast, get_args

from app.forms.reading import Fields
from app.modes import chosen_mode
from app.oauth.domain_names import Titles, absence, read_domains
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
    picked: tuple[str, ...] = ()  # slugs, from the list
    hide_private: bool = False
    mode: str = ""
    research: bool = False
    warns: bool = False  # a person sent it, who can answer a warning
    anyway: str = ""  # the slugs that they were warned of, and meant

    @classmethod
    def read(cls, form: Fields) -> "RightsForm":
        return cls(
            access=form.get("access", "full"),
            domains=form.get("domains", "").strip(),
            picked=tuple(form.getlist("domain")),
            hide_private="hide_private" in form,
            mode=form.get("mode", ""),
            research="research" in form,
            warns="warn" in form,
            anyway=form.get("anyway", ""),
        )

    @classmethod
    def of(cls, rights: Rights) -> "RightsForm":
        picked = tuple(sorted(rights.domains or ()))
        return cls(rights.access, "", picked, not rights.private, rights.mode or "", rights.research)

    def rights(self, titles: Titles, held: Collection[str] = ()) -> Rights:
        """`held` are the domains that the client has already."""
        slugs = read_domains(self.domains, titles) if self.domains else set()
        for each in self.picked:
            slugs |= {each} if each in titles or each in held else read_domains(each, {})
        rights = chosen_rights(
            self.access, slugs, private=not self.hide_private, mode=self.mode, research=self.research
        )
        if self.warns and (absent := slugs.difference(titles, held, self.anyway.split())):
            raise AbsentDomains(absence(absent, titles), slugs.difference(titles))
        return rights


class AbsentDomains(BadChoice):
    def __init__(self, detail: str, slugs: Collection[str]) -> None:
        super().__init__(detail, "Correct it, or tick “Use it anyway”.")
        self.anyway = " ".join(sorted(slugs))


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
