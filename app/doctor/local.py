"""Checks of this machine's settings and data directory."""

import difflib
import os
import shutil
from collections.abc import Callable, Iterable
from contextlib import closing

from structlog.testing import capture_logs

from app.doctor.database import check_database
from app.doctor.findings import Failed, Findings, failure, passed, skipped, until_failure, warning
from app.oauth import has_credential, open_oauth
from app.oauth.startup import require_shared_credentials
from app.runtime import open_home, require_lasting_storage, storage_risk
from app.settings import NAMES, Settings
from auth.credentials import FILE_NAME as CREDENTIALS_NAME
from auth.errors import AuthError
from auth.sign_in.totp import MIN_PASSWORD_LENGTH
from brain.caller import CLI, FIRST
from brain.db.sqlite import SQLITE_VERSION
from brain.home import DATABASE_NAME, Home
from brain.policy.documents import pages

_SHORTEST_SAFE_TOKEN = 24
_LOW_DISK_BYTES = 200 * 1024 * 1024


def check_names(given: Iterable[str]) -> Findings:
    for name in sorted(set(given) - NAMES):
        nearest = difflib.get_close_matches(name, NAMES, 1, 0.75)
        fix = (
            f"Did you mean {nearest[0]}?"
            if nearest
            else "Remove it; docs/configuration.md lists the settings."
        )
        yield warning(f"{name} is not a setting, and is ignored.", fix)


def check_machine(settings: Settings, *, brain_expected: bool) -> Findings:
    yield passed(f"The settings are valid, and dates follow {settings.zone}.")
    require_lasting_storage(settings)
    if risk := storage_risk(settings):
        yield warning(*risk)
    # Opening a brain that is not there would build one.
    storage, if_lost = settings.storage, "If it was lost, use `brainllm restore` instead."
    if settings.database_url:
        yield from check_database(settings, storage)
        if not storage.exists(FIRST):
            raise Failed(
                "The database holds no brain.",
                f"Run `brainllm init`, or check BRAINLLM_DATABASE_URL. {if_lost}",
            )
    elif not os.path.exists(settings.data_dir / DATABASE_NAME):  # noqa: PTH110 (Path.exists can raise)
        absent = f"There is no readable brain in {settings.data_dir}."
        if brain_expected:
            raise Failed(
                absent, f"Run `brainllm init`, or set BRAINLLM_DATA_DIR to the brain's folder. {if_lost}"
            )
        yield skipped(absent)
        return
    for check in CHECKS:
        yield from until_failure(check(settings))


def _brain(settings: Settings) -> Findings:
    with closing(open_home(settings)) as home:
        for check in BRAIN_CHECKS:
            yield from until_failure(check(home, settings))


def _opens(home: Home, settings: Settings) -> Findings:
    home.check()
    if settings.database_url:
        yield passed("The brain in PostgreSQL opens.")
    else:
        yield passed(f"The brain in {settings.data_dir} opens, with SQLite {SQLITE_VERSION}.")


def _trilium(home: Home, settings: Settings) -> Findings:
    if state := home.status(CLI).get("trilium"):
        if not state["reachable"]:
            raise Failed(
                state["problem"] or "Trilium does not answer.",
                "Check TRILIUM_BASE_URL and the token or password.",
            )
        yield passed(f"Trilium {state['version']} answers at {settings.trilium_url}.")
        for each in state["parked"] or ():
            yield warning(
                f"Note {each['noteId']} is not in Trilium. {each['why']}",
                "Mend that, then run `brainllm sync`.",
            )


def _vault(home: Home, settings: Settings) -> Findings:
    if state := home.status(CLI).get("vault"):
        for trouble in filter(None, (state["problem"], *(state["unreadable"] or ()))):
            yield warning(f"The vault: {trouble}", "Mend that, then run `brainllm sync`.")
        yield passed(f"Changes that have yet to reach the vault in {settings.vault_dir}: {state['pending']}.")


def check_agreement(home: Home, _settings: Settings) -> Findings:
    found = home.disagreements()
    for each in found:
        if "Trilium" in each or "vault" in each:  # a person may simply have edited there
            yield warning(each, "Run `brainllm sync`.")
        elif "index" in each or "Full-text" in each:
            yield failure(each, "Run `brainllm doctor --rebuild-index`.")
        else:
            yield failure(
                each, "Run `brainllm export` to save what can be read, then `brainllm restore` with a backup."
            )
    if not found:
        yield passed("The notes, their history, the search index and any copy agree.")


