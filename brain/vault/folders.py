"""What follows when a person renames a directory, or moves a file to another."""

import posixpath
from collections.abc import Mapping

from brain.kinds import IMPORTED_PATH
from brain.policy.core import domains
from brain.policy.write import rename
from brain.store import Transaction, Where
from brain.vault.sidecar import Sidecar
from brain.vault.tree import Tree


def renamed_folders(before: Tree, after: Tree, sidecars: Mapping[str, Sidecar]) -> dict[str, str]:
    """By its new path, the note of each directory that was renamed while its NAME.md was not."""
    targets: dict[str, set[str]] = {}
    for note_id, sidecar in sidecars.items():
        old, new = (posixpath.dirname(path) for path in (sidecar.path, after.places[note_id]))
        while old != new and posixpath.basename(old) == posixpath.basename(new):
            old, new = posixpath.dirname(old), posixpath.dirname(new)
        if old and new and old != new and posixpath.dirname(old) == posixpath.dirname(new):
            targets.setdefault(old, set()).add(new)
    return {
        new: after.ids[f"{old}.md"]
        for old, (new, *others) in targets.items()
        if not others
        and f"{old}.md" in after.ids
        and f"{new}.md" not in after.paths
        and not _has_own_path(after, after.ids[f"{old}.md"])
        and not _holds_notes(after, old)
        and not _holds_notes(before, new)
    }


def _has_own_path(tree: Tree, note_id: str) -> bool:
    """Then it only lies beside the folder of its name, and does not hold it."""
    found = tree.readable_sidecar(note_id)
    return bool(found and found.note and found.note.has(IMPORTED_PATH))


def _holds_notes(tree: Tree, folder: str) -> bool:
    return any(path.startswith(f"{folder}/") for path in tree.ids)


def follow_domain(tx: Transaction, note_id: str, old_parent: str) -> None:
    """A note that has moved to another domain, or to none, takes along the labels of all that it holds."""
    note = tx.get(note_id)
    if note is None or note.kind == "domain":
        return
    old, new = (entry.domain if (entry := tx.entry(each)) else None for each in (old_parent, note.parents[0]))
    book = domains.find_domain(tx, new) if new else None
    waiting, seen = [note_id] if old != new else [], set[str]()
    while waiting:
        note = tx.require(waiting.pop())
        if note.id not in seen and note.kind != "domain":
            seen.add(note.id)
            if note.has("domain") or note.kind == "information":
                content = rename.with_domain_in_header(note, book.title if book else None)
                tx.save(note.with_content(content).with_labels(domain=new))
            waiting += [each.id for each in tx.find(Where(archived=None, parent=note.id))]
