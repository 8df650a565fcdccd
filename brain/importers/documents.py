"""Documents and pictures, as a note each with the file attached."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from urllib.parse import quote, unquote

from brain.document import links, to_html
from brain.document.wikilinks import Wikilink
from brain.errors import BrainError
from brain.formats.sources import Source
from brain.formats.text import Unreadable, as_text
from brain.importers import markdown, properties
from brain.importers.linking import TOO_LARGE, Linker, is_markdown
from brain.importers.records import Reading, Record
from brain.policy.write.attachments import MAX_BYTES
from brain.search.documents.formats import format_of
from brain.store.keys import blob_digest

_PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".avif", ".svg")
_ALL_PICTURES = (*_PICTURES, ".heic", ".tif", ".tiff", ".bmp")  # with those that a browser may not show
# Hidden files, Office's locks, and what Windows keeps in a folder.
_LITTER = re.compile(r"(^|/)(\.|~\$|(thumbs\.db|desktop\.ini)$)", re.I)


def files_in(source: Source) -> list[str]:
    """Of any kind but Markdown."""
    return [path for path in source.chosen if not (is_markdown(path) or _LITTER.search(path))]


def paths_in(source: Source) -> list[str]:
    return [path for path in files_in(source) if format_of(path) or path.lower().endswith(_ALL_PICTURES)]


def read(reading: Reading) -> Iterator[Record]:
    notes = list(markdown.read(reading))
    yield from notes
    yield from unlinked(reading, notes, paths_in(reading.source))


def unlinked(reading: Reading, notes: list[Record], paths: Iterable[str]) -> Iterator[Record]:
    """A file that a note links to comes in with that note."""
    taken = {record.file for record in notes} | linked_by(notes, reading.source)
    rest = ((path, 1, reading) for path in paths if path not in taken)
    return reading.each(rest, _record)


def _record(path: str, line: int, reading: Reading) -> Iterator[Record]:
    source, name = reading.source, posixpath.basename(path)
    if (size := source.size(path)) > MAX_BYTES:
        raise Unreadable(TOO_LARGE)
    shown = re.sub(r"[][*_`<&~\\]", lambda sign: f"&#{ord(sign[0])};", " ".join(as_text(name).split()))
    body = f"{'!' * name.lower().endswith(_PICTURES)}[{shown}](./{quote(name, errors='surrogateescape')})"
    record = Record(path, line, path, as_text(posixpath.splitext(name)[0]), body, "information", source.name)
    record.topics, record.size, record.path = path.split("/")[:-1][:1], size, path
    record.checksum = blob_digest(source.read(path))  # filing reads it again, so only one is held at a time
    if seconds := source.modified(path):
        record.file_time = datetime.fromtimestamp(max(seconds, 0), reading.zone)
    yield record


def linked_by(notes: list[Record], source: Source) -> set[str]:
    linker, found = Linker(source, []), set[str]()

    def addressed(address: str, file: str) -> str:
        """The file beside the note comes first, as when it is filed."""
        target = unquote(address.partition("#")[0])
        return f"./{target}" if not target.startswith("/") and linker.file(f"./{target}", file) else target

    def gather(record: Record) -> None:
        targets = [Wikilink.parse(target).target for _, target in record.links]
        targets += [link.target for _, link in properties.links_in(record.properties)]
        with suppress(BrainError):  # which filing the note reports
            html = to_html(record.body).html
            links.retargeted(html, lambda _, address: targets.append(addressed(address, record.file)))
            links.with_wikilinks(html, lambda link: targets.append(link.target))
        found.update(filter(None, (linker.file(target, record.file) for target in targets)))

    for record in notes:
        if not record.checksum:
            gather(record)
    return found
