"""A source on its way from one machine to another, where it must be read as it would be at home.

Importers go by a file's path, its time and a few signs around it. So the receiver lays a folder out at the sender's
own path, under a folder of its own. What only the sender can know, such as a project's Git remote, travels as `Origin`.
"""

import os
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path, PurePath

from brain.agents import folders, transcripts
from brain.errors import BrainError
from brain.formats.members import members
from brain.formats.sources import Problem, Source, open_source
from brain.formats.text import as_text
from brain.home import Progress
from brain.importers.chats.reading import CAPTURE_OFF
from brain.importers.logseq import config
from brain.transcript import Project
from brain.vault.export import inside

MAX_UPLOAD = 4 * 2**30
MAX_UNPACKED = 16 * 2**30
MAX_FILES = 500_000


@dataclass(frozen=True)
class Origin:
    path: str  # on the sender's machine, without its anchor
    anchor: str = "/"
    is_packed: bool = False  # the upload is a zip made by `pack`, and not the file itself
    projects: dict[str, Project] = field(default_factory=dict)  # by folder
    problems: list[Problem] = field(default_factory=list)
    withheld: dict[str, int] = field(default_factory=dict)


def origin_of(path: Path) -> Origin:
    return Origin(_name(path), PurePath(path.anchor).as_posix().removesuffix("/") + "/")


def pack(source: Source, target: Path, progress: Progress) -> Origin:
    """All of its `paths`, but sessions of projects with capture off, which stay on this machine."""
    origin = replace(
        origin_of(source.root / source.chosen[0] if source.is_file else source.root), is_packed=True
    )
    origin.problems.extend(  # JSON cannot carry a name that is not Unicode
        each._replace(file=as_text(each.file), cause=as_text(each.cause)) for each in source.problems
    )
    files = source.paths
    sizes = [(source.root / path).stat().st_size for path in files if (source.root / path).exists()]
    refuse_unpacked(sum(sizes), len(sizes))
    allows, off = cache(folders.allows_capture), 0

    def note(folder: str) -> Project:
        if folder not in origin.projects:
            origin.projects[folder] = folders.look_up(folder)
        return origin.projects[folder]

    def is_off(file: Path) -> bool:
        if not (file.suffix.lower() in (".json", ".jsonl") or source.is_file):
            return False
        with folders.known_by(note):
            session = transcripts.read(file, lambda _: None) if transcripts.is_transcript(file) else None
        return bool(session and session.project and not allows(session.project.path))

    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for sign in _signs(source):
            archive.mkdir(_name(sign))
        for done, path in enumerate(files):
            progress(done, len(files))
            file = source.root / path
            try:
                if is_off(file):
                    off += 1
                    continue
                path.encode()
                opened = file.open("rb")
            except (OSError, UnicodeEncodeError, BrainError) as error:
                cause = error.strerror if isinstance(error, OSError) else error
                origin.problems.append(Problem(as_text(path), None, f"It cannot be read ({cause})."))
                continue
            entry = zipfile.ZipInfo(_name(file))
            # A zip's own times are rounded, and have no zone.
            entry.comment, entry.compress_type = str(file.stat().st_mtime).encode(), zipfile.ZIP_DEFLATED
            with opened, archive.open(entry, "w", force_zip64=True) as packed:
                shutil.copyfileobj(opened, packed)
            if source.is_file or file.name.startswith("CLAUDE"):
                note(file.parent.as_posix())
            if own := next((each for each in file.parents if each.name == ".claude"), None):
                note(own.parent.as_posix())
    if off and off == len(files):
        raise BrainError("invalid_value", "Capture is off for that project.", "Nothing was sent.")
    return replace(origin, withheld={CAPTURE_OFF: off} if off else {})


def _name(path: Path) -> str:
    return path.relative_to(path.anchor).as_posix()


def _signs(source: Source) -> Iterator[Path]:
    """Empty folders that stand for what importers look for outside a source's files."""
    root, own = source.root, Path.home().resolve() / ".claude"
    yield root
    if (root / ".obsidian").is_dir():
        yield root / ".obsidian"
    elif source.has_vault:
        yield root.parent / ".obsidian"
    if (root.parent / config.PATH).is_file():
        yield root.parent / config.PATH
    if root.is_relative_to(own) or own.is_relative_to(root):
        yield own / "projects" / "-" / "memory"


def refuse_unpacked(size: int, count: int) -> None:
    if size > MAX_UNPACKED or count > MAX_FILES:
        raise BrainError(
            "too_large",
            f"That holds more than {MAX_UNPACKED / 2**30:.3g} GB or {MAX_FILES:,} files.",
            "Import it in parts.",
        )


def unpacked_size(upload: Path) -> int:
    with _explained(), zipfile.ZipFile(upload) as archive:
        entries = archive.infolist()
    refuse_unpacked(size := sum(each.file_size for each in entries), len(entries))
    return size


def lay_out(upload: Path, folder: Path, origin: Origin) -> None:
    """Moves or unpacks the upload to its place. Only plain files are made, so no link can lead out of `folder`."""
    with _explained():
        place = inside(folder, origin.path)
        place.parent.mkdir(parents=True, exist_ok=True)
        if not origin.is_packed:
            upload.replace(place)
            return
        with zipfile.ZipFile(upload) as archive:
            for entry in archive.infolist():
                made = archive.extract(entry, folder)
                if entry.comment:
                    os.utime(made, (float(entry.comment),) * 2)
        upload.unlink()


@contextmanager
def opened(folder: Path, origin: Origin, encoding: str | None) -> Iterator[Source]:
    """While it is open, a folder that a file names is not looked for on this machine."""
    folder = folder.resolve()

    def known(name: str) -> Project:
        if name.startswith(f"{folder.as_posix()}/"):
            name = origin.anchor + name.removeprefix(f"{folder.as_posix()}/")
        return origin.projects.get(name) or Project(folders.spelled(name))

    with closing(open_source(inside(folder, origin.path), encoding)) as source, folders.known_by(known):
        with ExitStack() as stack:
            size = 0
            for count, member in enumerate(members(source, stack, []), 1):  # zips within it too
                refuse_unpacked(size := size + member.size, count)
        source.problems += origin.problems
        yield source


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OverflowError) as error:
        raise BrainError("unreadable", f"The upload cannot be read ({error}).", "Send it again.") from error
