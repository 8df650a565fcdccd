"""The commits that bring a tree in line with the brain: one for each change in the log."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from typing import TypeVar

from brain.caller import Caller, Grant
from brain.files import DRAFT_PREFIX
from brain.store import During, Note, Revision, View, Where, outbox
from brain.vault import naming, sidecar
from brain.vault.attachments import AttachmentFiles
from brain.vault.git import Commits, one_line
from brain.vault.sidecar import Sidecar
from brain.vault.to_files import Writer
from brain.vault.tree import Tree, is_attachment, is_note_file

_MOST_LOOKED_UP = 20  # moved notes whose mentions are searched for; past this, writing every note is quicker
GIT_FILES = {
    ".gitattributes": b"* -text\n",
    ".gitignore": f"{DRAFT_PREFIX}*\n.obsidian/\n.trash/\n.DS_Store\nThumbs.db\n*.swp\n*~\n".encode(),
}

T = TypeVar("T")
Files = dict[str, bytes | str | None]


class Outward:
    """`refused` has the files that could not be read, and their notes. Those wait until the file is mended.

    `held` are on disk, though not in the tree.
    """

    def __init__(
        self,
        view: View,
        commits: Commits,
        tree: Tree,
        *,
        private: bool,
        refused: Mapping[str, str | None],
        held: Collection[str],
    ) -> None:
        self._view = view
        self._commits = commits
        self._tree = tree
        self._private = private
        self._trilium = sidecar.trilium_root(view)
        self._unsent = {each.note_id for each in outbox.waiting(view)}
        self._at = {
            key: path for key, path in tree.places.items() if tree.has_sidecar(key) or view.entry(key)
        }
        strays = set(filter(is_note_file, {*tree.paths, *refused})).difference(self._at.values())
        self._writer = Writer(view, private=private, taken=strays)
        leaving = {*self._writer.hidden, *(view.state("erased") or ())}
        self._left_alone = {key for key in refused.values() if key in self._at and key not in leaving}
        if lagging := {
            key: path
            for key, path in self._at.items()
            if key in self._left_alone and path != self._writer.paths.get(key)
        }:
            self._writer = Writer(view, private=private, taken={*strays, *lagging.values()})
            self._writer.paths |= {key: path for key, path in lagging.items() if key in self._writer.paths}
        self._owners = {path: key for key, path in self._at.items()}
        self._attachments = AttachmentFiles(view, tree, held, self._writer.shared)

    def run(self, after_change: int | None, looked_at: Collection[str]) -> None:
        """With no `after_change`, every note is written, in one commit."""
        view, paths = self._view, self._writer.paths
        moved = {key for key in self._at.keys() | paths.keys() if self._at.get(key) != paths.get(key)}
        moved |= set(filter(self._was_moved_by_hand, looked_at))
        waiting = {*paths, *moved} if after_change is None else {*moved, *looked_at}
        if after_change is not None:
            revisions = view.log.revisions(During(after_change=after_change), newest_first=False)
            created = {each.note_id for each in revisions if each.version == 1}
            waiting |= {each.note_id for each in revisions} | self._mentioning(moved - created)
            # What a note said while it was private stays out, even if it is no longer.
            shown = view.log.seen_by(Caller("vault", "vault", Grant(private=self._private))).revisions(
                During(after_change=after_change), newest_first=False
            )
            for _, group in groupby(shown, lambda each: each.change_id):
                self._commit(list(group))
        files: Files = {naming.MARKER: sidecar.marker(view.state("erased") or [])}
        files |= {path: data for path, data in GIT_FILES.items() if path not in self._commits.entries}
        for note_id in sorted(waiting):
            self._put(files, note_id, None)
        self._commits.add("Bring the files in line with the brain", "BrainLLM", view.now.timestamp(), files)

    def _was_moved_by_hand(self, note_id: str) -> bool:
        written = self._tree.readable_sidecar(note_id)
        return written is not None and note_id in self._at and written.path != self._at[note_id]

    def _mentioning(self, note_ids: set[str]) -> set[str]:
        if len(note_ids) > _MOST_LOOKED_UP:
            return set(self._writer.paths)
        view = self._view
        linking = (
            entry.id for each in note_ids for entry in view.find(Where(archived=None, body_contains=each))
        )
        return {*linking, *(edge.source for each in note_ids for edge in view.edges(target=each))}

    def _commit(self, revisions: list[Revision]) -> None:
        files: Files = {}
        for each in revisions:
            self._put(files, each.note_id, each.version)
        first = revisions[0]
        # No title: a message cannot be taken back when its note turns private.
        lines = [
            f"{first.tool} by {first.client}",
            "",
            f"Client: {first.client}",
            f"Change: {first.change_id}",
        ]
        lines += [f"Request: {first.request_id}"] if first.request_id else []
        message = "\n".join(map(one_line, lines)) + "\n"
        self._commits.add(message, first.client, first.at / 1000, files)

    def _put(self, files: Files, note_id: str, version: int | None) -> None:
        if note_id in self._left_alone:
            return
        view, new = self._view, dict[str, bytes]()
        was = self._tree.readable_sidecar(note_id) or Sidecar()
        origin = None if note_id in self._unsent else self._trilium
        if note_id in self._writer.paths:
            note = view.log.note_at(note_id, version) if version else view.get(note_id)
            if note is None:
                return
            note = _like(note, was.note) if was.note else note
            new = self._writer.files(
                note, origin, self._attachments.strays(note, self._writer.paths[note_id])
            )
        elif note_id in self._at or self._tree.has_sidecar(note_id):
            why = Sidecar(gone="deleted", from_trilium=origin)
            if note_id in self._writer.hidden:
                shared = sidecar.digest_of(was.note.content) if was.note else was.last_shared
                why = Sidecar(gone="private", last_shared=shared, from_trilium=origin)
            new = {naming.sidecar_path(note_id): why.written()}
        if was.from_trilium not in (None, origin) and (data := new.get(naming.sidecar_path(note_id))):
            # Two brains that agree on a note must not take turns at rewriting whose copy it is.
            same = Sidecar.read(data, note_id).model_copy(update={"from_trilium": was.from_trilium}) == was
            new[naming.sidecar_path(note_id)] = was.written() if same else data
        # Another note may have moved into this one's old place.
        if (old := self._at.pop(note_id, None)) and self._owners.get(old) == note_id:
            files[old] = None
            del self._owners[old]
        files |= dict.fromkeys(self._attachments.replace(note_id, filter(is_attachment, new)))
        files |= new
        if place := self._writer.paths.get(note_id):
            self._at[note_id], self._owners[place] = place, note_id


def _like(note: Note, written: Note) -> Note:
    """Two brains that merged the same changes differ in order and time, and must not take turns at rewriting those."""
    names = [each.name for each in written.labels]
    return replace(
        note,
        labels=_ordered(_ordered(note.labels, written.labels), names, lambda each: each.name),
        relations=_ordered(note.relations, written.relations),
        attachments=_ordered(
            note.attachments, [each.id for each in written.attachments], lambda each: each.id
        ),
        modified_at=max(note.modified_at, written.modified_at),
    )


def _ordered(
    items: Sequence[T], order: Sequence[object], key: Callable[[T], object] = lambda each: each
) -> tuple[T, ...]:
    places = {each: number for number, each in enumerate(order)}
    return tuple(sorted(items, key=lambda each: places.get(key(each), len(order))))
