"""What `brainllm user` and `brainllm space` share: opening the server's people, and removing."""

import os
import sys
import zipfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from app.cli.options import chosen_env_file
from app.cli.progress import progress_bar
from auth.errors import DatabaseUnavailable
from brain.db.outcome import one_action
from brain.errors import BrainError

if TYPE_CHECKING:
    from app.people.admin import Admin
    from app.settings import Settings
    from auth.people import Person, Space

Export = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="First write the export to this zip, which `import` reads."),
]
Yes = Annotated[bool, typer.Option("--yes", help="Ask nothing. Without --export, no export is made.")]


@contextmanager
def opened(context: typer.Context, env_file: Path | None) -> Iterator[tuple["Settings", "Admin"]]:
    from app.people.admin import Admin
    from app.people.faults import explained
    from app.runtime import open_toolbox, require_lasting_storage
    from app.settings import load_settings

    settings = load_settings(chosen_env_file(context, env_file))
    require_lasting_storage(settings)
    with closing(open_toolbox(settings)) as toolbox, one_action(), explained(DatabaseUnavailable):
        yield settings, Admin(toolbox.brains)


def has_finished(admin: "Admin", kind: str, name: str) -> bool:
    """Finishes every erasure that was cut short. True if that of this person or space was one."""
    from auth.names import look_alike

    finished = admin.finish_erasing()
    for each in finished:
        typer.echo(f"Finished erasing {each.name}, which had been cut short.")
    return any(
        each.brain == name or (each.brain.startswith(kind) and look_alike(each.name, name))
        for each in finished
    )


def erase(
    settings: "Settings", admin: "Admin", subject: "Person | Space", export: Path | None, *, yes: bool
) -> None:
    from app.people.admin import check_removable, consequences

    check_removable(subject)
    if removal := admin.removals.by_brain().get(subject.id):
        typer.echo(
            f"The export on offer has {'' if removal.stage == 'downloaded' else 'not '}been downloaded."
        )
    typer.echo("\n".join(consequences(subject, settings.storage)))
    if not yes:
        if not sys.stdin.isatty():
            hint = "Add --yes, and --export FILE to keep the notes."
            raise BrainError(
                "missing_param", "Nothing was changed, since there is no terminal to ask at.", hint
            )
        if export is None and not admin.is_unused(subject) and typer.confirm("Export the notes first?", True):
            export = Path(typer.prompt("To which file?", f"{subject.id}.zip").strip())
        typer.confirm(f"Erase {subject.name}?", abort=True)
    if export:
        _export(settings, admin, subject, export.expanduser())
    admin.erase(subject)
    typer.echo(f"Erased {subject.name}.")


def _export(settings: "Settings", admin: "Admin", subject: "Person | Space", file: Path) -> None:
    from app.runtime import folder_of

    hint = "Nothing was erased. Give --export another file."
    if file.resolve().is_relative_to(folder_of(settings, subject.id).resolve()):
        raise BrainError("invalid_value", f"{file} would be erased with the brain.", hint)
    if os.path.lexists(file) and not _is_export_of(file, subject.id):
        raise BrainError("already_exists", f"{file} exists.", hint)
    draft = file.with_name(f"{file.name}.{subject.id}.unfinished")
    try:
        with open(draft, "wb", opener=lambda path, flags: os.open(path, flags, 0o600)) as output:
            admin.offer_export(subject)  # so that nothing is written after the export
            with progress_bar("Exporting") as progress:
                exported = admin.write_export(subject.id, output, progress)
            output.flush()
            os.fsync(output.fileno())
        draft.replace(file)
    except OSError as error:
        raise BrainError("export_failed", f"{file} cannot be written ({error.strerror}).", hint) from error
    finally:
        with suppress(OSError):  # as when it could not be made, which is reported above
            draft.unlink()
    typer.echo(f"Exported {exported.notes:,} notes and {exported.conversations:,} conversations to {file}.")


def _is_export_of(file: Path, brain: str) -> bool:
    """From a run that was killed before it erased."""
    if not zipfile.is_zipfile(file):
        return False
    with zipfile.ZipFile(file) as archive:
        return archive.comment == brain.encode()
