"""A note as files."""

import posixpath
import re
from collections.abc import Collection
from dataclasses import replace
from urllib.parse import quote

from brain.caller import Caller, Grant
from brain.document import linked_attachments, links, to_markdown
from brain.document.attachments import attachment_of
from brain.formats import frontmatter
from brain.formats.encoding import legible
from brain.importers import properties
from brain.importers.linking import stem_of
from brain.importers.records import foreign_label, relation_name
from brain.kinds import (
    IMPORT_LABELS,
    IMPORTED_PATH,
    RELATIONS,
    SEAL,
    SEAL_LABELS,
    SEAL_RECORDS,
    SEAL_WITHHELD,
)
from brain.policy.core import markup, relations
from brain.store import EVERYTHING, Note, View
from brain.store.access import mentions
from brain.vault import imported, naming
from brain.vault.imported import is_typed
from brain.vault.sidecar import Front, Sidecar, digest_of
from brain.vault.tree import OWN_ID, Tree

# Labels that go under the key that Obsidian knows. In the Open Knowledge Format, `status` means something else.
KEYS = {"topic": "tags", "alias": "aliases", "status": "state"}
OTHER_LABEL = "label_"  # before a label whose own name is spoken for
NOT_LABELS = ("type", "id", "title", *RELATIONS)
UNSHOWN = (
    "noteType",
    "iconClass",
    "gate",
    "reviewed",
    "imported",
    "brainLlmRoot",
    SEAL_WITHHELD,
    *SEAL_LABELS,
    *IMPORT_LABELS,
)
_SPOKEN_FOR = (*NOT_LABELS, *KEYS.values(), "generated", "sources", "verified")


