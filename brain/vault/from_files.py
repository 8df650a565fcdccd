"""Files as a note: its sidecar's exact form, with whatever a person has since changed in the Markdown."""

import posixpath
import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial, reduce

from brain.document import (
    apply_markdown,
    as_typed,
    attachment_link,
    keep_attachment_links,
    linked_attachments,
    links,
    without_attachment_link,
)
from brain.document.wikilinks import Wikilink
from brain.formats import frontmatter
from brain.formats.sources import Problem
from brain.formats.text import Unreadable, as_text
from brain.importers import properties
from brain.importers.linking import TOO_LARGE, Linker, Linking, stem_of
from brain.kinds import IMPORTED_FILE, IMPORTED_PATH
from brain.policy.core import domains, layout, markup
from brain.policy.core.bodies import Intake
from brain.policy.core.icons import usual_icon
from brain.policy.core.titles import clean_title
from brain.policy.upkeep.lite import kind_for
from brain.policy.write import lifecycle
from brain.policy.write.attachments import MAX_BYTES
from brain.store import Attachment, Label, Note, Transaction, Where
from brain.store.keys import blob_digest
from brain.vault import imported, naming, originals, to_files
from brain.vault.from_frontmatter import FieldReader
from brain.vault.imported import is_typed
from brain.vault.sidecar import Sidecar, digest_of
from brain.vault.tree import Tree

_FREE_KINDS = ("user", "information", "thought")
_FENCED = re.compile(r"\s*(`{3,})[^\n]*\n(.*)\n\1\s*", re.DOTALL)
# Markup that would go with all that it says. Of other tags, the text stays.
_EMBEDS = ("<audio>", "<embed>", "<iframe>", "<object>", "<script>", "<style>", "<svg>", "<video>")
_ELSEWHERE = "Move what you wrote to another note."
_PROTECTED = f"This note is encrypted in Trilium, and can only be changed there. {_ELSEWHERE}"


