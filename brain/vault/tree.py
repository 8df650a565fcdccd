"""A set of files, and which of them is which note."""

import re
from collections.abc import Callable

from brain.formats.encoding import legible
from brain.formats.sources import Files
from brain.formats.text import Unreadable
from brain.importers.linking import is_markdown
from brain.vault import naming
from brain.vault.sidecar import Sidecar

OWN_ID = "brainllm_id"  # the key of a note's id, where `id` is a property of the person's
_IDS = [
    re.compile(rf"""\s*---[ \t]*\n(?:(?!---).*\n)*?["']?{key}["']?: *["']?([A-Za-z0-9_]{{4,128}})["']? *\n""")
    for key in (OWN_ID, "id")
]


def is_note_file(path: str) -> bool:
    *folders, name = path.split("/")
    is_aside = any(
        each.startswith(".") or each.endswith(naming.FILES) for each in folders
    ) or name.startswith(".")
    return is_markdown(name) and not is_aside and path.lower() != "readme.md"


def is_attachment(path: str) -> bool:
    """Of a file that the server writes."""
    return not (is_note_file(path) or path.startswith(".") or naming.is_conversation(path))


def id_in(files: Files, path: str) -> str | None:
    try:
        text = legible(files.read(path)).text
    except Unreadable:
        return None  # it then counts as a new file, and reading that reports the cause
    return next((found[1] for each in _IDS if (found := each.match(text))), None)


class Tree:
    def __init__(self, files: Files, claimed_id: Callable[[Files, str], str | None] = id_in) -> None:
        self.files = files
        self.paths = set(files.paths)
        self.places: dict[str, str] = {}  # each note's file, by id
        for path in filter(is_note_file, sorted(self.paths, key=len)):
            note_id = claimed_id(files, path)
            # A copy of a file has its id too. The one that the server wrote is the note.
            if note_id and (
                note_id not in self.places or path == (self.readable_sidecar(note_id) or Sidecar()).path
            ):
                self.places[note_id] = path
        self.ids = {path: note_id for note_id, path in self.places.items()}

    def place(self, note_id: str, path: str) -> None:
        self.places.pop(self.ids.get(path, ""), None)
        self.places[note_id], self.ids[path] = path, note_id

    def has_sidecar(self, note_id: str) -> bool:
        return naming.sidecar_path(note_id) in self.paths

    def sidecar(self, note_id: str) -> Sidecar | None:
        return (
            Sidecar.read(self.files.read(naming.sidecar_path(note_id)), note_id)
            if self.has_sidecar(note_id)
            else None
        )

    def readable_sidecar(self, note_id: str) -> Sidecar | None:
        try:
            return self.sidecar(note_id)
        except Unreadable:
            return None  # reported when the note is taken in
