"""What this machine keeps in order to send copies: a ledger, a lock and room to work in."""

import hashlib
import json
import os
import secrets
import shutil
import tempfile
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from datetime import datetime
from pathlib import Path

from brain.backups import local
from brain.backups.shelves import spare_bytes
from brain.db.locks import Lock, file_lock
from brain.errors import Unavailable
from brain.files import write_whole
from brain.glance import DATABASE_NAME
from brain.store import snapshots

FOLDER = "offsite"
LEDGER = "ledger.json"
_SETTLED_SECONDS = 30  # a commit reaches the file before readers see it, so a newer time proves nothing


@dataclass
class Ledger:
    """Losing it costs one full copy, in a new series. Times are epoch seconds."""

    brain: str = field(default_factory=lambda: secrets.token_hex(4))
    series: str = ""
    not_before: float = 0  # keeps the names in order, whatever the clock does
    restored: list[str] = field(default_factory=list)  # what each restore here was asked for
    target: str = ""  # a digest of the place and the key, to which the rest belongs
    last: str = ""  # the last object sent
    digest: str = ""  # of the files in it
    size: int = 0  # with its full copy's
    sent_at: float | None = None
    mark: list[int] = field(default_factory=list)  # where the brain stood at the last check
    checked_at: float = 0
    seen: str = ""  # the files' sizes and times then
    failure: str | None = None
    others: list[str] = field(default_factory=list)  # the last copies of other brains there
    is_uploading: bool = False  # in parts, which a bucket keeps if the upload is cut short
    broken_uploads: int = 0
    broken_at: float = 0


def forget_if_lost(database: Path) -> None:
    """Before a brain is opened. A new one that went on with a lost one's series would pass for its latest state."""
    with suppress(OSError):  # opening the brain explains it
        if not database.exists():
            (database.parent / FOLDER / LEDGER).unlink()


def stats_of(files: Iterable[Path]) -> list[os.stat_result]:
    """With their write-ahead logs, but for empty ones, which come and go with mere reading."""
    stats = []
    for file in files:
        with suppress(FileNotFoundError):
            stats.append(file.stat())
            if (log := Path(f"{file}-wal").stat()).st_size:
                stats.append(log)
    return stats


@dataclass
class Workspace:
    """Of a brain in files. `app.storage.postgres_copies` has that of one in PostgreSQL."""

    data_dir: Path
    files: Mapping[str, Path]  # what a copy holds, by its name there. Names that end in .db are databases
    others: Path | None = None  # the folder of the brains whose people are in these files

    @property
    def folder(self) -> Path:
        return self.data_dir / FOLDER

    def ledger(self) -> Ledger:
        try:
            return Ledger(**json.loads(self._read(LEDGER)))
        except (FileNotFoundError, NotADirectoryError, ValueError, TypeError):
            return Ledger()

    def save(self, ledger: Ledger) -> None:
        self._write(LEDGER, json.dumps(asdict(ledger)).encode())

    def blocks(self, full: str) -> dict[str, bytes]:
        """The digests of that full copy's blocks, for each database. Empty if they are not at hand."""
        try:
            stored = json.loads(self._read("blocks.json"))
            return {name: bytes.fromhex(digests) for name, digests in stored[full].items()}
        except (FileNotFoundError, ValueError, KeyError):
            return {}

    def save_blocks(self, full: str, blocks: Mapping[str, bytes]) -> None:
        stored = {full: {name: digests.hex() for name, digests in blocks.items()}}
        self._write("blocks.json", json.dumps(stored).encode())

    @contextmanager
    def locked(self, *, wait: bool) -> Iterator[bool]:
        """False if another process holds it. Clears what a killed one left."""
        with self._lock(wait) as is_mine:
            for parent in self._parents() if is_mine() else ():
                for dead in parent.glob(f"{self._prefix()}*"):
                    shutil.rmtree(dead, ignore_errors=True)
            yield is_mine()

    @contextmanager
    def scratch(self, size: int) -> Iterator[Path]:
        """For twice `size`, under the lock. A small volume is spared: the system's temporary folder serves."""
        parent = next((each for each in self._parents() if spare_bytes(each, size) >= 2 * size), None)
        if parent is None:
            raise Unavailable(
                "backup_failed",
                "Neither the data directory nor the temporary folder has room to work on a copy.",
                "Free three times the brain's size in one of them, or set TMPDIR to a larger disk.",
            )
        with tempfile.TemporaryDirectory(prefix=self._prefix(), dir=parent) as made:
            yield Path(made)

    def is_blank(self) -> bool:
        return self.is_brain_blank() and not (self.others and self.others.exists())

    def is_brain_blank(self) -> bool:
        return snapshots.is_blank(self.files[DATABASE_NAME])

    def mark(self) -> snapshots.Mark | None:
        return snapshots.mark_of(self.files[DATABASE_NAME])

    def seen(self) -> object:
        """Stays the same only while nothing that a copy holds changes. None if that cannot be told."""
        stats = stats_of(self.files.values())
        if any(time.time() - each.st_mtime < _SETTLED_SECONDS for each in stats):
            return None
        return [(each.st_size, each.st_mtime_ns) for each in stats]

    def size(self) -> int:
        return sum(each.st_size for each in stats_of(self.files.values()))

    def gather(self, folder: Path) -> None:
        """What a copy holds, as it is now."""
        for name, file in self.files.items():
            if file.exists():
                (snapshots.copy if name.endswith(".db") else shutil.copyfile)(file, folder / name)

    def has_had_copies(self) -> bool:
        return self.folder.exists()

    def note_copies(self) -> None:
        for each in (self.data_dir.parent, self.data_dir, self.folder):
            each.mkdir(mode=0o700, exist_ok=True)

    def check(self, backup: Path) -> None:
        """Raises unless that brain could be restored here."""
        snapshots.verify(backup)

    def put_back(self, source: Path, now: datetime, *, replaces: bool) -> tuple[str, bool]:
        """A copy's file other than the brain. Returns where it belongs, and whether it was written."""
        file = self.files[source.name]
        if file.exists() and (not replaces or file.read_bytes() == source.read_bytes()):
            return str(file), False
        if file.name == ".env":  # where a restore is only tried, it would point at the real vault and bucket
            file = file.with_name(".env.restored")
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        for each in (Path(f"{file}-journal"), file):
            if each.exists():
                shutil.move(each, f"{each}.before-restore-{now:%Y%m%d-%H%M%S}")
        write_whole(file, source.read_bytes())
        return str(file), True

    def restore_brain(self, backup: Path, now: datetime) -> str | None:
        """Returns where the replaced one is kept."""
        kept = local.restore(backup, self.files[DATABASE_NAME], now)
        return str(kept) if kept else None

    def _read(self, name: str) -> bytes:
        return (self.folder / name).read_bytes()

    def _write(self, name: str, data: bytes) -> None:
        write_whole(self.folder / name, data)

    def _lock(self, wait: bool) -> Lock:
        self.folder.mkdir(mode=0o700, exist_ok=True)  # without parents, which would undo a brain's erasure
        return file_lock(self.folder, "sending", wait=wait)

    def _parents(self) -> tuple[Path, Path]:
        return self.folder, Path(tempfile.gettempdir())

    def _prefix(self) -> str:
        return f"brainllm-{hashlib.sha256(os.fsencode(self.data_dir.resolve())).hexdigest()[:12]}-"
