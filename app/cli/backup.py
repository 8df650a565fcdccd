"""`brainllm backup`, `brainllm backup-key` and `brainllm restore`."""

from contextlib import closing, nullcontext
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from app.cli.options import (
    EnvFile,
    Space,
    Url,
    User,
    chosen_brain,
    chosen_env_file,
    chosen_person,
    chosen_url,
    printable,
)
from app.cli.progress import progress_bar
from brain.caller import FIRST
from brain.errors import BrainError

if TYPE_CHECKING:
    from app.settings import Settings
    from brain.backups.shelves import Shelf


def backup(
    context: typer.Context,
    name: Annotated[
        str | None, typer.Argument(metavar="[NAME]", help="Keeps it for good. Default: the weekday's slot.")
    ] = None,
    env_file: EnvFile = None,
    url: Url = None,
    user: User = None,
    space: Space = None,
) -> None:
    """Write a snapshot of the brain and print its path. The server can keep running.

    With BRAINLLM_BACKUP_URL, it also sends a copy of each brain that has changed, or of the one that is named.
    With --url, the server makes it, and it is fetched into the current folder.
    """
    from app.runtime import open_toolbox
    from app.settings import read_settings
    from app.transfers.work import back_up

    settings = read_settings(chosen_env_file(context, env_file))
    file: Path | None
    if url := chosen_url(context, url):
        from app.transfers.hosted import HostedTransfers

        chosen_person(context, settings, user)
        with closing(HostedTransfers(url, settings.auth_token, progress_bar, space)) as hosted:
            file, made = hosted.backup(name, Path.cwd())
    else:
        brain = chosen_brain(context, settings, user, space)
        with closing(open_toolbox(settings)) as toolbox, toolbox.brains.using(brain) as home:
            made = back_up(home, name, sends=True, for_all=user is None)
            file = _file_of(home.backups.shelf, made.name, brain)
    if file:
        typer.echo(file)
    for line in filter(None, (*made.remarks, made.unsent)):
        typer.echo(printable(line), err=True)
    raise typer.Exit(1 if made.unsent else 0)


def _file_of(shelf: "Shelf", name: str, brain: str) -> Path | None:
    """One that is kept in the database is fetched into the current folder, which in a container may be read-only."""
    import shutil

    from brain.files import replacing

    with shelf.opened(name) as kept:
        if not shelf.in_database:
            return kept
        typer.echo(f"It is kept as {shelf.where(name)}.", err=True)
        file = Path.cwd() / (f"database-{name}.db" if brain == FIRST else f"database-{brain}-{name}.db")
        try:
            with replacing(file) as draft:
                shutil.copyfile(kept, draft)
        except OSError as error:
            typer.echo(
                f"{file} cannot be written: {error.strerror}. For a file, use another folder.", err=True
            )
            return None
    return file


def backup_key(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A new file, for the secret half.")],
) -> None:
    """Make the pair of keys for copies off the machine. Run it on your own computer."""
    from brain.backups.offsite.keys import new_pair

    public, secret = new_pair()
    try:
        file.touch(mode=0o600, exist_ok=False)
        file.write_text(f"# Opens BrainLLM's backups.\n# public key: {public}\n{secret}\n", encoding="utf-8")
    except OSError as error:
        raise BrainError(
            "invalid_value",
            f"{file} cannot be made: {error.strerror}.",
            "Choose a new file. An earlier key is needed for as long as its copies are.",
        ) from error
    typer.echo(
        f"The secret key is in {file}. Put it in your password manager, and keep it off the server.\n"
        "Without it nobody can read the copies, not even you.\n\n"
        f"Give the server the public key:\n\nBRAINLLM_BACKUP_KEY={public}"
    )


