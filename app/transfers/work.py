"""What each kind of job does."""

import shutil
import zipfile
from contextlib import closing
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from app.transfers import parcels
from app.transfers.importing import Choices, Imported, run_import
from app.transfers.jobs import Job, Jobs
from app.transfers.parcels import Origin
from brain import backups
from brain.caller import SYSTEM, Caller
from brain.errors import BrainError
from brain.formats.encoding import checked_encoding
from brain.home import DATABASE_NAME, Home, open_store
from brain.store import During, Store, Where, snapshots
from brain.vault.export import Exported, export_to_zip


@dataclass
class Import:
    origin: Origin
    choices: Choices
    size: int
    began: datetime | None = None
    last_change: int | None = None  # None if it changed nothing that can be undone


@dataclass(frozen=True)
class BackedUp:
    name: str
    remarks: list[str]
    unsent: str | None  # why no copy left the machine, if one was to


@dataclass(frozen=True)
class Contents:
    notes: int
    conversations: int
    changed_at: int  # epoch milliseconds


def admit(jobs: Jobs, size: int) -> None:
    """Before any of an upload is read."""
    if size > parcels.MAX_UPLOAD:
        limit = f"An upload may have {parcels.MAX_UPLOAD / 2**30:.3g} GB."
        raise BrainError("too_large", "That is too large. Nothing was saved.", limit)
    jobs.require_idle()
    jobs.require_room(2 * size)


def start_import(jobs: Jobs, job: Job, *, is_trial: bool = False) -> None:
    asked: Import = job.asked
    origin, folder, home = asked.origin, job.folder / "files", jobs.home()

    def at_home(text: str) -> str:
        for ours in (folder.resolve(), folder):
            text = text.replace(str(ours / "_")[:-1], origin.anchor)
        return text

    def work() -> Imported:
        if job.file.exists():
            jobs.require_room(parcels.unpacked_size(job.file) if origin.is_packed else 0)
            parcels.lay_out(job.file, folder, origin)
        asked.began, before = home.clock.now(), home.read(SYSTEM, lambda view: view.log.last_change())
        try:
            with parcels.opened(folder, origin, checked_encoding(asked.choices.encoding)) as source:
                report = run_import(home, job.caller, source, asked.choices, job.stage, origin.withheld)
        except BrainError as error:
            error.detail, error.hint = at_home(error.detail), at_home(error.hint)
            raise
        finally:
            during = During(after_change=before, client_id=job.caller.id)
            with home.store.view(SYSTEM) as view:
                if view.log.count(during) or view.log.import_steps(during):
                    asked.last_change = view.log.last_change()
        return replace(report, problems=list(map(at_home, report.problems)))

    jobs.run(job, work, is_trial=is_trial)


def start_export(jobs: Jobs, caller: Caller) -> Job:
    home = jobs.home()
    name = f"brainllm-export-{home.clock.now():%Y-%m-%d}"
    jobs.require_room(snapshots.size(home.store.database))
    job = jobs.begin("export", caller, f"{name}.zip")

    def work() -> Exported:
        with job.stage("Exporting") as progress:
            if "trilium" in home.status(SYSTEM):
                home.synchronise(progress)
            with zipfile.ZipFile(job.file, "w", zipfile.ZIP_DEFLATED) as archive:
                return export_to_zip(home, archive, name, progress)

    jobs.run(job, work)
    return job


def back_up(home: Home, name: str | None) -> BackedUp:
    """It holds the brain's database alone. Sign-ins and secrets are in other files."""
    name, remarks = name or backups.rolling_name(home.clock.now().date().isoformat()), []
    unsent = None
    try:
        home.backups.make(name)
    finally:  # a disk too small for a snapshot needs the copy most
        if sender := home.backups.offsite:
            try:
                sent = sender.send()
                remarks.append(f"Sent {sent.name} ({sent.size:,} bytes)." if sent else "Nothing new to send.")
            except BrainError as error:
                unsent = f"No copy left the machine. {error.detail} {error.hint}"
            remarks += map(" ".join, sender.concerns())
    return BackedUp(name, remarks, unsent)


def start_backup(jobs: Jobs, caller: Caller, name: str | None) -> Job:
    home, name = jobs.home(), name and backups.checked_name(name)
    job = jobs.begin("backup", caller)
    jobs.run(job, lambda: back_up(home, name))
    return job


def contents(store: Store) -> Contents:
    with store.view(SYSTEM) as view:
        notes = view.count(Where(archived=None, typed=True))
        return Contents(notes, view.conversations.count(), snapshots.changed_at(store.database))


def check_backup(jobs: Jobs, job: Job, listed: Path | None = None) -> None:
    """Works on a copy, which is upgraded if it is an earlier release's, and which no later backup can replace."""
    home, copy = jobs.home(), job.folder / DATABASE_NAME

    def work() -> Contents:
        if listed:
            jobs.require_room(listed.stat().st_size)
            shutil.copyfile(listed, job.file)
        job.file.replace(copy)
        try:
            snapshots.verify(copy)
        except BrainError as error:
            if error.code not in ("bad_backup", "not_a_brain"):
                raise
            hint = (
                "Choose a backup's .db file. An export's zip goes to Import, and an encrypted copy from off the "
                "machine needs BRAINLLM_RESTORE. Nothing was changed."
            )
            raise BrainError(error.code, error.detail.replace(str(copy), job.name), hint) from error
        with closing(open_store(job.folder, home.clock)) as backup:
            home.check_backup(backup)
            return contents(backup)

    jobs.run(job, work, is_trial=True)


def start_restore(jobs: Jobs, job: Job) -> None:
    home = jobs.home()
    # For the brain that is set aside, and for the write-ahead log.
    jobs.require_room(snapshots.size(home.store.database) + (job.folder / DATABASE_NAME).stat().st_size)

    def work() -> str:
        for each in jobs.all():
            if isinstance(each.asked, Import):
                each.asked.last_change = None  # in the restored brain, its number may be another change's
        with closing(open_store(job.folder, home.clock)) as backup:
            return home.restore(backup).stem

    jobs.run(job, work)
