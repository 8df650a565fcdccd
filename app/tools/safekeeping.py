"""Tools that back the brain up and report on its state."""

from typing import Literal, NotRequired

from typing_extensions import TypedDict

from app.toolkit.registry import Arguments, Tool
from brain import backups
from brain.caller import Caller
from brain.errors import BrainError
from brain.hints import joined
from brain.home import UNFINISHED_ERASURE, Home
from brain.policy.documents import pages
from brain.policy.read.health import Weight, weigh
from brain.policy.session.close import Closed
from brain.status import BackupStatus, DocumentStatus, HomeStatus, SearchStatus
from brain.store import View
from brain.store.access import rights

_MANY_NAMED = 6
_LARGEST_AWAITED = (
    32 * 2**20
)  # bytes; a larger brain is copied after the receipt, and `health` tells how it went


class Backup(BackupStatus):
    ok: Literal[True]
    backup: str
    backupStatus: Literal["completed"]
    date: str


class Backups(TypedDict):
    """When each was written, by its name."""

    rollingSlots: dict[str, str]
    older: NotRequired[dict[str, str] | None]
    named: dict[str, str]
    keptIn: NotRequired[Literal["database"] | None]  # if not on the machine
    offsite: NotRequired[str | None]  # when the last copy left the machine


class Health(HomeStatus, Weight):
    search: SearchStatus
    documents: NotRequired[DocumentStatus | None]
    backups: NotRequired[Backups | None]


def _backup(home: Home, caller: Caller, *, name: str | None = None) -> Backup:
    if name and (caller.grant.access != "full" or caller.grant.limited):
        raise rights.forbidden("This connection may only write the day's rolling backup.")
    today = home.read(caller, lambda view: view.today)
    name = name or backups.rolling_name(today)
    return {"ok": True, "backup": name, "backupStatus": "completed", "date": today, **home.backups.make(name)}


def back_up_after_close(home: Home, caller: Caller, arguments: Arguments, receipt: Closed) -> None:
    if not arguments.get("backup", True):
        receipt["backupStatus"] = "skipped"
        return
    try:
        if home.store.database.size() > _LARGEST_AWAITED:
            receipt |= {"backup": home.backups.make_later(), "backupStatus": "started"}
        else:
            receipt |= {"backup": _backup(home, caller)["backup"], "backupStatus": "completed"}
    except BrainError as error:
        receipt |= {
            "backupStatus": "failed",
            "hint": joined("The session is saved.", error.detail, error.hint),
        }


def _health(view: View, home: Home, caller: Caller) -> Health:
    report: Health = {
        **home.status(caller),
        **weigh(view),
        "search": home.search_status(caller),
        "documents": pages.backlog(view),
        "backups": None,
    }
    if caller.grant.limited:
        return report
    status = home.backups.status()

    def written(kind: str) -> dict[str, str]:
        return {
            each.name: home.clock.stamp(int(each.at * 1000)) for each in status.files if each.kind == kind
        }

    if (count := len(written("named"))) >= _MANY_NAMED:
        report["flags"].append(f"{count} named backups are kept: the owner can delete old ones.")
    report["flags"] += [" ".join(filter(None, each)) for each in status.concerns]
    if view.state(UNFINISHED_ERASURE):
        report["flags"].append(
            "Traces of an erased note or conversation are still on disk, until its last reader ends."
        )
    for worker, unfinished in (
        (home.retention, "Conversations past their retention are not wholly removed yet."),
        (home.nightly, "A past day is not yet logged and sealed."),
        (home.documents.worker, "Documents are not being read."),
    ):
        if trouble := worker.failure:
            cause = trouble.detail if isinstance(trouble, BrainError) else type(trouble).__name__
            report["flags"].append(f"{unfinished} {cause}")
    sent = status.offsite and status.offsite.last_at
    report["backups"] = {
        "rollingSlots": written("rolling"),
        "older": written("older") or None,
        "named": written("named"),
        "keptIn": "database" if status.in_database else None,
        "offsite": home.clock.stamp(int(sent * 1000)) if sent else None,
    }
    return report


TOOLS = (
    Tool("backup", "Back up", "write", "Snapshot the brain. A named one is kept for good.", _backup),
    Tool("health", "Health", "read", "The brain's size, backups, search index and sync.", _health),
)
