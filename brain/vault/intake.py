"""Taking what has changed between two sets of files into the brain. The restore and the live vault both do it."""

import posixpath
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from brain.clock import milliseconds
from brain.document import merge
from brain.errors import BrainError, Unavailable
from brain.formats.sources import Problem
from brain.formats.text import Unreadable, as_text
from brain.home import TRILIUM_STATE
from brain.kinds import SEAL, SINGLETONS
from brain.policy.core import layout, relations
from brain.policy.history.seal_merge import reseal
from brain.policy.sync.reconcile import flagged, reconciled
from brain.policy.sync.twins import merge_twins
from brain.policy.write import lifecycle, rename
from brain.store import During, Note, Transaction, Where
from brain.store.keys import id_from
from brain.vault import folders, imported, naming, originals
from brain.vault.from_files import Reader
from brain.vault.live import resaved_files
from brain.vault.sidecar import Sidecar, digest_of, erased_in, trilium_root
from brain.vault.tree import Tree, is_attachment, is_note_file


@dataclass
class Taken:
    ids: set[str] = field(default_factory=set)  # of the notes whose files were looked at
    placed: dict[str, str] = field(default_factory=dict)  # files that do not yet say which note they are
    counts: Counter[str] = field(default_factory=Counter)
    problems: list[Problem] = field(default_factory=list)


