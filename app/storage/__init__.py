"""Where the brains and the sign-in store are kept: in the data directory, or in PostgreSQL."""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from app.environment import BRAINS, SettingsError, brain_folder
from brain.caller import FIRST
from brain.glance import DATABASE_NAME

if TYPE_CHECKING:
    from app.people.brains import Brains
    from app.transfers.jobs import Jobs
    from auth.store.database import AuthDatabase
    from brain.backups.offsite.workspace import Workspace
    from brain.backups.shelves import Shelf
    from brain.db.locks import Lock
    from brain.store.database import Database
    from brain.store.sizes import Usage
    from brain.store.stored import Stored

MARKER_NAME = "in-postgresql"


class Storage(ABC):
    """A brain is named by the id of its person or its space."""

    is_shared = False  # with replicas, any of which may get a client's next request
    lingers: str | None = None  # where erased text may stay, beyond our reach
    reclaiming: str  # what to do about a brain that the sign-in store does not know

    def __init__(self, folder: Callable[[str], Path]) -> None:
        self.folder = folder  # of a brain's files on this machine, which beside PostgreSQL are scratch

    @property
    @abstractmethod
    def sign_ins(self) -> "AuthDatabase": ...

    @abstractmethod
    def database(self, brain: str, *, upgrade: bool = True) -> "Database":
        """Made or upgraded if need be. Without `upgrade` it must exist, and an old one is `Unavailable`."""

    @abstractmethod
    def existing(self, brains: Sequence[str]) -> list[str]:
        """Those that have been made, in the order given."""

    def exists(self, brain: str) -> bool:
        return bool(self.existing([brain]))

    @abstractmethod
    def usage(self, brain: str) -> "Usage":
        """Of a brain that need not be open, or exist."""

    @abstractmethod
    def written(self, brains: Sequence[str]) -> dict[str, int]:
        """For each that exists, a mark that differs once any process has written it. It may lag by seconds."""

    @abstractmethod
    def erase(self, brain: str) -> None:
        """Its database, its backups and its folder."""

    @abstractmethod
    def others(self) -> list[str]:
        """Every brain here but the first, whether or not the sign-in store knows of it."""

    def where(self, brain: str) -> str:
        """For the owner to find it by."""
        return str(self.folder(brain))

    @abstractmethod
    def stored(self, brain: str | None) -> "Stored":
        """A brain, or with None the sign-in store, neither made nor upgraded."""

    @abstractmethod
    def shelf(self, brain: str) -> "Shelf":
        """Its backups."""

    def has_backups(self, brain: str) -> bool:
        """Here, or off the machine."""
        return bool(self.shelf(brain).listed()) or self.workspace(brain).has_had_copies()

    def workspace(self, brain: str, config: Path | None = None) -> "Workspace":
        """For its copies off the machine. The first brain's also hold what is the server's."""
        from auth.store.database import FILE_NAME
        from brain.backups.offsite.workspace import Workspace
        from brain.home import CONFIG_NAME, DATABASE_NAME

        folder = self.folder(brain)
        if brain != FIRST:
            return Workspace(folder, {DATABASE_NAME: folder / DATABASE_NAME})
        from auth import credentials, inheritance  # which would slow every command's start

        names = (
            DATABASE_NAME,
            FILE_NAME,
            inheritance.MARKER_NAME,
            credentials.FILE_NAME,
            "trilium.token",
            ".env",
        )
        files = {name: folder / name for name in names} | {CONFIG_NAME: config or folder / CONFIG_NAME}
        return Workspace(folder, files, folder / BRAINS)

    @abstractmethod
    def lock(self, name: str, *, wait: bool = False) -> "Lock":
        """For a job of the whole server's. A brain's database has locks of its own."""

    def is_at_work(self, brain: str) -> bool:
        """Whether a job of the brain's is locked by a replica, which may have died with the job half done."""
        return False

    @abstractmethod
    def transfers(self, brains: "Brains") -> "Jobs":
        """For a server, which closes them."""


def chosen(data_dir: Path, database_url: str | None, connections: int | None = None) -> Storage:
    """Refuses a change of setting that would leave a memory behind. A process's connections are shared."""
    marker = data_dir / MARKER_NAME
    if os.path.exists(marker):  # noqa: PTH110 (Path.exists can raise, and opening explains why)
        if database_url is None:
            raise SettingsError(
                f"The memory of {data_dir} is in PostgreSQL, and BRAINLLM_DATABASE_URL is not set.",
                "Set it again, or bring the memory here with `brainllm migrate --from URL`. "
                f"To go on without that memory, delete {marker}; after a move, run `brainllm migrate --reopen`.",
            )
    elif database_url and _holds_a_brain(data_dir):
        raise SettingsError(
            f"BRAINLLM_DATABASE_URL is set, and {data_dir} holds a brain that has not been moved there.",
            "Unset it to use that brain, move it with `brainllm migrate --to URL`, "
            "or give BRAINLLM_DATA_DIR another folder.",
        )
    return at(data_dir, database_url, connections)


def mark(data_dir: Path, *, in_postgres: bool) -> None:
    """Notes where the data directory's memory now is. Any brain's file that it still holds is out of date."""
    marker = data_dir / MARKER_NAME
    if not in_postgres:
        marker.unlink(missing_ok=True)
    elif not marker.exists():
        marker.write_text(
            "This folder's memory is in PostgreSQL, at BRAINLLM_DATABASE_URL.\n", encoding="utf-8"
        )


def _holds_a_brain(data_dir: Path) -> bool:
    return any(any(data_dir.glob(each)) for each in (DATABASE_NAME, f"{BRAINS}/*/{DATABASE_NAME}"))


def at(data_dir: Path, database_url: str | None, connections: int | None = None) -> Storage:
    """Wherever the data directory's brain may be, as a move needs."""
    folder = partial(brain_folder, data_dir)
    if database_url is None:
        from app.storage.files import Files

        return Files(folder)
    if not all(map(find_spec, ("psycopg", "psycopg_pool"))):
        raise SettingsError(
            "PostgreSQL needs the postgres extra, which is not installed.",
            'Run `pip install ".[postgres]"` in the clone, or see docs/installing.md.',
        )
    from app.storage.postgres import Postgres

    return Postgres(folder, database_url, connections)
