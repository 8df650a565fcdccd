"""Copies off the machine, from the settings: what they hold, where they go, and restoring one as a server starts."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from urllib.parse import urlsplit
from urllib.request import url2pathname

from app.environment import BRAINS, absolute, folder_at_address
from app.logs import configure_logs, log
from app.origins import parse_origin
from app.people.faults import explained
from app.runtime import open_people, require_lasting_storage, will_pass
from app.settings import Settings, SettingsError
from auth.errors import AuthError
from brain.backups.offsite.copies import LATEST
from brain.backups.offsite.places import Bucket, Folder, Part, Place
from brain.backups.offsite.recovery import Recovered, recover
from brain.backups.offsite.sender import Sender, Target
from brain.backups.offsite.workspace import Workspace
from brain.caller import FIRST
from brain.clock import Clock
from brain.errors import BrainError

_ADDRESS = "Use s3://BUCKET/PATH or a folder. A service's own address goes in AWS_ENDPOINT_URL."
_NOBODYS = BrainError(
    "not_found",
    "The sign-ins here have no such person or space, so it was added after their copy or is another server's.",
    "Set the sign-in store aside, as docs/backups.md describes, and restore a copy that has them.",
)


def workspace_of(settings: Settings, brain: str = FIRST) -> Workspace:
    return settings.storage.workspace(brain, settings.config_path)


def place_of(url: str, settings: Settings) -> Place:
    if url.startswith("file://") or "://" not in url:
        folder = absolute(url2pathname(urlsplit(url).path) if "://" in url else url)
        if folder.resolve().is_relative_to(settings.data_dir.resolve()):
            raise SettingsError(
                "The folder for copies lies in the data directory, and would be lost with it.",
                "Choose a folder on another disk, or a bucket.",
            )
        return Folder(folder)
    if not (bucket := re.fullmatch(r"s3://([\w.-]+)(/[^:@?#\x00-\x1f]*)?", url, re.ASCII)):
        raise SettingsError("The address for copies is not valid.", _ADDRESS)
    if not (settings.aws_key_id and settings.aws_secret):
        raise SettingsError(
            "A bucket needs AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.",
            "Set both. Profiles and instance roles are not used.",
        )
    given = settings.aws_key_id, settings.aws_secret, settings.aws_session_token
    region = settings.aws_region or settings.aws_default_region
    if not all(re.fullmatch(r"[!-~]+", each) for each in (*given, region) if each):
        raise SettingsError("An AWS_ setting holds a character that no key or region has.", "Copy it again.")
    endpoint = settings.aws_s3_endpoint or settings.aws_endpoint
    if endpoint and not (
        endpoint.startswith(("http://", "https://")) and parse_origin("/".join(endpoint.split("/")[:3]))
    ):
        raise SettingsError("AWS_ENDPOINT_URL is not valid.", "Give the service's address, with https://.")
    return Bucket(bucket[1], (bucket[2] or "").strip("/"), endpoint and endpoint.rstrip("/"), region, *given)


def sender_of(
    settings: Settings, url: str, key: str, *, serving: bool, brain: str = FIRST, address: Place | None = None
) -> Sender:
    """`address` is that of `url`, for senders that are to share their connections."""
    folder = folder_at_address(brain)

    def report(event: str, text: str) -> None:
        if serving:
            log(event, hint=f"{folder}: {text}" if folder else text)

    target = Target(address or place_of(url, settings), key, settings.backup_minutes * 60, folder)
    return Sender(workspace_of(settings, brain), target, Clock(settings.zone), report)


def restore_copy(
    settings: Settings, url: str, wanted: str, secrets: str | None, brain: str | None = None
) -> Recovered:
    """Of that brain alone. With none, of the first, with the server's sign-ins and settings."""
    if not secrets:
        raise SettingsError(
            "Restoring a copy needs the secret key.",
            "Set BRAINLLM_BACKUP_SECRET_KEY to it, or give `brainllm restore` its file with --key-file.",
        )
    workspace, folder = workspace_of(settings, brain or FIRST), folder_at_address(brain or FIRST)
    place, now = Part(place_of(url, settings), folder), datetime.now(settings.zone)
    alone = bool(brain) or _has_company(settings)
    return recover(workspace, place, wanted.removeprefix(folder) or LATEST, secrets, now, alone=alone)


