"""Links between files, made into links between notes and into attachments."""

import mimetypes
import posixpath
import unicodedata
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from urllib.parse import unquote

from brain.document import links
from brain.document.attachments import attachment_address
from brain.document.html.allowed import scheme_of
from brain.document.wikilinks import Wikilink
from brain.formats.sources import Files, Problem
from brain.formats.text import Unreadable, as_text
from brain.policy.write.attachments import MAX_BYTES
from brain.store import Attachment, Transaction
from brain.store.keys import id_from

TOO_LARGE = f"It is larger than {MAX_BYTES // 2**20} MiB, so it was not attached."


def is_markdown(path: str) -> bool:
    return path.lower().endswith((".md", ".markdown"))


def stem_of(path: str) -> str:
    name = posixpath.basename(path)
    return name.rpartition(".")[0] if is_markdown(name) else name


def _folded(name: str) -> str:
    bare = name.rpartition(".")[0] if is_markdown(name) else name
    return unicodedata.normalize("NFC", bare).casefold().strip()


class Names:
    """Finds things as Obsidian does: beside the linking file, then from the top, then by name alone."""

    def __init__(self) -> None:
        self._paths: dict[str, str] = {}
        self._names: dict[str, str] = {}
        self._keys: dict[tuple[str, str], str] = {}

    def add_key(self, found: str, file: str, key: str) -> None:
        self._keys[file, key] = found

    def by_key(self, key: str, file: str) -> str | None:
        """Among the records of one data file, to which Apple and apple are two and C# has no heading."""
        return self._keys.get((file, key))

    def add(self, found: str, path: str | None, names: Iterable[str] = ()) -> None:
        if path:
            self._paths[_folded(path)] = found
        parts = path.split("/") if path else []
        for name in (*("/".join(parts[start:]) for start in range(len(parts))), *names):
            self._names.setdefault(_folded(name), found)

    def find(self, target: str, beside: str) -> str | None:
        if exact := self.by_key(target, beside):
            return exact
        near = posixpath.normpath(posixpath.join("/", posixpath.dirname(beside), target))
        if posixpath.normpath(posixpath.join(posixpath.dirname(beside), target)).startswith("../"):
            return None
        from_top = _folded(target.lstrip("/"))
        return (
            self._paths.get(_folded(near.lstrip("/")))
            or self._paths.get(from_top)
            or self._names.get(from_top)
        )


class Linker:
    def __init__(self, files: Files, problems: list[Problem]) -> None:
        self.notes = Names()
        self.used: set[str] = set()
        self.files = files
        self.problems = problems
        self._others = Names()
        for path in files.paths:
            if not is_markdown(path) and not any(part.startswith(".") for part in path.split("/")):
                self._others.add(path, path)

    def file(self, target: str, beside: str) -> str | None:
        return self._others.find(target, beside)


@dataclass
class Linking:
    """One body's links. The files that it links to are stored as it goes."""

    linker: Linker
    tx: Transaction
    note_id: str
    path: str
    kept: Collection[str] = ()  # the places that the note links to already, which stay as they were typed
    targets: list[str] = field(default_factory=list)
    attachments: dict[str, Attachment] = field(default_factory=dict)  # by path

    def linked(self, html: str) -> str:
        return links.with_wikilinks(links.retargeted(html, self.address_for), self.markup_for)

    def address_for(self, tag: str, address: str) -> str | None:
        if scheme_of(address) or address.startswith(("#", "//", "api/")):
            return None
        return self._address(tag, unquote(address.partition("#")[0]))

    def markup_for(self, link: Wikilink) -> str | None:
        if link.place in self.kept and self.linker.notes.find(link.target, self.path):
            return None
        tag = "img" if link.embeds and _mime(link.target).startswith("image/") else "a"
        address = self._address(tag, link.target) if link.target else None
        return address and links.element(tag, address, link.shown)

    def _address(self, tag: str, target: str) -> str | None:
        if tag == "a" and (note_id := self.linker.notes.find(target, self.path)):
            self.targets += [note_id] if note_id != self.note_id else []
            return links.note_address(note_id)
        path = self.linker.file(target, self.path)
        attachment = self._attached(path) if path else None
        return attachment and attachment_address(tag, self.note_id, attachment.id, attachment.title)

    def _attached(self, path: str) -> Attachment | None:
        self.linker.used.add(path)
        if path not in self.attachments:
            try:
                if len(data := self.linker.files.read(path)) > MAX_BYTES:
                    raise Unreadable(TOO_LARGE)
            except Unreadable as error:
                self.linker.problems.append(Problem(path, None, error.detail))
                return None
            name, mime = as_text(posixpath.basename(path)), _mime(path)
            title = as_text(path) if any(each.title == name for each in self.attachments.values()) else name
            role = "image" if mime.startswith("image/") else "file"
            made = Attachment(
                id_from(self.note_id, path), title, role, mime, len(data), self.tx.put_blob(data)
            )
            self.attachments[path] = made
        return self.attachments[path]


def _mime(name: str) -> str:
    suffix = posixpath.splitext(name)[1].lower()
    return {".webp": "image/webp"}.get(suffix) or mimetypes.types_map.get(suffix, "application/octet-stream")
