"""The default: a SQLite file for each brain, and one for sign-in."""

import shutil
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from app.environment import BRAINS
from app.storage import Storage
from auth.store.database import FILE_NAME, AuthFile
from brain.caller import FIRST
from brain.db.locks import Lock, file_lock
from brain.errors import Unavailable
from brain.glance import DATABASE_NAME
from brain.store import sizes
from brain.store.database import SqliteDatabase
from brain.store.stored import StoredFile

if TYPE_CHECKING:
    from app.people.brains import Brains
    from app.transfers.jobs import Jobs
    from brain.backups.shelves import Shelf


class Files(Storage):
    reclaiming = (
        f"Restore {FILE_NAME}; or add them again, and give its {DATABASE_NAME} to `brainllm restore` with"
        " --user or --space. Then delete the folder."
    )

    @cached_property
    def sign_ins(self) -> AuthFile:
        return AuthFile(self.folder(FIRST) / FILE_NAME)

    def database(self, brain: str, *, upgrade: bool = True) -> SqliteDatabase:
        if upgrade:
            from brain.backups.offsite.workspace import forget_if_lost  # which a glance cannot afford

            forget_if_lost(self._file(brain))
        return SqliteDatabase(self._file(brain), upgrade=upgrade)

    def existing(self, brains: Sequence[str]) -> list[str]:
        return [each for each in brains if self._file(each).exists()]

    def usage(self, brain: str) -> sizes.Usage:
        return sizes.usage_of(self._file(brain))

    def written(self, brains: Sequence[str]) -> dict[str, int]:
        marks: dict[str, int] = {}
        for brain in brains:
            with suppress(FileNotFoundError):  # a log that outlives its file is no brain
                for suffix in ("", "-wal"):  # while it is open, writes go to its log
                    changed = Path(f"{self._file(brain)}{suffix}").stat().st_mtime_ns
                    marks[brain] = max(marks.get(brain, 0), changed)
        return marks

    def erase(self, brain: str) -> None:
        delete(self.folder(brain))

    def transfers(self, brains: "Brains") -> "Jobs":
        from app.transfers.jobs import Jobs  # which would slow every command's start

        return Jobs(self.folder(FIRST), brains)

    def others(self) -> list[str]:
        found = (each.parent.name for each in self.folder(FIRST).glob(f"{BRAINS}/*/{DATABASE_NAME}"))
        return [each for each in found if not each.endswith(".erased")]

    def stored(self, brain: str | None) -> StoredFile:
        return StoredFile(self._file(brain) if brain else self.sign_ins.path)

    def shelf(self, brain: str) -> "Shelf":
        from brain.backups.shelves import FolderShelf  # which a glance cannot afford

        return FolderShelf(self.folder(brain))

    def lock(self, name: str, *, wait: bool = False) -> Lock:
        self.folder(FIRST).mkdir(mode=0o700, parents=True, exist_ok=True)
        return file_lock(self.folder(FIRST), name, wait=wait)

    def _file(self, brain: str) -> Path:
        return self.folder(brain) / DATABASE_NAME


def delete(folder: Path) -> None:
    """It is moved first, so that other processes lose all of it at once and can add nothing to it."""
    aside = folder.with_name(f"{folder.name}.erased")
    try:
        for step in (
            lambda: shutil.rmtree(aside),
            lambda: folder.rename(aside),
            lambda: shutil.rmtree(aside),
        ):
            with suppress(FileNotFoundError):
                step()
    except OSError as error:
        raise Unavailable(
            "erase_unfinished",
            f"Not all of the brain's files could be deleted ({error.strerror}).",
            f"Delete {folder} and {aside.name} beside it.",
        ) from error