def _has_company(settings: Settings) -> bool:
    """Whether other brains here depend on today's sign-ins, which a copy's would turn back."""
    with suppress(AuthError):  # then a copy's are what is wanted
        others = settings.storage.others()
        return bool(others and others & open_people(settings).other_brains().keys())
    return False


def restore_missing(
    settings: Settings, url: str, secrets: str | None
) -> Iterator[tuple[str, Recovered | BrainError]]:
    """The latest copy of each other brain that is missing or was never written to.

    Gives each one's name, and how it went. One's failure stops no other.
    """
    address, people = place_of(url, settings), open_people(settings)
    names = people.other_brains()
    for brain, name in names.items():
        try:
            if workspace_of(settings, brain).is_blank() and address.sizes(folder_at_address(brain)):
                yield name, restore_copy(settings, url, LATEST, secrets, brain)
        except BrainError as error:
            yield name, error
    try:
        for brain in sorted({*address.folders(f"{BRAINS}/")} - names.keys() - people.removed()):
            yield f"{BRAINS}/{brain}", _NOBODYS
    except BrainError as error:
        yield f"{BRAINS}/", error


def brain_named_in(settings: Settings, wanted: str) -> str | None:
    """The name of another brain's copy begins with its folder at the address."""
    if not wanted.startswith(f"{BRAINS}/"):
        return None
    if (brain := wanted.split("/")[1]) not in open_people(settings).other_brains():
        raise BrainError(
            "not_found",
            "No person or space here has that id.",
            "Restore the first brain and the sign-ins before it. Nothing was changed.",
        )
    return brain


def restore_if_asked(settings: Settings) -> None:
    """What BRAINLLM_RESTORE asks for. It may stay set: a restart must never turn a brain back."""
    if settings.restore and settings.backup_url:
        require_lasting_storage(settings)
        configure_logs()
        with explained(), settings.storage.lock("restore", wait=True):  # later replicas find it done
            _restore_as_asked(settings, settings.backup_url, settings.restore, settings.backup_secret_key)


def _restore_as_asked(settings: Settings, url: str, wanted: str, secrets: str | None) -> None:
    if wanted.startswith(f"{BRAINS}/") and wanted.split("/")[1] in open_people(settings).removed():
        log("not_restored", hint="That brain has been removed. Remove BRAINLLM_RESTORE and the secret key.")
        return
    brain = brain_named_in(settings, wanted)
    workspace, folder = workspace_of(settings, brain or FIRST), folder_at_address(brain or FIRST)
    spent = LATEST, *workspace.ledger().restored
    if (wanted.removeprefix(folder) or LATEST) in spent and not workspace.is_brain_blank():
        log("not_restored", hint="There is a brain here. Remove BRAINLLM_RESTORE and the secret key.")
    else:
        done = restore_copy(settings, url, wanted, secrets, brain)
        log("restored", hint=f"{folder}{done.copy.id}. Now remove BRAINLLM_RESTORE and the secret key.")
        if done.later:
            log("other_backups", hint=f"That is not this brain's latest copy, which is {done.later.id}.")
    try:
        with explained():
            for name, outcome in restore_missing(settings, url, secrets):
                if not isinstance(outcome, BrainError):
                    log("restored", hint=f"{name}: {outcome.copy.id}")
                elif will_pass(settings, outcome):
                    raise outcome
                else:
                    log("not_restored", hint=f"{name}: {outcome.detail} {outcome.hint}")
    except BrainError as error:  # the first person's notes are served all the same
        if will_pass(settings, error):
            raise
        log("not_restored", hint=f"No other brain. {error.detail} {error.hint}")