class Intake:
    """With `adopts`, the files' fixed notes take the place of ours. Otherwise ours stand for theirs.

    A `live` vault follows the brain, so what it only copied from our Trilium is no news. A restore wants it all.
    """

    def __init__(
        self, tx: Transaction, before: Tree | None, after: Tree, *, adopts: bool, live: bool = False
    ) -> None:
        self._tx = tx
        self._before, self._after = before, after
        self._adopts = adopts and not tx.state(TRILIUM_STATE)
        self._trilium = trilium_root(tx) if live else None
        self._renumbered: dict[str, str] = {}
        self._moved: dict[str, str] = {}  # each note's earlier parent
        self._merged: list[Note] = []  # as they were here, where both sides had changed them
        self._outlived: list[str] = []  # deleted there, perhaps as a twin, but changed here
        self._erased_there: set[str] = set()
        self.taken = Taken()
        self._old = before and Reader(tx, before, [], self._renumbered, live=live)
        self._new = Reader(tx, after, self.taken.problems, self._renumbered, live=live)

    def run(self, changed: Collection[str], progress: Callable[[int, int], None] = lambda *_: None) -> Taken:
        if naming.MARKER in changed and naming.MARKER in self._after.paths:
            self._take_tombstones()
        ids, fresh = self._affected(changed)
        sidecars = self._sidecars(ids)
        fresh += [
            self._after.places[each] for each in ids if each in self._after.places and each not in sidecars
        ]
        fresh += self._without_notes(sidecars, changed)
        made = {self._id_for(path): path for path in fresh}
        present = {key: each for key, each in sidecars.items() if each.note and key in self._after.places}
        ours, arrived = self._tx.places(), []
        fixed = {
            key: each.place
            for key, each in present.items()
            if each.place in layout.PLACES and not self._tx.entry(key)
        }
        if not self._adopts:
            self._renumbered |= {key: ours[place] for key, place in fixed.items() if place in ours}
        self._rename_folders(present)
        in_order = sorted(
            present.items(), key=lambda pair: (pair[0] not in fixed, pair[1].note and pair[1].note.created_at)
        )
        for number, (note_id, sidecar) in enumerate(in_order):
            progress(number, len(present))
            with self._reporting(self._after.places[note_id]):
                arrived += [note_id] if self._take(note_id, sidecar) else []
        for note_id, place in fixed.items():
            if place and note_id not in self._renumbered and self._tx.entry(note_id):
                self._adopt(place, note_id, ours.get(place))
        for note_id, old_parent in self._moved.items():
            folders.follow_domain(self._tx, note_id, old_parent)
        for note_id, path in made.items():
            with self._reporting(path):
                self._add(note_id, path)
        self._take_removals({key: each for key, each in sidecars.items() if key not in self._after.places})
        if self._before:
            self.taken.problems += originals.follow(self._tx, self._before, self._after, changed)
        if self._before or not self._adopts:
            for note_id in (*arrived, *self._outlived):
                self._merged += merge_twins(self._tx, note_id)
            logs = (note for note in map(self._tx.get, present) if note and note.kind == "log")
            reseal(self._tx, [*self._merged, *logs])
        self.taken.ids = {*sidecars, *made, *self.taken.placed}
        return self.taken

    @contextmanager
    def _reporting(self, path: str) -> Iterator[None]:
        try:
            with self._tx.attempt():
                yield
        except Unavailable:
            raise
        except BrainError as error:
            self.taken.problems.append(Problem(path, getattr(error, "line", None), error.detail))

    def _take_tombstones(self) -> None:
        try:
            theirs = erased_in(self._after.files.read(naming.MARKER))
        except Unreadable as error:
            self.taken.problems.append(Problem(naming.MARKER, None, error.detail))
        else:
            self._erased_there = set(theirs)
            self._tx.set_state("erased", sorted({*theirs, *(self._tx.state("erased") or ())}) or None)

    def _affected(self, changed: Collection[str]) -> tuple[set[str], list[str]]:
        """The ids of the notes whose files changed, and the files that are no note yet."""
        before, after, ids, fresh = self._before, self._after, set[str](), []
        bearers = imported.bearers(self._tx) if before and any(map(is_attachment, changed)) else {}
        for path in sorted(changed):
            ids.update(filter(after.places.__contains__, bearers.get(posixpath.basename(path), ())))
            folder = posixpath.dirname(path)
            owner = f"{folder.removesuffix(naming.FILES)}.md" if folder.endswith(naming.FILES) else path
            earlier = before.ids.get(path) if before else None
            if path in after.paths and is_note_file(path) and path not in after.ids:
                if earlier and earlier not in after.places:  # it has lost its frontmatter
                    self._place(earlier, path)
                else:
                    fresh.append(path)
            ids.update(filter(None, (naming.sidecar_id(path), after.ids.get(owner), earlier)))
        return ids, fresh

    def _place(self, note_id: str, path: str) -> None:
        self._after.place(note_id, path)
        self.taken.placed[note_id] = path

    def _sidecars(self, ids: set[str]) -> dict[str, Sidecar]:
        found = {}
        for note_id in sorted(ids):
            path = self._after.places.get(note_id)
            with self._reporting(naming.sidecar_path(note_id)):
                if sidecar := self._after.sidecar(note_id) or (
                    self._before and self._before.sidecar(note_id)
                ):
                    found[note_id] = sidecar
            if path and not (note_id in found and found[note_id].note) and (note := self._tx.get(note_id)):
                found[note_id] = Sidecar(note=note, path=path)
        return found

    def _without_notes(self, sidecars: dict[str, Sidecar], changed: Collection[str]) -> list[str]:
        """Of the files that a person saved after their notes had gone, those that become new notes."""
        tx, fresh = self._tx, []
        for note_id, sidecar in sidecars.items():
            path, is_erased = self._after.places.get(note_id), note_id in (tx.state("erased") or ())
            if path is None or not (sidecar.gone or is_erased) or tx.entry(note_id) or path not in changed:
                continue
            with self._reporting(path):
                if not is_erased and sidecar.gone == "deleted":
                    fresh.append(path)
                elif digest_of(self._after.files.text(path)) != sidecar.digest:
                    why = "was erased" if is_erased else "is private on another device"
                    raise Unreadable(
                        f"Its note {why}. To make a new note of it, copy its text to a new file."
                    )
        return fresh

    def _id_for(self, path: str) -> str:
        """The same on every device that meets this file."""
        try:
            note_id = id_from(path, self._after.files.read(path).hex())
        except Unreadable:
            return id_from(path)  # `_add` reports it
        self._after.place(note_id, path)
        return note_id

    def _add(self, note_id: str, path: str) -> None:
        tx, known = self._tx, self._tx.entry(note_id)
        if known is None or known.private:
            if (note := self._new.new_note(note_id, path)) is None:
                return
            draft = self._before and resaved_files.earlier_draft(tx, note, self._after)
            if draft and (again := self._new.new_note(draft.id, path)):
                tx.save(resaved_files.redrafted(draft, again))
                self._place(draft.id, path)
                return
            if known is None:
                tx.save(note)
                self.taken.counts["added"] += 1
        self.taken.placed[note_id] = path

    def _rename_folders(self, sidecars: dict[str, Sidecar]) -> None:
        tx, before = self._tx, self._before
        for path, note_id in folders.renamed_folders(before, self._after, sidecars).items() if before else ():
            try:
                with tx.attempt():
                    rename.rename(tx, note_id, as_text(posixpath.basename(path)), tx.today)
            except Unavailable:
                raise
            except BrainError:
                continue  # the note is fixed or the name is taken, so these files have moved to a folder of that name
            self._new.renamed_folders[path] = note_id

    def _base(self, note_id: str) -> Note | None:
        """The note as the earlier files had it."""
        if not (self._before and self._old and (path := self._before.places.get(note_id))):
            return None
        try:
            sidecar = self._before.sidecar(note_id)
            if sidecar and sidecar.note:
                try:
                    return self._old.note(sidecar, sidecar.note, path)
                except BrainError:
                    return sidecar.note  # that edit was refused, so it never reached the brain
            return self._old.new_note(note_id, path)
        except BrainError:
            return None  # it was reported when it was new

    def _take(self, note_id: str, sidecar: Sidecar) -> bool:
        """True if the note is new to this brain."""
        tx, exact = self._tx, sidecar.note
        if exact is None or (tx.entry(note_id) is None and note_id in (tx.state("erased") or ())):
            return False
        theirs = self._new.note(sidecar, exact, self._after.places[note_id])
        if note_id in self._renumbered:
            tx.save(_joined(tx.require(self._renumbered[note_id]), theirs))
            return False
        ours, base = tx.get(note_id), self._base(note_id)
        if self._is_from_our_trilium(sidecar):
            if base is None or not self._before or self._before.readable_sidecar(note_id) != sidecar:
                base = self._new.exact(exact)
            if ours is None and base != theirs and not all(map(tx.entry, theirs.parents)):
                theirs = replace(theirs, parents=(layout.place(tx, "root"),))  # its folder was deleted too
        elif self._before and (tombstone := self._before.sidecar(note_id)) and tombstone.gone == "private":
            base = ours and self._before_private(tombstone, theirs, exact)
        if ours is None:
            if base != theirs:  # or else it was deleted here, and nothing is new there
                tx.save(flagged(theirs) if base else theirs, keep_times=True)
                self.taken.counts["added"] += 1
            return base != theirs
        merged = reconciled(base or self._once_held(theirs, exact), ours, theirs, flag_merges=False)
        if (merged.title, merged.content) != (ours.title, ours.content):
            by_hand = (theirs.title, theirs.content) != (exact.title, exact.content)
            merged = merged.with_labels(updated=tx.today) if by_hand and not merged.is_record else merged
            merged = replace(
                merged,
                modified_at=milliseconds(tx.now) if by_hand else max(ours.modified_at, theirs.modified_at),
            )
        self.taken.counts["already there" if merged == ours else "updated"] += 1
        if base is None or (base.content, base.label(SEAL)) != (ours.content, ours.label(SEAL)):
            self._merged.append(ours)
        self._save_merged(ours, merged, theirs, self._new.exact(exact))
        return False

    def _save_merged(self, ours: Note, merged: Note, theirs: Note, exact: Note) -> None:
        """What a person did by hand reaches other notes too. Another brain sends those changes itself."""
        tx = self._tx
        if ours.kind == "domain" and ours.title != merged.title and theirs.title != exact.title:
            tx.save(replace(merged, title=ours.title), keep_times=True)
            rename.rename(tx, ours.id, merged.title, tx.today)
        else:
            tx.save(merged, keep_times=True)
        if ours.parents and ours.parents != merged.parents and theirs.parents != exact.parents:
            self._moved[ours.id] = ours.parents[0]
        if ours.label("status") == "superseded" and ours.archived and exact.archived and not merged.archived:
            for edge in tx.edges(target=ours.id, name="supersedes"):
                relations.unlink(tx, *edge)

    def _is_from_our_trilium(self, sidecar: Sidecar) -> bool:
        return self._trilium is not None and sidecar.from_trilium == self._trilium

    def _once_held(self, theirs: Note, exact: Note) -> Note:
        """A base when the files give none: what we once held is older than what we hold now."""
        return next(filter(self._tx.log.has_held, (theirs, self._new.exact(exact))), _nothing(theirs))

    def _before_private(self, tombstone: Sidecar, theirs: Note, exact: Note) -> Note:
        """The base of a note that comes back: our last public version, short of edits that never got out."""
        log, written = self._tx.log, self._after.readable_sidecar(theirs.id)
        # With no sidecar, a person has saved the file again, and `exact` is our own note.
        public = log.revisions(During(note_id=theirs.id, private=False)) if written and written.note else []
        versions = filter(None, (log.note_at(theirs.id, each.version) for each in public))
        base = next((each for each in versions if digest_of(each.content) == tombstone.last_shared), None)
        return (base or self._once_held(theirs, exact)).with_labels(private="")

    def _adopt(self, place: str, theirs: str, ours: str | None) -> None:
        tx = self._tx
        if ours:
            tx.save(_joined(tx.require(theirs), tx.require(ours)))
            for child in (tx.require(each.id) for each in tx.find(Where(archived=None, parent=ours))):
                tx.save(
                    replace(child, parents=tuple(theirs if each == ours else each for each in child.parents))
                )
            for edge in tx.edges(target=ours):
                tx.save(tx.require(edge.source).with_relation(edge.name, theirs))
            tx.delete(ours)
        tx.set_place(place, theirs)

    def _take_removals(self, absent: dict[str, Sidecar]) -> None:
        tx, before = self._tx, self._before
        if before is None:
            return
        gone = {key: before.places[key] for key in absent if key in before.places}
        left = {posixpath.dirname(path) for path in self._after.ids}
        emptied = {
            folder for folder, n in Counter(map(posixpath.dirname, gone.values())).items() if n > 1
        } - left
        is_wiped = tx.places().get("root") in gone
        for note_id, path in sorted(gone.items(), key=lambda pair: -len(pair[1])):
            # A purge of the history may have taken an erased note's sidecar along.
            is_purged = not self._after.has_sidecar(note_id) and note_id in self._erased_there
            note, why = tx.get(note_id), "deleted" if is_purged else absent[note_id].gone
            if note and why == "private":
                entry = tx.entry(note_id)
                tx.save(note if entry and entry.private else note.with_labels(private=""))
            elif note is None or layout.place_of(tx, note_id):
                continue
            elif why == "deleted":
                if self._is_from_our_trilium(absent[note_id]):
                    continue  # Trilium itself tells us of deletions
                base = self._base(note_id)
                is_in_use = (base and base.content != note.content) or tx.count(
                    Where(archived=None, parent=note_id)
                )
                if is_in_use:
                    tx.save(flagged(note))
                    self._outlived.append(note_id)
                else:
                    self._merged += [note] if note.kind == "log" or note.is_record else []
                    tx.delete(note_id)
            elif (
                self._after.has_sidecar(note_id)
                and not (note.archived or is_wiped)
                and not _is_within(path, emptied)
            ):
                tx.save(lifecycle.archived(note, tx.today))


def _is_within(path: str, folders: set[str]) -> bool:
    return posixpath.dirname(path) in folders or any(path.startswith(f"{folder}/") for folder in folders)


def _nothing(like: Note) -> Note:
    """The base of two notes whose common past is not known."""
    return Note(like.id, like.title, "", (), like.type, like.mime)


def _joined(kept: Note, other: Note) -> Note:
    """Two fixed notes for one place. Only a singleton says anything that is the owner's."""
    if kept.kind not in SINGLETONS or other.content == layout.skeleton(kept.kind):
        return kept
    content = merge(layout.skeleton(kept.kind), kept.content, other.content).html
    files = (each for each in other.attachments if each.id not in {a.id for a in kept.attachments})
    kept = kept.with_labels(private="") if other.has("private") else kept
    return replace(
        kept,
        content=content,
        attachments=(*kept.attachments, *files),
        relations=tuple(dict.fromkeys((*kept.relations, *other.relations))),
    )