class Reader:
    def __init__(
        self, tx: Transaction, tree: Tree, problems: list[Problem], renumbered: dict[str, str], *, live: bool
    ) -> None:
        self._live = live  # a file that is taken in is then written afresh
        self._tx = tx
        self._tree = tree
        self._problems = problems
        self._renumbered = renumbered  # the files' fixed notes, to ours
        self._fields = FieldReader(tx, tree, self._ours)
        self._linker: Linker | None = None
        self.renamed_folders: dict[str, str] = {}  # their notes, by the new path

    def exact(self, note: Note) -> Note:
        """As it was written, but under this brain's fixed notes."""
        return replace(
            note,
            parents=tuple(self._ours(each) for each in note.parents),
            relations=tuple(each._replace(target=self._ours(each.target)) for each in note.relations),
        )

    def note(self, sidecar: Sidecar, note: Note, path: str) -> Note:
        text = self._tree.files.text(path)
        files = filter(None, (self._attachment(each, sidecar) for each in note.attachments))
        note = replace(self.exact(note), attachments=tuple(files))
        is_titled = any(each.label == properties.TITLE for each in properties.kept_by(note))
        if stem_of(path) != stem_of(sidecar.path) and not is_titled:
            note = replace(note, title=clean_title(as_text(stem_of(path))))
        if note.has(IMPORTED_PATH) and path != sidecar.path:
            domain, own = self._in_domain(path)
            note = note.with_labels(**{IMPORTED_PATH: own})
            note = (
                replace(note, parents=tuple(dict.fromkeys((domain, *note.parents[1:])))) if domain else note
            )
        if (
            not note.has(IMPORTED_PATH)
            and posixpath.dirname(path) != posixpath.dirname(sidecar.path)
            and not layout.place_of(self._tx, note.id)
        ):
            folder = self._folder(posixpath.dirname(path))
            note = (
                note
                if folder == note.id
                else replace(note, parents=tuple(dict.fromkeys((folder, *note.parents[1:]))))
            )
        if sidecar.path and naming.is_in_archive(path) != naming.is_in_archive(sidecar.path):
            note = self._moved_across_archive(note, inward=naming.is_in_archive(path))
        # An empty file is an editor at work, or a write that a power cut lost.
        is_edited = text.strip() and digest_of(text) != sidecar.digest
        return self._edited(note, sidecar, path, text) if is_edited else note

    def new_note(self, note_id: str, path: str) -> Note | None:
        """None until it has some text."""
        if not (text := self._tree.files.text(path)).strip():
            return None
        domain, own = self._in_domain(path)
        is_among_own = domain and self._tx.count(Where(archived=None, parent=domain, has_label=IMPORTED_PATH))
        parent = domain if domain and is_among_own else self._folder(posixpath.dirname(path))
        holder = self._tx.entry(parent)
        usual = "information" if holder and holder.domain else "user"
        kind = found if (found := kind_for(self._tx, parent)) in _FREE_KINDS else usual
        given = [("noteType", kind), ("created", self._tx.today), ("iconClass", usual_icon(kind))]
        given += [("domain", holder.domain)] if holder and holder.domain else []
        given += [(IMPORTED_PATH, own)] if own and is_among_own else []
        title = clean_title(as_text(stem_of(path)))
        note = Note(
            note_id,
            title,
            markup.header(kind, self._tx.today),
            (parent,),
            labels=tuple(Label(*each) for each in given),
        )
        return self._edited(note, Sidecar(), path, text)

    def _in_domain(self, path: str) -> tuple[str, str] | tuple[None, None]:
        """The domain in whose folder a file lies, and its path from there."""
        parts = path.removeprefix(f"{naming.ARCHIVE}/").split("/")
        for depth in range(1, len(parts)):
            folder = "/".join(parts[:depth])
            ids = (self._tree.ids.get(f"{each}{folder}.md", "") for each in ("", f"{naming.ARCHIVE}/"))
            entry = self._tx.entry(self.renamed_folders.get(folder) or next(filter(None, ids), ""))
            if entry and entry.kind == "domain":
                return entry.id, as_text("/".join(parts[depth:]))
        return None, None

    def _ours(self, note_id: str) -> str:
        return self._renumbered.get(note_id, note_id)

    def _moved_across_archive(self, note: Note, *, inward: bool) -> Note:
        if note.archived == inward or layout.place_of(self._tx, note.id):
            return note
        if inward:
            return lifecycle.archived(note, self._tx.today)
        reopened = {"status": "active"} if note.label("status") in ("resolved", "superseded") else {}
        return note.with_labels(archived=None, closed=None, **reopened)

    def _attachment(self, attachment: Attachment, sidecar: Sidecar) -> Attachment | None:
        path = sidecar.files.get(attachment.id, "")
        if path in self._tree.paths:
            data = self._tree.files.read(path)
            if len(data) <= MAX_BYTES or blob_digest(data) == attachment.digest:
                return attachment._replace(size=len(data), digest=self._tx.put_blob(data))
            self._problems.append(Problem(path, None, TOO_LARGE))
        if self._tx.has_blob(attachment.digest):
            return attachment
        self._problems.append(Problem(path or sidecar.path, None, "This attachment's file is missing."))
        return None

    def _folder(self, folder: str) -> str:
        """The note that a folder stands for. One that a person made gets a note."""
        if folder in self.renamed_folders:
            return self.renamed_folders[folder]
        for path in (f"{folder}.md", f"{folder.removeprefix(f'{naming.ARCHIVE}/')}.md"):
            if (note_id := self._tree.ids.get(path)) and (
                self._tree.has_sidecar(note_id) or self._tx.entry(note_id)
            ):
                return self._ours(note_id)
        if folder in ("", naming.ARCHIVE):
            return layout.place(self._tx, "root")
        above, name = posixpath.split(folder)
        parent, title = self._folder(above), clean_title(as_text(name))
        if layout.place_of(self._tx, parent) == "domains":
            return domains.ensure_domain(self._tx, title, self._tx.today)[0].id
        made = self._tx.first(Where(archived=None, parent=parent, title=title))
        return (made or self._tx.create(parent, title, "", type="book")).id

    def _linking(self, note: Note, sidecar: Sidecar, path: str) -> Linking:
        if self._linker is None:
            self._linker = Linker(self._tree.files, self._problems)
            for note_id, place in self._tree.places.items():
                self._linker.notes.add(self._ours(note_id), place)
        kept, top = links.places(note.content), imported.top_of(note, path) if is_typed(note) else None
        held = {sidecar.files[each.id]: each for each in note.attachments if each.id in sidecar.files}
        if top is not None:
            held |= {top + place: each for place, each in imported.kept_files(note).items()}

        def stays(link: Wikilink) -> bool:
            return top is not None or link.place in kept

        held = originals.copies(note) | (held if top else {})
        return Linking(self._linker, self._tx, note.id, path, stays, top, held)

    def _edited(self, note: Note, sidecar: Sidecar, path: str, text: str) -> Note:
        fields, body = frontmatter.split(Intake(allow_secrets=True).text(text))
        linking = self._linking(note, sidecar, path)
        if is_typed(note):
            return self._retyped(note, sidecar, text, linking)
        was, note = note, self._fields.with_fields(note, sidecar.front, fields, linking) if fields else note
        if note.protected or note.type in ("file", "image"):
            if note.protected and (body.strip() or (sidecar.front and note != was)):
                raise Unreadable(_PROTECTED)
            if body.strip() not in ("", to_files.fenced(note)):
                raise Unreadable(f"This note is a file, and holds no text. {_ELSEWHERE}")
            return was if note.protected else note
        if not note.is_html:
            same = body.strip() == to_files.fenced(note)
            return (
                note
                if same
                else note.with_content(found[2] if (found := _FENCED.fullmatch(body)) else body.strip("\n"))
            )
        stored = markup.split_header(note.content)[1]
        note = self._with_body(note, sidecar, linking, stored, lambda html: self._applied(body, html, path))
        return self._with_origins(note, linking)

    def _retyped(self, note: Note, sidecar: Sidecar, text: str, linking: Linking) -> Note:
        """A note that keeps the form of its file, which it now takes from this text."""
        was = properties.current(sidecar.note or note)
        in_place = [key for key, path in sidecar.files.items() if not naming.owner_of(path)]
        stored = imported.body_of(note, was.values(), in_place)
        note = self._fields.with_entries(note, sidecar.front, was, text, linking)
        note, body = imported.without_form(note, frontmatter.split(text).body)
        convert = partial(self._applied, path=linking.path)
        note = self._with_body(note, sidecar, linking, stored, partial(as_typed.read, body, convert))
        return self._with_origins(note.with_values(IMPORTED_FILE, [*linking.own_files().values()]), linking)

    def _with_origins(self, note: Note, linking: Linking) -> Note:
        return originals.recorded(self._tx, self._tree, note, linking.attachments) if self._live else note

    def _applied(self, body: str, written: str, path: str) -> str:
        converted = apply_markdown(written, body)
        if lost := [tag for tag in _EMBEDS if any(tag in each for each in converted.sanitized)]:
            if self._live:
                raise Unreadable(f"A note cannot hold {lost[0]}. Make it a link, or put it in a code block.")
            self._problems.append(Problem(path, None, f"Left out: {', '.join(lost)}.", is_loss=False))
        return converted.html

    def _with_body(
        self, note: Note, sidecar: Sidecar, linking: Linking, stored: str, edit: Callable[[str], str]
    ) -> Note:
        """`edit` gets the HTML that the file was written from."""
        written = links.retargeted(stored, lambda _, address: sidecar.links.get(address))
        if (edited := edit(written)) == written and not linking.attachments:
            return note
        as_stored = {new: old for old, new in sidecar.links.items()}
        edited = linking.linked(links.retargeted(edited, lambda _, address: as_stored.get(address)))
        added = [
            each for each in linking.attachments.values() if each.id not in {a.id for a in note.attachments}
        ]
        shown = linked_attachments(edited)
        unshown = (attachment_link(note.id, each.id, each.title) for each in added if each.id not in shown)
        content = markup.joined(markup.split_header(note.content)[0], edited.lstrip("\n"), *unshown)
        borrowed = linked_attachments(note.content) - {each.id for each in note.attachments}
        return replace(
            note,
            content=keep_attachment_links(reduce(without_attachment_link, borrowed, note.content), content),
            attachments=tuple(
                {each.id: each for each in (*note.attachments, *linking.attachments.values())}.values()
            ),
        )