def _search(home: Home, _settings: Settings) -> Findings:
    status = home.search_status()
    if reason := status.get("reason"):
        yield skipped("Search goes by keywords alone.", reason)
    else:
        messages = f" Messages: {status['pendingMessages']}." if "pendingMessages" in status else ""
        yield passed(f"Search goes by meaning too. Notes still to embed: {status['pending']}.{messages}")
        if advice := status.get("advice"):
            yield warning("The model does not suit the notes' language.", advice)
        if reason := status.get("rerankerReason"):
            yield skipped("The best passages are not reranked.", reason)


def _documents(home: Home, _settings: Settings) -> Findings:
    if status := home.read(CLI, pages.backlog):
        yield passed(
            f"Documents: {status['count']}. Still to be read: {status['pending']}."
            f" Kept, but not searchable: {status['unsearchable']}."
        )


def _backups(home: Home, settings: Settings) -> Findings:
    status = home.backups.status()
    for each in (*status.concerns, *home.backups.others_concerns()):
        yield warning(each.text, each.fix)
    for standing, what in ((status.local, "backup"), (status.offsite, "copy off the machine")):
        if standing and standing.last_at and not (standing.is_stale or standing.failure):
            yield passed(f"The last {what} was made at {home.clock.stamp(int(standing.last_at * 1000))}.")
    if not status.offsite:
        yield skipped("No copies leave this machine.", "docs/backups.md shows how to send them to a bucket.")
    if settings.backup_secret_key:
        yield warning(
            "Whoever can see this machine's settings can read the copies.",
            "Remove BRAINLLM_BACKUP_SECRET_KEY and BRAINLLM_RESTORE once the restore is done.",
        )


def _data_directory(settings: Settings) -> Findings:
    written = [settings.data_dir] + [settings.data_dir / DATABASE_NAME] * (not settings.database_url)
    if not all(os.access(path, os.W_OK) for path in written):
        yield failure(
            "This user cannot write to the brain.", f"Give {settings.data_dir} to the server's user."
        )
    if (free := shutil.disk_usage(settings.data_dir).free) < _LOW_DISK_BYTES:
        yield warning(
            f"The disk has only {free // 2**20} MiB free.", "Free some space, or enlarge the volume."
        )
    if os.name == "posix" and settings.data_dir.stat().st_mode & 0o011:
        for path in (settings.data_dir / name for name in (DATABASE_NAME, CREDENTIALS_NAME, ".env")):
            if path.exists() and path.stat().st_mode & 0o044:
                yield warning(
                    f"Other users of this machine can read {path}.", "Restrict it with `chmod 600`."
                )


def _credentials(settings: Settings) -> Findings:
    require_shared_credentials(settings)
    if has_credential(settings):
        yield passed("HTTP needs a credential.")
    elif settings.allow_unauthenticated_http:
        yield warning(
            "Anyone who can reach the port can use the brain.",
            "Unset BRAINLLM_ALLOW_UNAUTHENTICATED_HTTP and run `brainllm init`.",
        )
    else:
        then = ", and set what it prints" if settings.database_url else ""
        yield warning("With no credential, only stdio is served.", f"For HTTP, run `brainllm init`{then}.")
    for name, secret, shortest in (
        ("MCP_AUTH_TOKEN", settings.auth_token, _SHORTEST_SAFE_TOKEN),
        ("BRAINLLM_OWNER_PASSWORD", settings.owner_password, MIN_PASSWORD_LENGTH),
    ):
        if secret and len(secret) < shortest:
            yield warning(f"{name} is short enough to guess.", f"Use {shortest} random characters or more.")


def _sign_in(settings: Settings) -> Findings:
    with capture_logs():  # What a starting server would log is reported below.
        oauth = open_oauth(settings)
    if oauth is None:
        yield skipped("OAuth is off.", "Claude on the web and on a phone needs BRAINLLM_OWNER_PASSWORD.")
        return
    try:
        oauth.check_ready()
    except AuthError as error:
        raise Failed(error.detail, error.hint) from error
    code = " and a one-time code" if oauth.sign_in.needs_code else ""
    yield passed(f"Approving a client takes the owner password{code}.")


def _proxy(settings: Settings) -> Findings:
    if (settings.public_url or "").startswith("https://") and not settings.trust_proxy:
        yield warning(
            "Every client appears to have the proxy's address, so a stranger's wrong passwords delay yours.",
            "If only the proxy can reach the server, set BRAINLLM_TRUST_PROXY=true.",
        )


CHECKS: tuple[Callable[[Settings], Findings], ...] = (_brain, _data_directory, _credentials, _sign_in, _proxy)
BRAIN_CHECKS: tuple[Callable[[Home, Settings], Findings], ...] = (
    _trilium,
    _opens,
    check_agreement,
    _vault,
    _search,
    _documents,
    _backups,
)
