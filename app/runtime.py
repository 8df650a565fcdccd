"""The composition root: from settings to an opened brain and its toolbox.

Trilium, the vault and a hosted brain are imported where they are chosen, since their libraries slow a start.
"""

import os
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from app.environment import brain_folder
from app.origins import listening_origin
from app.people.brains import Brains
from app.people.faults import explained
from app.people.quota import Quota
from app.settings import NAMES, Settings, SettingsError
from app.storage import MARKER_NAME, mark
from app.toolkit.toolbox import Toolbox, Tools
from auth.people import People, Person
from brain.backups.keeper import is_due
from brain.caller import FIRST, ClientMode
from brain.clock import Clock
from brain.errors import BrainError, Unavailable
from brain.holder import Holder, claim
from brain.home import CONFIG_NAME, Home
from brain.search import Models

if TYPE_CHECKING:
    from brain.trilium.home import TriliumHome


def open_tools(
    settings: Settings, url: str | None, *, serving: bool = False, mode: ClientMode | None = None
) -> Tools:
    """Those of a hosted brain, or else of this machine's."""
    if url is None:
        return open_toolbox(settings, serving=serving)
    from app.mcp.hosted import HostedTools

    return HostedTools(url, settings.auth_token, mode)


def open_toolbox(settings: Settings, *, serving: bool = False) -> Toolbox:
    """The tools. They open the brain on first use, so this succeeds even when the brain cannot open.

    Only a process that is `serving` applies the retention of conversations, ends past days and backs up in the
    background. Any other reads the documents that wait as it closes.
    """

    def start(home: Home) -> None:
        home.documents.is_brief = not serving
        home.start()
        if serving:
            home.retention.wake()
            home.nightly.wake()
            home.backups.start()

    origin = settings.public_url or listening_origin(*settings.serve_address)
    opening = partial(open_home, settings, serving=serving)
    brains = Brains(opening, open_people(settings), settings.storage, start)
    if serving:
        brains.look_after()
    return Toolbox(brains, settings.mode, origin)


def open_people(settings: Settings) -> People:
    database = settings.storage.sign_ins
    database.upgrade()
    return People(database)


def folder_of(settings: Settings, brain: str) -> Path:
    return brain_folder(settings.data_dir, brain)


def open_home(settings: Settings, brain: str = FIRST, *, serving: bool = False) -> Home:
    """In its person's time zone, and under their quota. A space has the server's zone."""
    from app.people.backups import MOST_NAMED_BACKUPS, OtherBackups

    require_lasting_storage(settings)
    others = OtherBackups(settings, serving=serving)
    sender = others.sender(brain)
    storage = settings.storage
    people, clock = People(storage.sign_ins), Clock(settings.zone)

    def person_in_zone() -> Person | None:
        with explained():
            found = people.find(brain)
        clock.follow(found.zone if found else None)
        return found

    person = person_in_zone()
    if brain == FIRST:
        home = _open_first(settings, clock)
        home.backups.others = others
    else:
        others.require_not_lost(brain)
        home = _open_embedded(settings, brain, clock)
        home.backups.most_named = MOST_NAMED_BACKUPS
        with ExitStack() as on_failure:
            on_failure.callback(home.close)
            claim(home.store, Holder(brain, is_space=person is None))
            on_failure.pop_all()
    home.backups.offsite, home.follow_zone = sender, person_in_zone
    home.store.conversation_days = settings.conversation_days
    quota = Quota(brain, people, storage.usage, is_space=person is None)
    home.store.guard, home.max_bytes = quota.counting, quota.limit
    return home


def _open_embedded(settings: Settings, brain: str, clock: Clock) -> Home:
    arguments, storage, marker = _home_arguments(settings), settings.storage, settings.data_dir / MARKER_NAME
    is_first_in_postgres = settings.database_url and brain == FIRST
    if is_first_in_postgres and marker.exists() and not storage.exists(FIRST):
        raise SettingsError(
            f"The database at BRAINLLM_DATABASE_URL has no brain, though {settings.data_dir} was used with one.",
            "Check that it names the right database. If that was lost, use `brainllm restore` or BRAINLLM_RESTORE. "
            f"To start an empty memory there, delete {marker}.",
        )
    database = storage.database(brain)
    if is_first_in_postgres:
        mark(settings.data_dir, in_postgres=True)
    return Home(folder_of(settings, brain), clock, *arguments, database)


