"""Links between files, made into links between notes and into attachments."""

import mimetypes
import posixpath
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from urllib.parse import unquote

from brain.document import links
from brain.document.attachments import attachment_address
from brain.document.html.allowed import scheme_of
from brain.document.wikilinks import Wikilink, file_key, nearest
from brain.formats.file_names import portable
from brain.formats.sources import Files, Problem
from brain.formats.text import Unreadable, as_text
from brain.kinds import IMPORTED_FILE
from brain.policy.write.attachments import MAX_BYTES
from brain.store import Attachment, Note, Transaction
from brain.store.keys import blob_digest, id_from, title_key

TOO_LARGE = f"It is larger than {MAX_BYTES // 2**20} MiB, so it was not attached."


def is_markdown(path: str) -> bool:
    return path.lower().endswith((".md", ".markdown"))


def stem_of(path: str) -> str:
    name = posixpath.basename(path)
    return name.rpartition(".")[0] if is_markdown(name) else name


class Names:
    """Finds things as Obsidian does: by a file's path or the end of it, and failing that by another name."""

    def __init__(self) -> None:
        self._paths: dict[str, dict[str, str]] = {}  # by the file's name
        self._names: dict[str, str] = {}
        self._keys: dict[tuple[str, str], str] = {}
        # The paths, titles and aliases by which the brain will find each note too.
        self.lasting: set[tuple[str, str]] = set()

    def add_key(self, found: str, file: str, key: str) -> None:
        self._keys[file, key] = found

    def by_key(self, key: str, file: str) -> str | None:
        """Among the records of one data file, to which Apple and apple are two and C# has no heading."""
        return self._keys.get((file, key))

    def add(self, found: str, path: str | None, names: Iterable[str] = ()) -> None:
        if path:
            self._paths.setdefault(posixpath.basename(file_key(path)), {})[path] = found
        for name in names:
            self._names.setdefault(file_key(name), found)

    def find(self, target: str, beside: str, top: str = "") -> str | None:
        """Paths start from the folder `top`, if that leads anywhere."""
        filed = self._filed(target)
        within = (each.removeprefix(top) for each in filed if each.startswith(top))
        path = top + near if (near := nearest(target, within, beside.removeprefix(top))) else None
        path = path or nearest(target, filed, beside) or nearest(f"./{target}", filed, beside)
        return (
            self.by_key(target, beside)
            or filed.get(path or "")
            or self._names.get(file_key(target.lstrip("/")))
        )

    def lasts(self, target: str, beside: str) -> bool:
        """Whether the link, left as it was typed, leads to the same note in the brain and in an export."""
        name = nearest(target, self._filed(target), beside) or title_key(target)
        return (self.find(target, beside), name) in self.lasting

    def _filed(self, target: str) -> dict[str, str]:
        return self._paths.get(posixpath.basename(file_key(target)), {})


class Linker:
    def __init__(self, files: Files, problems: list[Problem]) -> None:
        self.notes = Names()
        self.used: set[str] = set()
        self.files = files
        self.problems = problems
        self._others = Names()
        self._labels: dict[str, str] = {}
        for path in files.paths:
            if not is_markdown(path) and not any(part.startswith(".") for part in path.split("/")):
                self._others.add(path, path)

    def file(self, target: str, beside: str, top: str = "") -> str | None:
        return self._others.find(target, beside, top)

    def attachable(self, path: str) -> bytes:
        if len(data := self.files.read(path)) > MAX_BYTES:
            raise Unreadable(TOO_LARGE)
        return data

    def label_of(self, path: str) -> str:
        if path not in self._labels:
            self._labels[path] = file_label(as_text(path), blob_digest(self.attachable(path)))
        return self._labels[path]


