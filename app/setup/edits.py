"""Changes to a client's files. None is written until all are known to be possible."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import typer

from app.about import NAME
from brain.errors import BrainError
from brain.files import write_whole
from brain.formats.encoding import unicode_text
from brain.formats.text import Unreadable


class Edits:
    def __init__(self, dry_run: bool) -> None:
        self.dry_run = dry_run
        self.own_files: dict[Path, str | None] = {}  # wholly ours, so no copy is kept. None removes one
        self._texts: dict[Path, str] = {}

    def text(self, file: Path) -> str:
        """With the changes planned so far: Gemini CLI keeps servers and hooks in one file."""
        try:
            return self._texts.get(file) or unicode_text(_data(file))
        except Unreadable as error:
            raise BrainError("unreadable", f"{file} was not changed.", error.detail) from error

    def plan(self, file: Path, text: str, old: str) -> None:
        """`old` shows the part that is replaced."""
        if text == self.text(file):
            typer.echo("It is so already.")
        else:
            typer.echo(f"It was:\n{old}" if old else "It is new there.")
            self._texts[file] = text

    def write(self) -> None:
        if self.dry_run:
            return
        for file, content in self.own_files.items():
            if content is None:
                file.unlink(missing_ok=True)
            else:
                _write(file, content)
        for file, text in self._texts.items():
            file = file.resolve()  # a link into someone's dotfiles stays a link
            if old := _data(file):
                write_whole(kept := file.with_name(f"{file.name}.before-{NAME}"), old)
                typer.echo(f"The file as it was is {kept}.")
            _write(file, text.replace("\n", "\r\n") if b"\r" in old else text)


@contextmanager
def refusing_unusable() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise BrainError(
            "setup_failed", f"{error.filename} cannot be used ({error.strerror}).", "Check its permissions."
        ) from error


def _data(file: Path) -> bytes:
    return file.read_bytes() if file.exists() else b""


def _write(file: Path, text: str) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    write_whole(file, text.encode(errors="backslashreplace"))
