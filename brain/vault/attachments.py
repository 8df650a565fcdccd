"""The files in the `.files` folders. Those that the server wrote are its own to replace; the others are a person's."""

import posixpath
from collections.abc import Collection, Iterable

from brain.formats.sources import Files, Problem
from brain.importers.linking import TOO_LARGE
from brain.policy.write.attachments import MAX_BYTES
from brain.store import Note, View
from brain.store.keys import blob_digest, id_from
from brain.vault import naming
from brain.vault.imported import SharedFiles
from brain.vault.originals import NAMESAKE
from brain.vault.sidecar import Sidecar
from brain.vault.tree import Tree

_UNLINKED = "It is in the vault but not in the brain. To attach it, add a link to it in a note."


class AttachmentFiles:
    def __init__(self, view: View, tree: Tree, held: Collection[str], shared: SharedFiles) -> None:
        self._view, self._tree = view, tree
        self._held, self._shared = set(held), shared
        self._beside: dict[str | None, set[str]] = {}  # by the note's file
        for path in (*tree.paths, *held):
            self._beside.setdefault(naming.owner_of(path), set()).add(path)
        self._found: dict[str, set[str]] = {}  # each note's own files in the tree
        self._written: dict[str, set[str]] = {}  # and since
        self._writers: dict[str, str] = {}
        self._digests: dict[str, str] = {}

    def strays(self, note: Note, place: str) -> set[str]:
        """The files that the note, written at this place, must not overwrite."""
        taken = {
            path
            for path, each in self._shared.of(note).items()
            if self._is_in_the_way(note.id, path, each.digest)
        }
        if not (beside := self._beside.get(place)):
            return taken
        return taken | (beside - self._own(note.id) - self._own(self._tree.ids.get(place, note.id)))

    def _is_in_the_way(self, note_id: str, path: str, digest: str) -> bool:
        if path not in self._tree.paths or self._digest(path) == digest:
            return path in self._held
        return path not in self._own(note_id) or bool(self._shared.others(path, note_id) - {digest})

    def _digest(self, path: str) -> str:
        if path not in self._digests:
            self._digests[path] = blob_digest(self._tree.files.read(path))
        return self._digests[path]

    def replace(self, note_id: str, paths: Iterable[str]) -> list[str]:
        """Records the note's new files. Returns its old ones, short of those that another note has since taken."""
        old = [
            each
            for each in self._written.get(note_id, self._own(note_id))
            if self._writers.get(each, note_id) == note_id
            and (naming.owner_of(each) or not self._shared.others(each, note_id))
        ]
        self._written[note_id] = set(paths)
        self._writers |= dict.fromkeys(self._written[note_id], note_id)
        return old

    def _own(self, note_id: str) -> set[str]:
        if note_id not in self._found:
            was = self._tree.readable_sidecar(note_id) or Sidecar()
            # A note that was moved by hand may have left its folder behind.
            places = (self._tree.places.get(note_id, ""), was.path)
            paths = {
                *was.files.values(),
                *(path for place in places for path in self._beside.get(place, ())),
            } & self._tree.paths
            self._found[note_id] = self._written_for(note_id, was, paths) if paths else set()
        return self._found[note_id]

    def _written_for(self, note_id: str, was: Sidecar, paths: set[str]) -> set[str]:
        """The name is not enough: a file that a person has changed is ours only once the brain has the change."""
        note = self._view.get(note_id)
        digests = {each.id: each.digest for each in (note.attachments if note else ())}
        listed = [*was.files.items(), *(naming.attachment_paths(note, "").items() if note else ())]
        written = {(each.id, each.digest) for each in (was.note.attachments if was.note else ())}
        own = set()
        for path in paths:
            ids = {key for key, each in listed if posixpath.basename(each) == posixpath.basename(path)}
            if ids := ids | ({id_from(note_id, path)} & digests.keys()):  # or it was attached from there
                digest = self._digest(path)
                if any(digests.get(key) == digest or (key, digest) in written for key in ids):
                    own.add(path)
        return own


def with_unattached(
    problems: dict[str, str], view: View, files: Files, changed: Iterable[str]
) -> dict[str, str]:
    """The problems by path, with one for each file in a `.files` folder whose bytes the brain lacks."""
    problems = {
        path: cause
        for path, cause in problems.items()
        if not (NAMESAKE in cause and path in files.paths and view.has_blob(blob_digest(files.read(path))))
    }
    for path in filter(naming.owner_of, sorted({*problems, *changed}.intersection(files.paths))):
        if view.has_blob(blob_digest(data := files.read(path))):
            problems.pop(path, None)
        else:
            problems.setdefault(
                path, str(Problem(path, None, TOO_LARGE if len(data) > MAX_BYTES else _UNLINKED))
            )
    return problems
