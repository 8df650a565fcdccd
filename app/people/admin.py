"""Administering people and spaces, as the commands and the pages both do it.

A removal has two steps. `offer_export` stops all writing, and can be called off. `erase` cannot.
Disabling a person, or taking them out of a space, stops their imports, exports and downloads. A backup or a restore
that has begun is finished.
"""

import re
import tempfile
import zipfile
from contextlib import ExitStack
from dataclasses import dataclass
from typing import IO, Any

from app.people.brains import Brains
from app.people.naming import zone_named
from app.storage import Storage
from auth.errors import BadChoice
from auth.people import Person, Space
from auth.removals import Removal
from brain.caller import FIRST, Access
from brain.errors import Unavailable
from brain.home import Progress
from brain.vault.export import Exported, export_to_zip

USUAL_ACCESS: Access = "write"
_UNSET = ("", "none")
_MEGABYTES = {"m": 1, "g": 2**10, "t": 2**20}


@dataclass(frozen=True)
class Shared:
    """A space, with its members."""

    id: str
    name: str
    members: list[tuple[Person, Access]]
    removal: Removal | None


@dataclass(frozen=True)
class Standing:
    """What the owner may know of a person."""

    person: Person
    removal: Removal | None

    @property
    def max_size(self) -> str:
        """As it can be typed again. How much they have is not told, since that would show when they write."""
        return "" if self.person.max_bytes is None else f"{self.person.max_bytes / 2**20:.0f} MB"

    @property
    def state(self) -> str:
        states = {
            "owner": self.person.id == FIRST,
            "being removed": self.removal,
            "disabled": self.person.is_disabled,
            "invited": self.person.is_invited,
        }
        return next((name for name, holds in states.items() if holds), "active")


