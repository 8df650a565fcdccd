"""A source's files as streams of any size, those in the zips that it holds included. Nothing is unpacked to disk."""

import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import IO, NamedTuple

from brain.formats.sources import Problem, Source
from brain.formats.text import Unreadable

_DEEPEST = 2  # zips within the source: a folder may hold a zip of zips


class Member(NamedTuple):
    path: str  # through any zips, as "export.zip/conversations.json"
    size: int
    opener: Callable[[], IO[bytes]]

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        with _explained(), self.opener() as file:
            yield file


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except zipfile.BadZipFile as error:
        raise Unreadable(f"The zip is cut short or damaged ({error}). Download it again.") from error
    except (OSError, EOFError, RuntimeError, zlib.error) as error:
        raise Unreadable(f"It cannot be read ({getattr(error, 'strerror', None) or error}).") from error


def members(source: Source, stack: ExitStack, problems: list[Problem]) -> Iterator[Member]:
    """They can be opened until `stack` closes. A zip that cannot be opened is added to `problems`."""

    def within(member: Member, depth: int) -> Iterator[Member]:
        if depth == _DEEPEST or not member.path.lower().endswith(".zip"):
            yield member
            return
        with _explained():
            archive = stack.enter_context(zipfile.ZipFile(stack.enter_context(member.opener())))
        # In the order stored, since going back in a compressed zip means reading it again from its start.
        for entry in sorted(archive.infolist(), key=lambda entry: entry.header_offset):
            if not entry.is_dir() and "__MACOSX/" not in entry.filename:
                path = f"{member.path}/{entry.filename}"
                yield from reported(path, partial(_in_zip, archive, path, entry.filename), depth + 1)

    def reported(path: str, member: Callable[[], Member], depth: int) -> Iterator[Member]:
        try:
            yield from within(member(), depth)
        except Unreadable as error:
            problems.append(Problem(path, None, error.detail))

    for path in source.chosen:
        yield from reported(path, partial(_in_source, source, path), 0)


def _in_zip(archive: zipfile.ZipFile, path: str, name: str) -> Member:
    return Member(path, archive.getinfo(name).file_size, partial(archive.open, name))


def _in_source(source: Source, path: str) -> Member:
    if source.archive:
        return _in_zip(source.archive, path, source.prefix + path)
    file = source.root / path
    with _explained():
        return Member(path, file.stat().st_size, lambda: file.open("rb"))
