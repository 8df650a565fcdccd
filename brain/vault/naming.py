"""Where each note's file goes. Names are safe on Windows and macOS, and every device chooses the same ones."""

import posixpath
import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping, Sequence
from fnmatch import fnmatchcase

from brain.formats.file_names import DEVICE, INSTRUCTIONS, folded, portable
from brain.importers.linking import is_markdown
from brain.store import Entry, Note
from brain.store.keys import id_from
from brain.store.notes import is_day_title

ARCHIVE = "Archive"
FILES = ".files"  # ends the name of the folder beside a note that holds its attachments
SIDECARS = ".brainllm/notes/"
MARKER = ".brainllm/brain.json"
# Only exports have these.
CONVERSATION_SIDECARS = ".brainllm/conversations/"
CONVERSATION_SUMMARY = ".brainllm/conversations.json"
CONVERSATION_TEXTS = "Conversations/[0-9][0-9][0-9][0-9]/* (????????????).txt"

_LONGEST, _MOST_BYTES, _DEEPEST = 60, 120, 10
_UNSAFE = re.compile(r'[<>:"/\\|?*#^\[\]%~]')  # to a file system, or in an Obsidian link
_RESERVED = (
    "index",
    "log",
    "readme",
    "node_modules",
    *INSTRUCTIONS,
)  # the first two by the Open Knowledge Format


def safe_name(title: str) -> str:
    visible = "".join(" " if unicodedata.category(c) in ("Cc", "Cf", "Cn", "Cs", "Co") else c for c in title)
    name = " ".join(_UNSAFE.sub(" ", unicodedata.normalize("NFC", visible)).split())
    name = name[:_LONGEST].encode()[:_MOST_BYTES].decode(errors="ignore").strip(". ") or "Untitled"
    return f"_{name}" if DEVICE.fullmatch(name) else name


def _stem(entry: Entry) -> str:
    name = safe_name(entry.title[1:-1] if is_day_title(entry.title) else entry.title)
    # Or its folder could take the name of another note's file.
    return re.sub(r"\.(md|markdown|files)$", r" \1", name, flags=re.IGNORECASE)


def paths_of(
    entries: Sequence[Entry], root: str | None, own: Mapping[str, list[str]], taken: Collection[str] = ()
) -> dict[str, str]:
    """A note is NAME.md, and what it holds is in the folder NAME. The older of two keeps the plain name.

    A note that came from a person's file has its `own` path, which their links go by.
    """
    known = {entry.id for entry in entries}
    children: dict[str | None, list[Entry]] = {}
    for entry in sorted(entries, key=lambda each: (each.id not in own, each.created_at, each.id)):
        children.setdefault(
            entry.parent if entry.parent in known and entry.parent != root else None, []
        ).append(entry)
    used = {folded(path) for path in (*taken, f"{ARCHIVE}.md")}
    paths: dict[str, str] = {}

    def place(waiting: list[tuple[Entry, str]]) -> None:
        for entry, folder in waiting:
            if entry.id in paths:
                continue
            if entry.archived and not folder.startswith(f"{ARCHIVE}/"):
                folder = f"{ARCHIVE}/{folder}"
            stem, suffix = _stem(entry), ".md"
            if is_own := entry.id in own and bool(folder):
                stem, suffix = posixpath.splitext(
                    portable(own[entry.id][0] + ".md" * (not is_markdown(own[entry.id][0])))
                )
            name = stem
            for number in range(len(used) + 1):
                if (is_own or name.casefold() not in _RESERVED) and folded(
                    folder + name + suffix
                ) not in used:
                    break
                name = f"{stem} ({entry.id}{f' {number}' if number else ''})"
            used.add(folded(path := folder + name + suffix))
            paths[entry.id] = path
            inside = f"{folder}{name}/" if folder.count("/") < _DEEPEST else folder
            waiting += [(child, inside) for child in children.get(entry.id, ())]

    place([(entry, "") for entry in children.get(None, ())])
    place([(entry, "") for group in children.values() for entry in group if entry.id not in paths])  # a cycle
    return paths


def attachment_paths(note: Note, note_path: str, taken: Iterable[str] = ()) -> dict[str, str]:
    """By attachment id. `taken` are a person's files in the same folder."""
    folder, paths = f"{note_path.removesuffix('.md')}{FILES}/", {}
    used = {folded(path.removeprefix(folder).partition("/")[0]) for path in taken if owner_of(path)}
    # One that came from a file of this folder keeps that file's name.
    for each in sorted(note.attachments, key=lambda each: each.id != id_from(note.id, folder + each.title)):
        stem, dot, suffix = each.title.rpartition(".")
        has_suffix = dot and suffix.isalnum() and suffix.isascii() and len(suffix) <= 8
        stem, suffix = (safe_name(stem), f".{suffix}") if has_suffix else (safe_name(each.title), "")
        suffix += ".txt" if f"{stem}{suffix}".lower().endswith((".md", ".markdown")) else ""  # it is no note
        while folded(name := stem + suffix) in used:
            stem += f" ({each.id})"
        used.add(folded(name))
        paths[each.id] = folder + name
    return paths


def is_in_archive(path: str) -> bool:
    return path.startswith(f"{ARCHIVE}/")


def owner_of(path: str) -> str | None:
    """The file of the note in whose attachment folder this lies."""
    stem, is_attachment, _ = path.partition(f"{FILES}/")
    return f"{stem}.md" if is_attachment else None


def conversation_path(conversation_id: str, title: str, day: str) -> str:
    return f"Conversations/{day[:4]}/{day} {safe_name(title)} ({conversation_id}).txt"


def is_conversation(path: str) -> bool:
    return fnmatchcase(path, CONVERSATION_TEXTS) and not owner_of(path)


def sidecar_path(note_id: str, folder: str = SIDECARS) -> str:
    # A file system may not tell case apart, and ids do.
    return f"{folder}{note_id}.{int(''.join(str(int(c.isupper())) for c in note_id), 2):x}.json"


def sidecar_id(path: str, folder: str = SIDECARS) -> str | None:
    return (
        path.removeprefix(folder).partition(".")[0]
        if path.startswith(folder) and path.endswith(".json")
        else None
    )
