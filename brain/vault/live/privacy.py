"""Which of a person's edits must not reach the history, because they belong to a private or erased note."""

import posixpath
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from urllib.parse import unquote

from brain.formats.encoding import legible
from brain.formats.text import is_true
from brain.store import EVERYTHING, View
from brain.store.keys import blob_digest
from brain.vault import naming
from brain.vault.tree import Tree, is_note_file

_PRIVATE_FIELD = re.compile(r"""^\W*private["']?[ \t]*:[ \t"']*(\w+)""", re.IGNORECASE | re.MULTILINE)


@dataclass
class Withheld:
    taken: set[str] = field(default_factory=set)  # the brain has them, so they leave the vault
    held: set[str] = field(default_factory=set)  # they stay on disk as they are, outside Git


class Privacy:
    def __init__(self, view: View, tree: Tree, refused: Collection[str], *, shows_private: bool) -> None:
        self._view, self._tree, self._shows_private = view, tree, shows_private
        self._left_out = set(refused)
        self._refused = {
            path: legible(tree.files.read(path))
            for path in refused
            if path in tree.paths and is_note_file(path)
        }

    def withheld(self, edited: Collection[str], held_before: Collection[str]) -> Withheld:
        found, present = Withheld(), self._tree.paths.intersection(edited)
        # Even if it is committed already: its note is about to leave, and the brain lacks the edit.
        found.held = set(filter(self._is_erased, self._refused))
        if self._shows_private:
            return found
        found.held |= set(filter(self._is_hidden, self._refused))
        for path in filter(is_note_file, present - found.held):
            if self._is_private(path):
                (found.held if path in self._refused else found.taken).add(path)
        held = [self._refused[path] for path in found.held]
        mentions = "\n".join(unquote(each.text) for each in held).casefold()
        outlines = _outline("\n".join(unquote(each.text) for each in held if not each.is_unicode))
        taken_mentions = "\n".join(
            unquote(legible(self._tree.files.read(path)).text) for path in found.taken
        ).casefold()
        found.held |= {each for path in found.held for each in self._companions(path)}
        attached = set(self._digests(self._tree.ids[path] for path in found.taken if path in self._tree.ids))
        for path in present:
            if is_note_file(path) or path.startswith("."):
                continue
            owner = naming.owner_of(path)
            if owner in self._tree.paths and not self._is_private(owner):
                continue
            digest = blob_digest(self._tree.files.read(path))
            if digest in attached:
                found.taken.add(path)
            elif (
                owner in self._tree.paths
                or (owner and path in held_before)  # its note has left since
                or (name := posixpath.basename(path).casefold()) in mentions
                or _outline(posixpath.basename(path)) in outlines
                or (path in self._left_out and (path in held_before or name in taken_mentions))  # too large
                or digest in self._private_digests
            ):
                found.held.add(path)
        return found

    def _is_private(self, path: str) -> bool:
        if self._is_hidden(path):
            return True
        if path not in self._refused:
            return False
        if not self._refused[path].is_unicode:
            return True  # it may turn out to be, once it can be read
        folders = (path[:end] for end, character in enumerate(path) if character == "/")
        return any(map(is_true, _PRIVATE_FIELD.findall(self._refused[path].text))) or any(
            self._is_private(f"{folder}.md") for folder in folders
        )

    def _is_hidden(self, path: str) -> bool:
        entry = self._view.entry(self._tree.ids.get(path, ""))
        return bool(entry and entry.private)

    def _is_erased(self, path: str) -> bool:
        note_id = self._tree.ids.get(path, "")
        return note_id in (self._view.state("erased") or ()) and not self._view.entry(note_id)

    def _companions(self, path: str) -> Iterator[str]:
        """A held edit is later read against the sidecar that it began from. Its old name is no deletion."""
        note_id = self._tree.ids.get(path)
        if (
            note_id
            and not (self._is_hidden(path) or self._is_erased(path))
            and (sidecar := self._tree.readable_sidecar(note_id))
        ):
            yield naming.sidecar_path(note_id)
            if sidecar.path and sidecar.path not in self._tree.paths:
                yield sidecar.path

    def _digests(self, note_ids: Iterator[str]) -> Iterator[str]:
        return (each.digest for note_id in note_ids for each in self._view.require(note_id).attachments)

    @cached_property
    def _private_digests(self) -> set[str]:
        return set(self._digests(each.id for each in self._view.find(EVERYTHING) if each.private))


def _outline(text: str) -> str:
    """In an unknown encoding, only the ASCII of a name can be compared."""
    return re.sub(r"[^\0-\x7f]+", "?", text).casefold()
