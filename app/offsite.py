"""Copies off the machine, from the settings: what they hold, where they go, and restoring one as a server starts."""

import re
from datetime import datetime
from urllib.parse import urlsplit
from urllib.request import url2pathname

from app.environment import absolute
from app.logs import configure_logs, log
from app.origins import parse_origin
from app.runtime import require_lasting_storage
from app.settings import Settings, SettingsError
from auth import inheritance
from auth.credentials import FILE_NAME as CREDENTIALS_NAME
from auth.store.database import FILE_NAME as AUTH_NAME
from brain.backups.offsite.copies import LATEST
from brain.backups.offsite.places import Bucket, Folder, Place
from brain.backups.offsite.recovery import Recovered, recover
from brain.backups.offsite.sender import Sender, Target
from brain.backups.offsite.workspace import Workspace
from brain.clock import Clock
from brain.home import CONFIG_NAME, DATABASE_NAME
from brain.store import snapshots

_ADDRESS = "Use s3://BUCKET/PATH or a folder. A service's own address goes in AWS_ENDPOINT_URL."


def workspace_of(settings: Settings) -> Workspace:
    names = DATABASE_NAME, AUTH_NAME, inheritance.MARKER_NAME, CREDENTIALS_NAME, "trilium.token", ".env"
    files = {name: settings.data_dir / name for name in names}
    files[CONFIG_NAME] = settings.config_path or settings.data_dir / CONFIG_NAME
    return Workspace(settings.data_dir, files)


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


def sender_of(settings: Settings, url: str, key: str, *, serving: bool) -> Sender:
    def report(event: str, text: str) -> None:
        if serving:
            log(event, hint=text)

    target = Target(place_of(url, settings), key, settings.backup_minutes * 60)
    return Sender(workspace_of(settings), target, Clock(settings.zone), report)


def restore_copy(settings: Settings, url: str, wanted: str, secrets: str | None) -> Recovered:
    if not secrets:
        raise SettingsError(
            "Restoring a copy needs the secret key.",
            "Set BRAINLLM_BACKUP_SECRET_KEY to it, or give `brainllm restore` its file with --key-file.",
        )
    return recover(
        workspace_of(settings), place_of(url, settings), wanted, secrets, datetime.now(settings.zone)
    )


def restore_if_asked(settings: Settings) -> None:
    """What BRAINLLM_RESTORE asks for. It may stay set: a restart must never turn the brain back."""
    if not (settings.restore and settings.backup_url):
        return
    require_lasting_storage(settings)
    configure_logs()
    spent = LATEST, *workspace_of(settings).ledger().restored
    if settings.restore in spent and not snapshots.is_blank(settings.data_dir / DATABASE_NAME):
        log("not_restored", hint="There is a brain here. Remove BRAINLLM_RESTORE and the secret key.")
        return
    done = restore_copy(settings, settings.backup_url, settings.restore, settings.backup_secret_key)
    log("restored", hint=f"{done.copy.id}. Now remove BRAINLLM_RESTORE and the secret key.")
    if done.later:
        log("other_backups", hint=f"That is not this brain's latest copy, which is {done.later.id}.")
