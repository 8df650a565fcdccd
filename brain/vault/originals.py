"""A person's files that notes link to. Each note has a copy in its `.files` folder, which follows the original.

An original is known after a rename by its bytes, so one that is renamed and changed between two rounds counts as
deleted. Saving over a copy changes that one note, and never the original.
"""

import posixpath
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace

from brain.formats.sources import Problem
from brain.formats.text import as_text
from brain.importers.linking import TOO_LARGE, file_label
from brain.kinds import IMPORTED_COPY
from brain.policy.write.attachments import MAX_BYTES
from brain.store import Attachment, Label, Note, Transaction, View
from brain.store.keys import blob_digest, id_from
from brain.vault import naming
from brain.vault.imported import kept_files
from brain.vault.tree import Tree, is_attachment

NAMESAKE = "A note still has an earlier file of this name. To attach this one, add a link to it in a note."
_ENDED = "-"  # in place of a digest: the file at that path is no longer the one that was linked


def copies(note: Note) -> dict[str, Attachment]:
    """By the path of its original, each attachment that follows one."""
    found = {path: _copy_of(note, path) for path, digest in _labelled(note).items() if digest != _ENDED}
    return {path: each for path, each in found.items() if each}


def recorded(view: View, tree: Tree, note: Note, linked: Mapping[str, Attachment]) -> Note:
    """With the origin of each newly linked file. A link to another note's copy stands for its original."""
    in_place = kept_files(note).values()
    for path, each in linked.items():
        if not (owner := naming.owner_of(path)):
            note = note if each in in_place else _with_origin(note, path, each.digest)
        elif other := view.get(tree.ids.get(owner, "")):
            for origin, copy in copies(other).items():
                if (copy.title, copy.digest) == (each.title, each.digest):
                    note = _with_origin(note, origin, _labelled(other)[origin])
    return note


def follow(tx: Transaction, before: Tree, after: Tree, changed: Collection[str]) -> Iterator[Problem]:
    """Takes in the originals that were saved over or renamed. Yields those that cannot be taken."""
    paths = [each for each in changed if is_attachment(each) and not naming.owner_of(each)]
    if not (present := [each for each in paths if each in after.paths]):
        return
    gone = {blob_digest(before.files.read(each)): each for each in paths if each not in after.paths}
    owners = filter(None, (after.ids.get(naming.owner_of(each) or "") for each in after.paths))
    notes = [each for each in map(tx.get, sorted({*owners, *tx.label_values(IMPORTED_COPY)})) if each]
    for path in present if notes else ():
        data = after.files.read(path)
        digest, is_new = blob_digest(data), path not in before.paths
        origin = gone.get(digest, path) if is_new else path
        for note in (tx.require(each.id) for each in notes if _copy_of(each, origin)):
            copy, known = _copy_of(note, origin), _labelled(note).get(origin)
            has_arrived = after.has_sidecar(note.id) and not before.has_sidecar(note.id)
            is_known = known == digest[:8] or (has_arrived and not known)
            if copy is None or (is_known if origin == path else known == _ENDED):
                continue
            if origin != path:
                renamed = copy._replace(title=as_text(posixpath.basename(path)))
                tx.save(_with_origin(_with_origin(_with(note, renamed), origin, _ENDED), path, digest))
            elif digest != copy.digest and (known == _ENDED or (is_new and not has_arrived)):
                # The next scan.pdf need not be a new version of the last.
                tx.save(_with_origin(note, path, _ENDED))
                yield Problem(path, None, NAMESAKE)
            elif len(data) > MAX_BYTES:
                yield Problem(path, None, TOO_LARGE)
            else:
                saved = copy._replace(size=len(data), digest=tx.put_blob(data))
                tx.save(_with_origin(_with(note, saved), path, digest))


def _copy_of(note: Note, path: str) -> Attachment | None:
    """Its id tells, even of a copy from an earlier release. After a rename, or in Trilium, its title must."""
    usual, known = id_from(note.id, path), _labelled(note).get(path)
    titles = (path, posixpath.basename(path)) if known else ()
    found = max(
        (each for each in reversed(note.attachments) if each.id == usual or each.title in titles),
        key=lambda each: (each.id == usual, each.digest[:8] == known, each.title == path),
        default=None,
    )
    return None if found is None or found in kept_files(note).values() else found


def _labelled(note: Note) -> dict[str, str]:
    return {path: digest for digest, _, path in (each.partition(" ") for each in note.values(IMPORTED_COPY))}


def _with_origin(note: Note, path: str, digest: str) -> Note:
    kept = (
        each for each in note.labels if (each.name, each.value.partition(" ")[2]) != (IMPORTED_COPY, path)
    )
    return replace(note, labels=(*kept, Label(IMPORTED_COPY, file_label(path, digest))))


def _with(note: Note, attachment: Attachment) -> Note:
    return replace(
        note, attachments=tuple(attachment if each.id == attachment.id else each for each in note.attachments)
    )
