"""Writing the whole brain to a folder, and reading such a folder back."""

from collections.abc import Iterator
from pathlib import Path

from brain.caller import SYSTEM, Caller
from brain.errors import BrainError
from brain.files import write_whole
from brain.home import Home, Progress
from brain.importers.run import Report
from brain.importers.sources import Source, open_source
from brain.importers.text import Unreadable
from brain.policy import layout
from brain.store import Transaction, View
from brain.store.keys import blob_digest
from brain.vault import naming, sidecar
from brain.vault.intake import Intake, Taken
from brain.vault.tree import Tree
from brain.vault.writing import Writer


def export(home: Home, target: Path, progress: Progress) -> int:
    """Private and archived notes too, from one moment. Returns how many."""

    def write(view: View) -> int:
        writer = Writer(view, private=True)
        # First, so that an export that is cut short can be told from someone's own folder.
        _write(target, naming.MARKER, sidecar.marker(view.state("erased") or []))
        written = {naming.MARKER}
        for number, note_id in enumerate(writer.paths):
            progress(number, len(writer.paths))
            for path, data in sorted(writer.files(view.require(note_id)).items()):
                _write(target, path, data)
                written.add(path)
        spellings = {path.casefold(): path for path in written}
        for path in earlier - written:
            twin = spellings.get(path.casefold())  # on Windows and macOS, it is the same file
            if not (twin and (target / path).samefile(target / twin)):
                (target / path).unlink()
        return len(writer.paths)

    home.check()
    try:
        earlier = _earlier_export(target)
        target.mkdir(mode=0o700, parents=True, exist_ok=True)
        return home.read(SYSTEM, write)
    except OSError as error:
        raise BrainError(
            "export_failed",
            f"The export to {target} failed ({error.strerror}: {error.filename}).",
            "Check that folder's permissions and free space, then repeat it.",
        ) from error


def _write(target: Path, path: str, data: bytes) -> None:
    file = inside(target, path)
    file.parent.mkdir(parents=True, exist_ok=True)
    write_whole(file, data, durable=False)


def inside(root: Path, path: str) -> Path:
    """Refuses a path that a link or a name would lead out of the folder, or into Git's own files."""
    file = root / path
    parts = [part.lower().rstrip(". ") for part in path.replace("\\", "/").split("/")]
    if {"", ".git", "git~1"} & set(parts) or not file.parent.resolve().is_relative_to(root.resolve()):
        raise BrainError("unsafe_path", f"{path!r} would lie outside {root}.", "Remove that link or file.")
    return file


def _earlier_export(target: Path) -> set[str]:
    """Its files, which the new one replaces. Refuses a folder in which anything would be lost."""
    if not target.exists() or not any(target.iterdir()):
        return set()
    source, hint = open_source(target), "Export into a new or empty folder."
    if naming.MARKER not in source.paths:
        raise BrainError("not_empty", f"{target} holds other files.", hint)
    tree, ours = Tree(source), set[str]()
    for path in source.paths:
        try:
            found = tree.sidecar(note_id) if (note_id := naming.sidecar_id(path)) else None
            if found and (edited := next(_edited_files(source, tree, found), None)):
                raise Unreadable(f"{edited} has been edited.")
        except Unreadable as error:
            raise BrainError(
                "not_empty", f"The export in {target} has changed: {error.detail}", hint
            ) from error
        ours |= {path, found.path, *found.files.values()} if found else set()
    if foreign := sorted(filter(_could_be_overwritten, tree.paths - ours)):
        raise BrainError("not_empty", f"{foreign[0]} has been added to the export in {target}.", hint)
    return ours & tree.paths


def _edited_files(source: Source, tree: Tree, written: sidecar.Sidecar) -> Iterator[str]:
    if written.path in tree.paths and sidecar.digest_of(source.text(written.path)) != written.digest:
        yield written.path
    for each in written.note.attachments if written.note else ():
        path = written.files.get(each.id, "")
        if path in tree.paths and blob_digest(source.read(path)) != each.digest:
            yield path


def _could_be_overwritten(path: str) -> bool:
    if naming.owner_of(path):
        return not Path(path).name.startswith(".")
    return path.lower().endswith(".md") and path != "README.md"


def is_export(source: Source) -> bool:
    return naming.MARKER in source.chosen


def restore(home: Home, caller: Caller, source: Source, progress: Progress, *, dry_run: bool) -> Report:
    """In one transaction. An empty brain becomes the exported one; any other keeps its own tree and gains the notes."""
    is_empty = home.read(SYSTEM, layout.is_untouched)

    def take(tx: Transaction) -> dict[str, Taken]:
        if dry_run:
            tx.discard()
        return {"taken": Intake(tx, None, Tree(source), adopts=is_empty).run(source.paths, progress)}

    # Restored notes are no news of today's, so the daily log leaves them out.
    taken = home.write(SYSTEM if is_empty else caller, "import", take)["taken"]
    return Report("an export of a brain", taken.counts, [*source.problems, *taken.problems])
