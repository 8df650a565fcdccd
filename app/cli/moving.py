"""`brainllm import` and `brainllm export`."""

import json
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from app.cli.options import (
    Encoding,
    EnvFile,
    Space,
    Url,
    User,
    chosen_brain,
    chosen_env_file,
    chosen_target,
    chosen_url,
    printable,
)
from app.cli.progress import progress_bar
from app.connect import shell_word
from brain.caller import FIRST
from brain.db.outcome import one_action
from brain.errors import BrainError
from brain.formats.encoding import checked_encoding


def import_(
    context: typer.Context,
    path: Annotated[Path, typer.Argument(metavar="PATH", help="A folder, a file or a zip.")],
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Report what would happen, and change nothing.")
    ] = False,
    domain: Annotated[str | None, typer.Option(metavar="D", help="File everything in this domain.")] = None,
    format: Annotated[
        str | None, typer.Option(metavar="NAME", help="If the format is not detected rightly.")
    ] = None,
    allow_secrets: Annotated[
        bool, typer.Option("--allow-secrets", help="Keep notes that hold keys or tokens.")
    ] = False,
    all_files: Annotated[
        bool, typer.Option("--all-files", help="Also make a note for each file that no note links to.")
    ] = False,
    encoding: Encoding = None,
    env_file: EnvFile = None,
    url: Url = None,
    user: User = None,
    space: Space = None,
) -> None:
    """Bring in past chats, an export, a vault, documents, or another tool's memories.

    A second run with the same --domain adds only what is new. The exit status is 1 if anything could not be imported.
    """
    from app.runtime import open_home
    from app.settings import read_settings
    from app.transfers.hosted import HostedTransfers
    from app.transfers.importing import Choices, run_import
    from brain.formats.sources import open_source

    settings, url = read_settings(chosen_env_file(context, env_file)), chosen_url(context, url)
    choices = Choices(dry_run, domain, format, allow_secrets, all_files, encoding)
    choices.options()
    target = chosen_target(context, settings, user, None if url else space)  # a server finds its own space
    with closing(open_source(path, checked_encoding(encoding))) as source:
        if url:
            with closing(HostedTransfers(url, settings.auth_token, progress_bar, space)) as hosted:
                report = hosted.import_(source, choices)
        else:
            with closing(open_home(settings, target.brain)) as home, one_action():
                report = run_import(home, target.caller, source, choices, progress_bar)
    for problem in report.problems:
        typer.echo(printable(problem), err=True)
    for line in report.lines:
        typer.echo(printable(line))
    if report.change_id:
        there = f" --url {shell_word(url)}" if url else ""
        there += "" if target.person.id == FIRST else f" --user {shell_word(target.person.name)}"
        undo = {"changeId": int(report.change_id)} | ({} if space is None else {"space": space})
        typer.echo(
            f"To take it back: brainllm call{there} undo {shell_word(json.dumps(undo, ensure_ascii=False))}"
        )
    if report.unsent:
        sender = "The server" if url else "`brainllm sync`"
        typer.echo(f"{report.unsent:,} notes have yet to reach Trilium. {sender} sends them.", err=True)
    raise typer.Exit(1 if report.lost else 0)


def export(
    context: typer.Context,
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", help="A new or empty folder, or an earlier export.")
    ],
    env_file: EnvFile = None,
    url: Url = None,
    user: User = None,
    space: Space = None,
) -> None:
    """Write the whole brain as Markdown, with private notes and conversations. `import` restores it."""
    from app.runtime import open_home
    from app.settings import read_settings
    from app.transfers.hosted import HostedTransfers
    from brain.vault.export import export as write

    settings, folder = read_settings(chosen_env_file(context, env_file)), folder.expanduser()
    url = chosen_url(context, url)
    brain = chosen_brain(context, settings, user, None if url else space)
    if settings.vault_dir and folder.resolve().is_relative_to(settings.vault_dir.resolve()):
        raise BrainError(
            "invalid_value", "That is the live vault, which keeps itself current.", "Choose another folder."
        )
    if url:
        with closing(HostedTransfers(url, settings.auth_token, progress_bar, space)) as hosted:
            notes, conversations = hosted.export(folder)
    else:
        with (
            closing(open_home(settings.model_copy(update={"vault_dir": None}), brain)) as home,
            progress_bar("Exporting") as progress,
        ):
            home.synchronise(progress)
            notes, conversations = write(home, folder, progress)
    also = f" and {conversations:,} conversation{'s' * (conversations > 1)}" if conversations else ""
    typer.echo(f"Exported {notes:,} notes{also} to {folder}.")
