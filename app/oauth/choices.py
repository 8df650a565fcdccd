"""Reads the rights and lifetimes that the owner types into a form or a command."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import cast, get_args

from auth.errors import BadChoice
from auth.principal import Access, Rights
from brain.store.keys import slug

_UNIT_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 24 * 3600, "w": 7 * 24 * 3600, "y": 365 * 24 * 3600}
_LONGEST_YEARS = 100


@dataclass(frozen=True)
class RightsForm:
    """The fields as typed, so that a page can show them again. Absent ones mean no limit."""

    access: str = "full"
    domains: str = ""
    hide_private: bool = False

    @classmethod
    def read(cls, form: Mapping[str, str]) -> "RightsForm":
        return cls(form.get("access", "full"), form.get("domains", "").strip(), "hide_private" in form)

    @classmethod
    def of(cls, rights: Rights) -> "RightsForm":
        return cls(rights.access, ", ".join(sorted(rights.domains or ())), not rights.private)

    def rights(self) -> Rights:
        return chosen_rights(
            self.access, [self.domains] if self.domains else [], private=not self.hide_private
        )


def chosen_rights(access: str, domains: Iterable[str], *, private: bool) -> Rights:
    """Each of `domains` is a name, or several with commas between them. None at all is the whole brain."""
    if access not in get_args(Access):
        raise BadChoice("That is not a level of access.", "Choose read, write or full.")
    slugs: set[str] = set()
    for entry in domains:
        named = {slug(name) for name in re.split("[,，、]", entry) if name.strip()}
        # Dropping an unusable name could turn a limit into the whole brain.
        if not named or "" in named:
            raise BadChoice(
                "A domain's name needs a letter or a digit.", "Correct it, or name no domain for all of them."
            )
        slugs |= named
    return Rights(cast(Access, access), frozenset(slugs) or None, private)


def lifetime_seconds(text: str) -> int:
    parts = re.fullmatch(r"([0-9]{1,10}) ?([smhdwy])", text.strip().lower())
    seconds = int(parts[1]) * _UNIT_SECONDS[parts[2]] if parts else 0
    if not 0 < seconds <= _LONGEST_YEARS * _UNIT_SECONDS["y"]:
        raise BadChoice(
            "That is not a lifetime.",
            f"Give a number and s, m (minutes), h, d, w or y, such as 90d, up to {_LONGEST_YEARS}y.",
        )
    return seconds