def _open_first(settings: Settings, clock: Clock) -> Home:
    """Trilium and the vault are the first person's."""
    environment = _git_environment(settings) if settings.vault_dir else {}
    if settings.trilium_url:
        home: Home = open_trilium_home(settings, clock)
    else:
        home = _open_embedded(settings, FIRST, clock)
    if settings.vault_dir:
        from brain.vault.live.mirror import Vault, VaultSettings

        chosen = settings.vault_dir, settings.git_remote, settings.git_token, settings.vault_private
        home.followers.append(Vault(home, VaultSettings(*chosen, environment)))
    return home


def _git_environment(settings: Settings) -> dict[str, str]:
    ours = {name for name in NAMES if not name.startswith("AWS_")}  # a Git remote's helper may need those
    environment = {name: value for name, value in os.environ.items() if name not in ours}
    if settings.git_ssh_key:
        from app.git_ssh import ssh_command

        folder = settings.data_dir / "ssh"
        environment["GIT_SSH_COMMAND"] = ssh_command(folder, settings.git_ssh_key, settings.git_known_hosts)
    return environment


def has_backups_to_make(settings: Settings) -> bool:
    """For a server that has had no call, and so has not opened its brain."""
    storage = settings.storage
    return storage.exists(FIRST) and (
        bool(settings.backup_url)
        or is_due(storage.shelf(FIRST), storage.workspace(FIRST).mark(), Clock(settings.zone))
    )


def open_trilium_home(
    settings: Settings, clock: Clock | None = None, *, moving: bool = False
) -> "TriliumHome":
    from brain.trilium.etapi import Etapi
    from brain.trilium.home import TriliumHome
    from brain.trilium.login import Login

    if settings.trilium_url is None:
        raise SettingsError("TRILIUM_BASE_URL is not set.", "Set it to Trilium's address.")
    config_dir = settings.config_path.parent if settings.config_path else settings.data_dir
    login = Login(settings.data_dir, config_dir, settings.trilium_token, settings.trilium_password)
    clock = clock or Clock(settings.zone)
    etapi = Etapi(settings.trilium_url, login, clock)
    return TriliumHome(etapi, settings.data_dir, clock, *_home_arguments(settings), moving=moving)


def _home_arguments(settings: Settings) -> tuple[Path, int | None, Models]:
    return (
        settings.config_path or settings.data_dir / CONFIG_NAME,
        settings.deletion_catchup_days,
        Models.chosen(settings.embedding_model, settings.reranking_model),
    )


def storage_risk(settings: Settings) -> tuple[str, str] | None:
    """Railway discards a container's own disk at every deploy. What would be lost, and the fix."""
    if settings.database_url:
        return None
    volume = settings.railway_volume
    lost = (
        "sign-ins, history and writes that have not reached Trilium" if settings.trilium_url else "the brain"
    )
    if volume is None and settings.railway_environment is not None:
        return (
            f"This Railway service has no volume, so the next deploy would erase {lost}.",
            "In Railway, right-click the service, choose Attach Volume, mount it at /data and deploy again.",
        )
    if volume is not None and not settings.data_dir.resolve().is_relative_to(volume.resolve()):
        return (
            f"The data directory {settings.data_dir} is outside the Railway volume at {volume}, "
            f"so the next deploy would erase {lost}.",
            f"Set BRAINLLM_DATA_DIR to {volume} or a folder in it.",
        )
    return None


def will_pass(settings: Settings, error: BrainError) -> bool:
    """Whether a server that is starting should wait for PostgreSQL, and begin again."""
    return bool(settings.database_url) and error.code in ("database_unavailable", "outcome_unknown", "busy")


def require_lasting_storage(settings: Settings) -> None:
    """With Trilium the notes survive, so the risk is only warned of."""
    if (risk := storage_risk(settings)) and not settings.trilium_url:
        raise Unavailable("no_volume", *risk)
