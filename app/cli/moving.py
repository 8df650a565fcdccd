"""`brainllm import` and `brainllm export`."""

import re
from collections.abc import Mapping
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Annotated

import typer

from app.cli.options import Encoding, EnvFile, chosen_env_file, printable
from app.cli.progress import progress_bar
from brain.caller import CLI
from brain.errors import BrainError
from brain.formats.encoding import checked_encoding

_PLURAL = re.compile(
    r"^(conversation|message|note|secret|chat|session|attached file|example project)s|^memories"
)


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
) -> None:
    """Bring in past chats, an export, a vault, documents, or another tool's memories.

    A second run adds nothing. The exit status is 1 if anything could not be imported.
    """
    from app.cli.documents import read_documents
    from app.runtime import open_home
    from app.settings import read_settings
    from app.toolkit.arguments import validated
    from app.tools.catalogue import TOOLS
    from brain.formats.sources import open_source
    from brain.importers.chats.detection import find
    from brain.importers.chats.run import import_chats
    from brain.importers.run import Options, import_records
    from brain.policy.core.titles import clean_title
    from brain.vault.export import is_export, restore

    settings = read_settings(chosen_env_file(context, env_file))
    handoff = next(tool for tool in TOOLS if tool.name == "handoff")
    chosen = None if domain is None else clean_title(domain, "--domain")
    options = Options(
        lambda state: validated(handoff.parameters, state), format, chosen, dry_run, allow_secrets, all_files
    )
    with (
        closing(open_source(path, checked_encoding(encoding))) as source,
        closing(open_home(settings)) as home,
        ExitStack() as stack,
    ):
        is_brain = is_export(source) and not format
        chats = None if is_brain else find(source, format, stack)
        if all_files and (is_brain or chats):
            detail = "--all-files does not apply to chats or to an export of a brain."
            raise BrainError("invalid_value", detail, "Leave it out, or add --format documents.")
        progress = stack.enter_context(progress_bar("Importing (MB)" if chats else "Importing"))
        if not home.is_whole():
            home.synchronise(progress)
        if is_brain:
            if domain:
                raise BrainError(
                    "invalid_value",
                    "An export keeps its own tree.",
                    "Leave out --domain, or add --format markdown.",
                )
            report = restore(home, CLI, source, progress, dry_run=dry_run)
        elif chats:
            report = import_chats(home, CLI, source, chats, options, progress)
        else:
            report = import_records(home, CLI, source, options, progress)
        stack.close()
        if not dry_run:
            read_documents(home)
        trilium = home.status(CLI).get("trilium")
    for problem in report.problems:
        typer.echo(printable(str(problem)), err=True)
    report.counts["not imported"] = sum(problem.is_loss for problem in report.problems)
    typer.echo(
        f"Read as {report.format}: {_counted(report.counts) or 'nothing in it'}."
        + (" This was a dry run: nothing was changed." if dry_run else "")
    )
    if report.left_out:
        typer.echo(f"Left out: {_counted(report.left_out)}.")
    for remark in report.remarks:
        typer.echo(printable(remark))
    if report.change_id:
        typer.echo(f"""To take it back: brainllm call undo '{{"changeId": {report.change_id}}}'""")
    if trilium and (waiting := trilium["pending"]):
        typer.echo(f"{waiting:,} notes have yet to reach Trilium. `brainllm sync` sends them.", err=True)
    raise typer.Exit(1 if report.counts["not imported"] else 0)


def _counted(counts: Mapping[str, int]) -> str:
    return ", ".join(
        f"{number:,} {_PLURAL.sub(_singular, what, count=1) if number == 1 else what}"
        for what, number in counts.items()
        if number
    )


def _singular(found: re.Match[str]) -> str:
    return found[1] or "memory"


def export(
    context: typer.Context,
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", help="A new or empty folder, or an earlier export.")
    ],
    env_file: EnvFile = None,
) -> None:
    """Write the whole brain as Markdown, with private notes and conversations. `import` restores it."""
    from app.runtime import open_home
    from app.settings import read_settings
    from brain.vault.export import export as write

    settings, folder = read_settings(chosen_env_file(context, env_file)), folder.expanduser()
    if settings.vault_dir and folder.resolve().is_relative_to(settings.vault_dir.resolve()):
        raise BrainError(
            "invalid_value", "That is the live vault, which keeps itself current.", "Choose another folder."
        )
    with (
        closing(open_home(settings.model_copy(update={"vault_dir": None}))) as home,
        progress_bar("Exporting") as progress,
    ):
        home.synchronise(progress)
        notes, conversations = write(home, folder, progress)
    also = f" and {conversations:,} conversation{'s' * (conversations > 1)}" if conversations else ""
    typer.echo(f"Exported {notes:,} notes{also} to {folder}.")