class Writer:
    """Writes against one state of the brain, so that links lead to where the files then are."""

    def __init__(self, view: View, *, private: bool, taken: Collection[str] = ()) -> None:
        self._view = view
        entries = view.find(EVERYTHING)
        self.hidden = set() if private else {each.id for each in entries if each.private}
        self._filters = not private
        self._places = {note_id: name for name, note_id in view.places().items()}
        shown = [each for each in entries if each.id not in self.hidden]
        self.paths = naming.paths_of(
            shown, view.places().get("root"), view.label_values(IMPORTED_PATH), taken
        )
        self.shared = imported.SharedFiles(view, self.paths)

    def files(
        self, note: Note, from_trilium: str | None = None, taken: Collection[str] = ()
    ) -> dict[str, bytes]:
        note, path = self._shown(note), self.paths[note.id]
        in_place = self.shared.claim(note, taken)
        files = naming.attachment_paths(note, path, taken) | in_place
        addresses: dict[str, str] = {}
        linkable = self._borrowed(note) | files

        def relative(_tag: str, address: str) -> str | None:
            if target := linkable.get(attachment_of(address) or "") or self.paths.get(
                links.note_of(address) or ""
            ):
                addresses[address] = quote(
                    posixpath.relpath(f"/{target}", f"/{posixpath.dirname(path)}")
                ) + links.fragment_of(address)
            return addresses.get(address)

        entries = properties.current(note) if is_typed(note) else {}
        front = self._beside(note, entries) if is_typed(note) else self._front(note)
        if not note.is_html:
            body = fenced(note)
        elif is_typed(note):
            as_typed = [key for key, each in linkable.items() if not naming.owner_of(each)]
            body = imported.markdown_of(
                note, links.retargeted(imported.body_of(note, entries.values(), as_typed), relative)
            )
        else:
            body = to_markdown(links.retargeted(markup.split_header(note.content)[1], relative))
        text = frontmatter.written(front).replace("\n", "".join(["\n", *entries.values()]), 1) + (
            f"{body}\n" if body else ""
        )
        sidecar = Sidecar(
            note=replace(note, version=0),
            from_trilium=from_trilium,
            place=self._places.get(note.id),
            path=path,
            digest=digest_of(text.replace("\0", "")),
            front=front,
            links=addresses,
            files=files,
        )
        return {
            path: text.replace("\0", "").encode(),
            naming.sidecar_path(note.id): sidecar.written(),
            **{files[each.id]: self._view.blob(each.digest) for each in note.attachments},
        }

    def _borrowed(self, note: Note) -> dict[str, str]:
        """The paths of other notes' attachments that it links to, as one that was split off does."""
        ids = (
            linked_attachments(note.content) - {each.id for each in note.attachments} if note.is_html else ()
        )
        paths: dict[str, str] = {}
        for owner in filter(None, map(self._view.attachment_owner, ids)):
            if owner.id in self.paths:
                paths |= naming.attachment_paths(owner, self.paths[owner.id])
                paths |= {each.id: path for path, each in self.shared.of(owner).items()}
        return paths

    def is_written(self, note: Note, tree: Tree) -> bool:
        """Whether the tree holds this very title and text."""
        sidecar, path = tree.readable_sidecar(note.id), tree.places.get(note.id)
        if not (sidecar and sidecar.note and path):
            return False
        is_same = (sidecar.note.title, sidecar.note.content) == (note.title, self._shown(note).content)
        return is_same and digest_of(legible(tree.files.read(path)).text) == sidecar.digest

    def _shown(self, note: Note) -> Note:
        if not self._filters:
            return note
        is_graph = self._places.get(note.id) == "graph"
        log = self._view.log.seen_by(Caller("vault", "vault", Grant(private=False)))
        shown = mentions.filtered(
            note, lambda each, text: each in self.paths and log.may_name(each, text), is_graph=is_graph
        )
        sealed = note.label(SEAL_RECORDS) or ""
        labels = note.labels
        if note.has(SEAL_WITHHELD) or (sealed and any(each in sealed for each in self.hidden)):
            # The day has a private entry. Each device then keeps its own seal of it, and shares only the hash.
            values = sorted({*note.values(SEAL_WITHHELD), *note.values(SEAL)})
            labels = shown.with_labels(**{SEAL_WITHHELD: None}).with_values(SEAL_WITHHELD, values).labels
        kept = tuple(each for each in note.relations if each.target not in self.hidden)
        return replace(shown, labels=labels, relations=kept)

    def _beside(self, note: Note, entries: dict[str, str]) -> Front:
        """What the server adds to a person's own frontmatter: little, and under no key of theirs."""
        said = {"topic", "domain", "created", "updated", *(each.label for each in properties.kept_by(note))}
        said |= {foreign_label(key) for key in entries if key in properties.DAYS}  # if it is no date
        unsaid = replace(note, labels=tuple(each for each in note.labels if each.name not in said))
        reader, source = self._view.links, self._view.entry(note.id)
        linked = {
            (relation_name(key), target.id)
            for key, link in properties.links_in(list(entries.values()))
            if (target := reader.target(link.place, source))
        }
        front = self._front(
            replace(unsaid, relations=tuple(each for each in note.relations if each[:2] not in linked))
        )
        if note.title == stem_of(self.paths[note.id]) or properties.TITLE in said:
            del front["title"]
        return {
            (OWN_ID if key == "id" and key in entries else key): value
            for key, value in front.items()
            if key == "id" or key not in entries
        }

    def _front(self, note: Note) -> Front:
        front: Front = {
            "type": note.kind or ("folder" if note.type == "book" else "note"),
            "id": note.id,
            "title": note.title,
        }
        for name in dict.fromkeys(label.name for label in note.labels if label.name not in UNSHOWN):
            values = note.values(name)
            key = KEYS.get(name) or (
                OTHER_LABEL + name if name in _SPOKEN_FOR or name.startswith(OTHER_LABEL) else name
            )
            front[key] = values if values[1:] or name in ("topic", "alias") else values[0] or True
        for name in dict.fromkeys(each.name for each in note.relations if relations.is_meaningful(each.name)):
            targets = [
                self.paths[each.target]
                for each in note.relations
                if each.name == name and each.target in self.paths
            ]
            if targets and name not in front:
                front[name] = [f"[[{each.removesuffix('.md')}]]" for each in targets]
        return front


def fenced(note: Note) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", note.content))])
    return (
        f"{fence}{'mermaid' if note.type == 'mermaid' else ''}\n{note.content}\n{fence}"
        if note.content
        else ""
    )
