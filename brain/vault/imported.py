"""Notes that came from a person's own Markdown files, which go back where and as they were.

Links lead where they did if Obsidian opens the domain's folder. From the top of an export, another file of the same
name may take them. Headings keep their own levels until one is added or removed above them.
"""

import posixpath
from collections.abc import Collection, Mapping
from functools import cached_property
from pathlib import PurePosixPath

from brain.document import as_typed, attachment_link, links
from brain.formats.file_names import folded, portable
from brain.importers import properties
from brain.importers.linking import is_markdown
from brain.kinds import IMPORTED_FILE, IMPORTED_HEADING, IMPORTED_LEVELS, IMPORTED_PATH
from brain.policy.core import markup
from brain.store import Attachment, Note, View


def is_typed(note: Note) -> bool:
    return note.is_html and note.has(IMPORTED_PATH)


def kept_files(note: Note) -> dict[str, Attachment]:
    """By its path below the domain's folder, each attachment that has a place of its own."""
    titled, found = {each.title: each for each in note.attachments}, {}
    paths = [each.partition(" ")[2] for each in note.values(IMPORTED_FILE)] if note.has(IMPORTED_PATH) else []
    for path in sorted(paths, key=lambda each: each not in titled or "/" not in each):
        if (each := titled.pop(path, None) or titled.pop(posixpath.basename(path), None)) and not is_markdown(
            path
        ):
            found[portable(path)] = each
    return found


def top_of(note: Note, path: str) -> str:
    """The folder that the note's own path starts from, when its file lies at `path`."""
    return "".join(
        f"{each}/" for each in path.split("/")[: -1 - (note.label(IMPORTED_PATH) or "").count("/")]
    )


def body_of(note: Note, entries: Collection[str], in_place: Collection[str]) -> str:
    """Its HTML for a file. Attachments that lie `in_place` are linked as the person linked them."""
    html = markup.split_header(note.content)[1]
    named = {folded(posixpath.basename(link.target)) for _, link in properties.links_in(list(entries))}
    for each in note.attachments:  # which the body links only because Trilium needs it to
        if each.id in in_place and folded(posixpath.basename(each.title)) in named:
            html = html.replace(attachment_link(note.id, each.id, each.title), "")
    return links.with_typed_links(html, in_place)


def markdown_of(note: Note, html: str) -> str:
    body = as_typed.with_levels(as_typed.written(html), note.label(IMPORTED_LEVELS) or "")
    return "\n\n".join(filter(None, (_heading(note), body)))


def without_form(note: Note, markdown: str) -> tuple[Note, str]:
    """The way back from `markdown_of`: the note with this text's form, and the text as a body holds it."""
    first, _, rest = markdown.lstrip("\n").partition("\n")
    if first and first == _heading(note):
        markdown = rest
    else:
        note = note.with_labels(**{IMPORTED_HEADING: None})
    return note.with_labels(
        **{IMPORTED_LEVELS: as_typed.heading_levels(markdown) or None}
    ), as_typed.as_stored(markdown)


def _heading(note: Note) -> str:
    return f"# {text}" if (text := note.label(IMPORTED_HEADING)) else ""


class SharedFiles:
    """Attachments at paths of their own, where any number of notes may have the same one."""

    def __init__(self, view: View, paths: Mapping[str, str]) -> None:
        self._view, self._paths = view, paths
        self._written: dict[str, tuple[str, str]] = {}  # each file's spelling and digest
        self._digests: dict[str, dict[str, str]] = {}  # by path and note

    def of(self, note: Note) -> dict[str, Attachment]:
        """By path, wherever the note's files would lie if nothing were in the way."""
        parent = self._paths.get(note.parents[0]) if note.parents else None
        top = f"{parent.removesuffix('.md')}/" if parent else ""
        return {top + path: each for path, each in kept_files(note).items()} if top else {}

    def claim(self, note: Note, taken: Collection[str]) -> dict[str, str]:
        """Paths by attachment id. One gets none if other notes, or a person, have other bytes there."""
        claimed, first_digests = {}, {each.partition(" ")[0] for each in note.values(IMPORTED_FILE)}
        for path, each in self.of(note).items():
            spelling, digest = self._written.get(folded(path), (path, each.digest))
            is_disputed = digest != each.digest or each.digest[:8] not in first_digests
            is_free = path not in taken and folded(path) not in self._folders
            if is_free and not (is_disputed and self.others(spelling, note.id) - {each.digest}):
                self._written[folded(path)] = spelling, each.digest
                claimed[each.id] = spelling
        return claimed

    def others(self, path: str, note_id: str) -> set[str]:
        """The digests of what the other notes that are written out have there."""
        if path not in self._digests:
            ids = filter(self._paths.__contains__, self._bearers.get(posixpath.basename(path), ()))
            files = {each: self.of(self._view.require(each)).get(path) for each in ids}
            self._digests[path] = {key: each.digest for key, each in files.items() if each}
        return {digest for key, digest in self._digests[path].items() if key != note_id}

    @cached_property
    def _folders(self) -> set[str]:
        folders = {posixpath.dirname(each) for each in self._paths.values()}
        return {folded(str(above)) for each in folders for above in PurePosixPath(each, "_").parents}

    @cached_property
    def _bearers(self) -> dict[str, list[str]]:
        return bearers(self._view)


def bearers(view: View) -> dict[str, list[str]]:
    """By a file's name, the notes that may have it."""
    found: dict[str, list[str]] = {}
    for note_id, paths in view.label_values(IMPORTED_FILE).items():
        for path in paths:
            found.setdefault(posixpath.basename(portable(path.partition(" ")[2])), []).append(note_id)
    return found