class Admin:
    """Methods block, and raise AuthError or BrainError. Each can be repeated."""

    def __init__(self, brains: Brains) -> None:
        assert brains.people
        self.people, self.removals = brains.people, brains.people.removals
        self._brains = brains

    def standings(self) -> list[Standing]:
        removals = self.removals.by_brain()
        return [Standing(each, removals.get(each.id)) for each in self.people.everyone()]

    def standing(self, person: Person) -> Standing:
        return Standing(person, self.removals.by_brain().get(person.id))

    def spaces(self) -> list[Shared]:
        members: dict[str, list[tuple[Person, Access]]] = {}
        for person in self.people.everyone():
            for each in person.spaces:
                members.setdefault(each.id, []).append((person, each.access))
        removals = self.removals.by_brain()
        return [
            Shared(each.id, each.name, members.get(each.id, []), removals.get(each.id))
            for each in self.people.spaces()
        ]

    def add(self, name: str) -> tuple[Person, str]:
        """With the secret of their invitation."""
        self.finish_erasing()  # or removing by that name could mean either of two
        person = self.people.add(name)
        return person, self.people.invite(person.id)

    def create_space(self, name: str) -> Space:
        self.finish_erasing()
        return self.people.create_space(name)

    def set(
        self,
        person: Person,
        name: str | None = None,
        zone: str | None = None,
        max_size: str | None = None,
        rate: str | None = None,
    ) -> None:
        """Each as it was typed. None leaves it as it is, and "none" or an empty text lifts it."""
        fields: dict[str, Any] = {} if name is None else {"name": name}
        for field, typed, read in (
            ("zone", zone, zone_named),
            ("max_bytes", max_size, _bytes),
            ("calls_per_minute", rate, _rate),
        ):
            if typed is not None:
                fields[field] = None if typed.strip().lower() in _UNSET else read(typed.strip())
        self.people.change(person.id, **fields)

    def disable(self, person: Person) -> None:
        self.people.change(person.id, is_disabled=True)

    def enable(self, person: Person) -> None:
        """It also calls off their removal."""
        self.removals.call_off(person.id)
        self.people.change(person.id, is_disabled=False)

    def set_member(self, space: Space | Shared, person: Person, access: Access | None) -> Access:
        """With no access given, a member keeps theirs."""
        if space.id in self.removals.by_brain():
            raise BadChoice(f"{space.name} is being deleted.", "Call that off first, or finish it.")
        access = access or next((each.access for each in person.spaces if each.id == space.id), USUAL_ACCESS)
        self.people.set_member(space.id, person.id, access)
        return access

    def offer_export(self, subject: Person | Space | Shared) -> None:
        check_removable(subject)
        if isinstance(subject, Person):
            self.disable(subject)
        self.removals.offer(subject.id, subject.name)

    def write_export(self, brain: str, file: IO[bytes], progress: Progress = lambda *_: None) -> Exported:
        """As a zip, whose comment is the brain's id."""
        with (
            self._brains.visiting(brain) as home,
            zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive,
        ):
            archive.comment = brain.encode()
            return export_to_zip(home, archive, f"brainllm-export-{home.clock.now():%Y-%m-%d}", progress)

    def export_aside(self, brain: str) -> IO[bytes]:
        """In a file that has no name on the disk, so that no kill can leave it there. The caller closes it."""
        try:
            with self._brains.visiting(brain) as home, ExitStack() as on_failure:
                file = on_failure.enter_context(tempfile.TemporaryFile(dir=home.data_dir))
                self.write_export(brain, file)
                file.flush()
                on_failure.pop_all()
        except OSError as error:
            detail = f"The server could not write the export ({error.strerror})."
            raise Unavailable("export_failed", detail, "Tell the server's owner.") from error
        return file

    def is_unused(self, subject: Person | Space | Shared) -> bool:
        """Whether its brain was never made, so that there is nothing to export."""
        return not self._brains.has_files(subject.id)

    def erase(self, subject: Person | Space | Shared) -> None:
        check_removable(subject)
        self.removals.begin_erasing(subject.id, subject.name)
        self._erase(subject.id)

    def unfinished(self) -> list[Removal]:
        return [each for each in self.removals.by_brain().values() if each.stage == "erasing"]

    def finish_erasing(self) -> list[Removal]:
        """What a kill or a full disk cut short."""
        for each in (unfinished := self.unfinished()):
            self._erase(each.brain)
        return unfinished

    def _erase(self, brain: str) -> None:
        self._brains.erase(brain)
        self.removals.end_erasing(brain)


def check_removable(subject: Person | Space | Shared) -> None:
    if subject.id == FIRST:
        raise BadChoice("The owner cannot be removed.", "The server's settings and first brain are theirs.")


def consequences(subject: Person | Space | Shared, storage: Storage) -> list[str]:
    """What erasing does and what it leaves, to be said before it is confirmed."""
    copies = "Copies off the machine stay until the running server has deleted them, and any export stays."
    if storage.lingers:
        copies += f" These may hold it too: {storage.lingers}"
    if isinstance(subject, Person):
        return [
            f"{subject.name}'s brain, its backups on the server, their sign-in and their connections are erased"
            " for good.",
            f"What they wrote in spaces stays there, under their name. {copies}",
        ]
    return [
        f"The notes in {subject.name} and their backups on the server are erased for good, for every member.",
        f"The members' own brains stay. {copies}",
    ]


def _bytes(typed: str) -> int:
    found = re.fullmatch(r"([0-9]{1,7}(?:\.[0-9]{1,2})?) ?([mgt])i?b?", typed.lower())
    if not found or (megabytes := round(float(found[1]) * _MEGABYTES[found[2]])) < 1 or megabytes > 2**30:
        raise BadChoice(
            f'"{typed[:40]}" is not a size.', "Write it like 500 MB or 1.5 GB. The least is 1 MB."
        )
    return megabytes * 2**20


def _rate(typed: str) -> int:
    if not re.fullmatch(r"[1-9][0-9]{0,6}", typed):
        raise BadChoice(f'"{typed[:40]}" is not a rate.', "Write the most calls in a minute, such as 120.")
    return int(typed)