@dataclass
class Linking:
    """One body's links. The files that it links to are stored as it goes."""

    linker: Linker
    tx: Transaction
    note_id: str
    path: str
    stays: Callable[[Wikilink], bool]  # whether a link to a note is left as it was typed
    top: str | None = None  # the folder that the note's own path starts from, if it keeps one
    held: Mapping[str, Attachment] = field(default_factory=dict)  # by path, those that it has already
    targets: list[str] = field(default_factory=list)  # of the links that now go by id, and of `embedded`
    embedded: list[str] = field(default_factory=list)  # notes that the brain may not find by the typed name
    respelled: list[str] = field(default_factory=list)  # the wikilinks that now go by id
    attachments: dict[str, Attachment] = field(default_factory=dict)  # by path

    def linked(self, html: str) -> str:
        return links.with_wikilinks(links.retargeted(html, self.address_for), self.markup_for)

    def address_for(self, tag: str, address: str) -> str | None:
        if scheme_of(address) or address.startswith(("#", "//", "api/")):
            return None
        target, _, anchor = map(unquote, address.partition("#"))
        beside = None if target.startswith("/") else self._address(tag, f"./{target}", anchor)
        return beside or self._address(tag, target, anchor)

    def markup_for(self, link: Wikilink) -> str | None:
        if not link.target:
            return None
        if note_id := self.note(link.target):
            if self.stays(link):
                return None
            if link.embeds:  # no link by id is an embed
                self.targets.append(note_id)
                self.embedded.append(note_id)
                return None
            self.respelled.append(link.typed)
        tag = "img" if link.embeds and _mime(link.target).startswith("image/") else "a"
        address = self._address(tag, link.target, link.place.partition("#")[2])
        return address and links.element(
            tag, address, link.shown, link.typed if self._is_in_place(link) and not note_id else ""
        )

    def note(self, target: str) -> str | None:
        return self.linker.notes.find(target, self.path, self.top or "")

    def attach(self, target: str) -> Attachment | None:
        path = self.linker.file(target, self.path, self.top or "")
        return self._attached(path) if path else None

    def _is_in_place(self, link: Wikilink) -> bool:
        """Whether an export will have the file under the name that the link gives."""
        return self.top is not None and file_key(
            portable(name := posixpath.basename(link.target))
        ) == file_key(name)

    def _address(self, tag: str, target: str, anchor: str) -> str | None:
        if tag == "a" and (note_id := self.note(target)):
            self.targets.append(note_id)
            return links.with_anchor(links.note_address(note_id), anchor)
        found = self.attach(target)
        return found and links.with_anchor(
            attachment_address(tag, self.note_id, found.id, found.title), anchor
        )

    def _attached(self, path: str) -> Attachment | None:
        self.linker.used.add(path)
        if path in self.held:
            return self.held[path]
        if path not in self.attachments:
            try:
                data = self.linker.attachable(path)
            except Unreadable as error:
                if (problem := Problem(path, None, error.detail)) not in self.linker.problems:
                    self.linker.problems.append(problem)
                return None
            name, mime = as_text(posixpath.basename(path)), _mime(path)
            is_taken = any(each.title == name for each in (*self.held.values(), *self.attachments.values()))
            title = as_text(path.removeprefix(self.top or "")) if is_taken else name
            role = "image" if mime.startswith("image/") else "file"
            note = self.tx.get(self.note_id)
            attachment_id = id_of(note, path) if note else id_from(self.note_id, path)
            made = Attachment(attachment_id, title, role, mime, len(data), self.tx.put_blob(data))
            self.attachments[path] = made
        return self.attachments[path]

    def own_files(self) -> dict[str, str]:
        """By its path, the `importedFile` label of each new attachment that stays where it is."""
        top = self.top or ""
        paths = (each for each in self.attachments if each.startswith(top) and ".files/" not in each)
        own = {
            as_text(each.removeprefix(top)): self.attachments[each] for each in paths if self.top is not None
        }
        return {path: file_label(path, each.digest) for path, each in own.items()}


def id_of(note: Note, path: str) -> str:
    """Of the attachment that came from this path. Trilium gives it an id of its own, so its title must tell."""
    usual, names = id_from(note.id, path), note.files()
    is_imported = any(each.partition(" ")[2] == path for each in note.values(IMPORTED_FILE))
    held = is_imported and (names.get(path) or names.get(posixpath.basename(path)))
    return held.id if held and all(each.id != usual for each in note.attachments) else usual


def file_label(path: str, digest: str) -> str:
    return f"{digest[:8]} {path}"


def _mime(name: str) -> str:
    suffix = posixpath.splitext(name)[1].lower()
    return {".webp": "image/webp"}.get(suffix) or mimetypes.types_map.get(suffix, "application/octet-stream")