def restore(
    context: typer.Context,
    file: Annotated[
        str,
        typer.Argument(metavar="FILE|URL", help="A backup's file or name, or a BRAINLLM_BACKUP_URL."),
    ],
    key_file: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Holds the secret key. Default: BRAINLLM_BACKUP_SECRET_KEY."),
    ] = None,
    copy: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="A name from --list, or its start. Default: the latest."),
    ] = None,
    list_copies: Annotated[bool, typer.Option("--list", help="Only list the copies at the URL.")] = False,
    env_file: EnvFile = None,
    user: User = None,
    space: Space = None,
) -> None:
    """Check a backup and put it in place of the brain, which is kept. Stop the server first.

    From a URL, it also brings back every other brain that is missing. With --user or --space, it restores that
    one alone.
    """
    from app.offsite import brain_named_in
    from app.settings import read_settings

    settings = read_settings(chosen_env_file(context, env_file))
    is_chosen = space is not None or user is not None or context.find_root().params.get("user") is not None
    brain = (
        chosen_brain(context, settings, user, space) if is_chosen else brain_named_in(settings, copy or "")
    )
    if list_copies:
        _list(settings, file, brain or FIRST)
        return
    failures = 0
    if "://" in file or Path(file).is_dir() or key_file or copy:
        secrets = _secrets(settings, key_file)
        _restore_copy(settings, file, copy, secrets, brain)
        failures = 0 if brain else _restore_missing(settings, file, secrets)
    else:
        shelf = settings.storage.shelf(brain or FIRST)
        is_kept = not Path(file).exists() and any(each.name == file for each in shelf.listed())
        with shelf.opened(file) if is_kept else nullcontext(Path(file)) as backup:
            _tell(file, _restore_file(settings, backup, brain or FIRST))
    if settings.trilium_url and brain in (None, FIRST):
        typer.echo(
            "Trilium holds the truth, so the notes will follow it again. Restore Trilium's own backup too."
        )
    raise typer.Exit(1 if failures else 0)


def _list(settings: "Settings", url: str, brain: str) -> None:
    from app.environment import folder_at_address
    from app.offsite import place_of
    from brain.backups.offsite import copies

    found = copies.among(place_of(url, settings).sizes(folder_at_address(brain)))
    for each in sorted(found, key=lambda each: each.id):
        when, kind = datetime.fromtimestamp(each.at, settings.zone), "changes" if each.since else "full"
        typer.echo(f"{each.id}  {when:%Y-%m-%d %H:%M %Z}  {kind:7} {each.size:>15,} bytes")
    if not found:
        typer.echo("There are no copies at that address.")


def _restore_file(settings: "Settings", file: Path, brain: str) -> str | None:
    from app.runtime import open_people
    from app.transfers.work import require_own
    from brain.backups.shelves import FOLDER
    from brain.holder import Holder
    from brain.store import sizes, snapshots

    snapshots.verify(file)
    person = None if brain == FIRST else open_people(settings).find(brain)
    try:
        # The first brain does not say whose it is, so only its place tells it from another server's.
        if brain != FIRST and file.resolve().parent == (settings.data_dir / FOLDER).resolve():
            raise BrainError("bad_backup", "That is a backup of the owner's brain.", "")
        place = Holder(brain, is_space=brain != FIRST and person is None)
        require_own(file, place, lambda: open_people(settings).other_brains())
    except BrainError as error:
        error.hint = "Say whose backup it is, with --user or --space. Nothing was changed."
        raise
    if person and person.max_bytes is not None and sizes.usage_of(file).size > person.max_bytes:
        detail = f"That backup is larger than {person.name}'s limit. Nothing was changed."
        raise BrainError("over_quota", detail, "First raise the limit, with `brainllm user set`.")
    return settings.storage.workspace(brain).restore_brain(file, datetime.now(settings.zone))


def _secrets(settings: "Settings", key_file: Path | None) -> str | None:
    try:
        return key_file.read_text("utf-8", errors="replace") if key_file else settings.backup_secret_key
    except OSError as error:  # the message leaves out the name, which may be the key itself
        raise BrainError(
            "invalid_value",
            f"The key file cannot be read: {error.strerror}.",
            "Give --key-file a file's path.",
        ) from None


def _restore_copy(
    settings: "Settings", url: str, wanted: str | None, secrets: str | None, brain: str | None
) -> None:
    from app.offsite import restore_copy
    from brain.backups.offsite.copies import LATEST

    done = restore_copy(settings, url, wanted or LATEST, secrets, brain)
    for each in done.written:
        unused = " Check it, and rename it to .env." if each.endswith(".env.restored") else ""
        typer.echo(f"Wrote {each}.{unused}")
    for each in done.kept:
        typer.echo(f"Left {each} as it is.")
    if done.later:
        typer.echo(f"This brain has a later copy: {done.later.id}.")
    _tell(done.copy.id, done.replaced)


def _restore_missing(settings: "Settings", url: str, secrets: str | None) -> int:
    """Returns how many failed."""
    from app.offsite import restore_missing

    failures = 0
    for name, outcome in restore_missing(settings, url, secrets):
        if isinstance(outcome, BrainError):
            failures += 1
            typer.echo(f"{name} is not restored. {outcome.detail} {outcome.hint}", err=True)
        else:
            typer.echo(f"Restored {name}: {outcome.copy.id}.")
    if failures:
        typer.echo("One person or space can be restored alone, with --user or --space.", err=True)
    return failures


def _tell(restored: object, kept: str | None) -> None:
    typer.echo(f"Restored {restored}." + (f" The brain that it replaced is kept as {kept}." if kept else ""))
