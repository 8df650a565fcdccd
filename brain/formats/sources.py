"""The files of a folder or a zip. Nothing outside the source can be named through one."""

import os
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import NamedTuple, Protocol

from brain.errors import BrainError
from brain.formats.encoding import decoded
from brain.formats.text import Unreadable

LARGEST_FILE = 256 * 2**20
_VAULT = ".obsidian"
_SKIPPED_FOLDERS = (".git", _VAULT, ".trash", "node_modules", "__MACOSX", ".venv")


class Problem(NamedTuple):
    file: str
    line: int | None
    cause: str
    is_loss: bool = True  # false for a remark on something that was read all the same

    def __str__(self) -> str:
        return f"{self.file}:{self.line or 1}: {self.cause}"


class Files(Protocol):
    @property
    def paths(self) -> list[str]: ...

    def read(self, path: str) -> bytes:
        """Raises Unreadable."""

    def text(self, path: str) -> str:
        """Raises Unreadable."""


@dataclass
class Source:
    name: str
    paths: list[str]  # relative, with forward slashes
    chosen: list[str]  # those to import; the others may still be linked to
    problems: list[Problem]
    root: Path
    archive: zipfile.ZipFile | None = None
    prefix: str = ""
    encoding: str | None = None  # of the files that are not Unicode
    has_vault: bool = False  # whether Obsidian has opened it, or a folder in it
    is_file: bool = False  # whether one file was given, and not its folder
    _remarked: set[str] = field(default_factory=set)

    def read(self, path: str) -> bytes:
        try:
            with (
                self.archive.open(self.prefix + path)
                if self.archive
                else (self.root / path).open("rb") as file
            ):
                data = file.read(LARGEST_FILE + 1)
        except (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
            raise Unreadable(f"It cannot be read ({getattr(error, 'strerror', None) or error}).") from error
        if len(data) > LARGEST_FILE:
            raise Unreadable(f"It is larger than {LARGEST_FILE // 2**20} MiB.")
        return data

    def text(self, path: str) -> str:
        return self.text_of(path, self.read(path))

    def text_of(self, path: str, data: bytes) -> str:
        text, remark = decoded(data, self.encoding)
        if remark and path not in self._remarked:
            self._remarked.add(path)
            self.problems.append(Problem(path, None, remark, is_loss=False))
        return text

    def size(self, path: str) -> int:
        try:
            if self.archive:
                return self.archive.getinfo(self.prefix + path).file_size
            return (self.root / path).stat().st_size
        except OSError as error:
            raise Unreadable(f"It cannot be read ({error.strerror}).") from error

    def modified(self, path: str) -> float | None:
        return None if self.archive else (self.root / path).stat().st_mtime

    def close(self) -> None:
        if self.archive:
            self.archive.close()


def open_source(given: Path, encoding: str | None = None) -> Source:
    try:
        path = given.expanduser().resolve(strict=True)
        problems: list[Problem] = []
        if path.is_dir():
            skipped: set[str] = set()
            paths = sorted(_walk(path, problems, skipped))
            has_vault = _VAULT in skipped or _is_in_vault(path)
            return Source(path.name, paths, paths, problems, path, encoding=encoding, has_vault=has_vault)
        if not path.is_file():
            raise OSError(0, "it is neither a file nor a folder")
        if path.suffix.lower() == ".zip":
            return _archive(path, encoding)
        beside = [each.name for each in path.parent.iterdir() if each.is_file() and not each.is_symlink()]
        folder, has_vault = path.parent, _is_in_vault(path)
        return Source(
            folder.name, beside, [path.name], problems, folder, None, "", encoding, has_vault, is_file=True
        )
    except (OSError, RuntimeError, zipfile.BadZipFile) as error:
        cause = getattr(error, "strerror", None) or error
        hint = "Give a folder, a file or a zip."
        if isinstance(error, zipfile.BadZipFile):
            hint += " If its download was cut short, download it again."
        raise BrainError("unreadable", f"{given} cannot be read ({cause}).", hint) from error


def _is_in_vault(path: Path) -> bool:
    return any((folder / _VAULT).is_dir() for folder in path.parents)


def _walk(root: Path, problems: list[Problem], skipped: set[str]) -> Iterator[str]:
    def refuse(path: Path, cause: str) -> None:
        problems.append(Problem(path.relative_to(root).as_posix(), None, cause))

    def unlisted(error: OSError) -> None:
        refuse(Path(error.filename), f"The folder cannot be read ({error.strerror}).")

    for folder, folders, names in os.walk(root, onerror=unlisted):
        skipped.update(name for name in folders if name in _SKIPPED_FOLDERS)
        folders[:] = [name for name in folders if name not in _SKIPPED_FOLDERS]
        for path in (Path(folder, name) for name in (*folders, *names)):
            if path.is_symlink() and not Path(os.path.realpath(path)).is_relative_to(root):
                refuse(path, "It is a link to outside the source, and was not followed.")
            elif path.is_file() and not path.name.startswith("._"):
                yield path.relative_to(root).as_posix()


def _archive(path: Path, encoding: str | None) -> Source:
    """Read in place and never unpacked."""
    archive, problems, names = zipfile.ZipFile(path), [], []
    for name in (each.filename for each in archive.infolist() if not each.is_dir()):
        parts = PurePosixPath(name.replace("\\", "/")).parts
        if not parts or ".." in parts or parts[0] == "/" or ":" in parts[0]:
            problems.append(Problem(name, None, "Its path leads out of the archive, so it was left out."))
        elif not set(parts) & set(_SKIPPED_FOLDERS):
            names.append(name)
    tops = {name.partition("/")[0] for name in names}
    prefix = f"{tops.pop()}/" if len(tops) == 1 and all("/" in name for name in names) else ""
    paths = sorted({name.removeprefix(prefix) for name in names})
    title, has_vault = (
        prefix.rstrip("/") or path.stem,
        any(f"{_VAULT}/" in each for each in archive.namelist()),
    )
    return Source(title, paths, paths, problems, path, archive, prefix, encoding, has_vault)
