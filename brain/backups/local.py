"""A brain's snapshots: their names, the room that they may take, and the way back."""

import re
import shutil
from contextlib import closing
from datetime import date, datetime
from pathlib import Path

from brain.backups.retention import retained
from brain.backups.shelves import FOLDER, ROLLING, Backup, FolderShelf, Shelf, shelf_of
from brain.clock import Clock
from brain.errors import BrainError, Unavailable
from brain.files import remove_dead_drafts
from brain.store import snapshots
from brain.store.database import Database, SqliteDatabase

_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,79}")


def rolling_name(day: str) -> str:
    return ROLLING[date.fromisoformat(day).weekday()]


def checked_name(name: str) -> str:
    if not _NAME.fullmatch(name):
        raise BrainError(
            "invalid_value",
            "A backup's name is up to 80 letters, digits, hyphens and underscores.",
            'Choose one such as "before-import".',
        )
    return name


def path_of(data_dir: Path, name: str) -> Path:
    return data_dir / FOLDER / f"{checked_name(name)}.db"


def listed(data_dir: Path) -> list[Backup]:
    return FolderShelf(data_dir).listed()


def named(shelf: Shelf) -> dict[str, Backup]:
    return {each.name: each for each in shelf.listed() if each.kind == "named"}


def automatic(shelf: Shelf) -> list[Backup]:
    return [each for each in shelf.listed() if each.kind != "named"]


def write(database: Database, name: str, clock: Clock) -> None:
    """Writers carry on meanwhile. An earlier one of that name stays until the new one is verified."""
    shelf, now = shelf_of(database), clock.now()
    with snapshots.explained(path_of(database.path.parent, name).parent):
        size = snapshots.size(database)
        if not make_room(shelf, size, size):
            raise Unavailable(
                "backup_failed",
                f"The disk has too little room for a backup of {size // 2**20 + 1} MiB and for later writes.",
                "Enlarge the volume, or delete named backups. The brain and earlier backups are untouched.",
            )
        with shelf.drafting(name, now.timestamp()) as draft:
            snapshots.write(database, draft)
            for each in automatic(shelf):
                if each.name == name and (day := clock.day(int(each.at * 1000))) != now.date().isoformat():
                    shelf.rename(name, f"brainllm.{day}")
        made = {each: clock.local(int(each.at * 1000)) for each in automatic(shelf)}
        for each in made.keys() - retained(made):
            if each.kind == "older":
                shelf.delete(each.name)


def make_room(shelf: Shelf, brain_size: int, wanted: int = 0) -> bool:
    """Removes automatic backups, oldest first, but never the newest and never in vain. False if that is too little."""
    others = automatic(shelf)[1:]
    spare, held = shelf.spare_bytes(brain_size) - wanted, sum(each.size for each in others)
    if spare + held < 0:
        return False
    # Before a backup they also give way down to half of the room, so that the brain can grow.
    while spare < (held if wanted else 0):
        oldest = others.pop()
        shelf.delete(oldest.name)
        spare, held = spare + oldest.size, held - oldest.size
    return True


def remove_drafts(data_dir: Path) -> None:
    """What killed processes left half written. A backup's draft is as large as the brain, and holds its text."""
    for folder in (data_dir, data_dir / FOLDER):
        remove_dead_drafts(folder)


def restore(file: Path, live: Path, now: datetime) -> Path | None:
    """Puts a backup in place of the database at `live`, and returns where the replaced one is kept."""
    snapshots.verify(file)
    if live.exists() and live.samefile(file):
        raise BrainError("invalid_value", f"{file} is the live brain itself.", "Choose a backup.")
    kept = _set_aside(live, now) if live.exists() else None
    snapshots.copy_back(file, live)
    return kept


def set_aside_name(now: datetime) -> str:
    return f"before-restore-{now:%Y%m%d-%H%M%S-%f}"


def _set_aside(live: Path, now: datetime) -> Path:
    kept = path_of(live.parent, set_aside_name(now))
    try:
        snapshots.verify(live)
    except BrainError as error:
        if error.code == "moved":
            raise
        # SQLite cannot copy or overwrite what it cannot read, so the files move as they are.
        kept = kept.with_suffix(".damaged")
        kept.parent.mkdir(mode=0o700, exist_ok=True)
        for suffix in (*snapshots.SIDE_FILES, ""):
            if Path(f"{live}{suffix}").exists():
                shutil.move(f"{live}{suffix}", f"{kept}{suffix}")
        return kept
    with closing(SqliteDatabase(live)) as database:
        snapshots.snapshot(database, kept)
    return kept
