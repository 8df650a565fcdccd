"""A file's frontmatter, kept as it was typed beside the labels that were made from it.

The labels are what is true. A property is given back as typed for as long as they have not changed.
"""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from brain.document import links
from brain.document.wikilinks import WIKILINK, Wikilink
from brain.formats import frontmatter
from brain.formats.text import as_list, as_text
from brain.importers.records import foreign_label
from brain.kinds import IMPORTED_PATH, IMPORTED_PROPERTY
from brain.policy.core.domains import subject_slug
from brain.store import Label, Note
from brain.store.keys import id_from

TITLE = "title"  # in place of a label's name
FLAGS = ("private", "archived")
DAYS = ("created", "updated", "expires")

_LABELS = dict.fromkeys(("tags", "tag", "categories"), "topic") | dict.fromkeys(("aliases", "alias"), "alias")
_NOT_TEXT = re.compile(r"-?(0|[1-9]\d*)(\.\d+)?|true|false|\d{4}-\d\d-\d\d(T[\d:]+)?")


class Property(NamedTuple):
    position: int
    label: str
    digest: str  # of that label's values when this was typed
    typed: str


def pair(entry: str) -> tuple[str, Any]:
    return next(iter((frontmatter.parsed(entry) or {}).items()), ("", ""))


def label_for(key: str) -> str:
    name = key.lower()
    return _LABELS.get(name) or (name if name in (TITLE, *FLAGS) or key in DAYS else foreign_label(key))


def values_in(key: str, value: Any) -> list[str]:
    """As the import reads them."""
    if key.lower() in _LABELS:
        return as_list(value, ", " if key.lower() in ("tags", "tag") else ",")
    return list(filter(None, map(as_text, value if isinstance(value, list) else [value])))


def topic_of(tag: str) -> str:
    return subject_slug(tag.lstrip("#"))


def labels_of(kept: Property) -> list[Label]:
    values = values_in(*pair(kept.typed)) if kept.label not in (TITLE, *FLAGS, *DAYS) else []
    return [Label(kept.label, topic_of(each) if kept.label == "topic" else each) for each in values]


def links_in(entries: Sequence[str]) -> Iterator[tuple[str, Wikilink]]:
    """Each link, with its property's key."""
    for key, value in (pair(each) for each in entries if "[[" in each):
        for text in map(as_text, value if isinstance(value, list) else [value]):
            yield from ((key, link) for link in map(Wikilink.parse, WIKILINK.findall(text)) if link.target)


def keeping(note: Note, entries: Sequence[str]) -> Note:
    """Call it once the note has the labels that these entries make."""
    digests, kept = {each.typed: each.digest for each in kept_by(note)}, []
    for position, entry in enumerate(entries):
        key, value = pair(entry)
        name, said = label_for(key), (" ".join(each.split()) for each in values_in(key, value))
        # What YAML escapes or folds is spelled out too, so that forgetting finds a name in it.
        parts = [position, name, digests.get(entry) or _digest(note, name), entry]
        parts += [each for each in said if each not in entry]
        kept.append(Label(IMPORTED_PROPERTY, json.dumps(parts, ensure_ascii=False)))
    return replace(note, labels=(*note.with_labels(**{IMPORTED_PROPERTY: None}).labels, *kept))


def kept_by(note: Note) -> list[Property]:
    found = []
    for value in note.values(IMPORTED_PROPERTY):
        with suppress(ValueError):  # one that was spoilt in Trilium leaves its labels to be written plainly
            match json.loads(value):
                case [int(position), str(label), str(digest), str(typed), *_] if _is_entry(typed):
                    found.append(Property(position, label, digest, typed))
    return sorted(found)


def current(note: Note) -> dict[str, str]:
    """By key, the entries that say what the note's labels now do. Its topics are always among them."""
    entries, listed = {}, set[str]()
    for each in kept_by(note):
        key, value = pair(each.typed)
        entries[key] = each.typed
        if each.label == "topic":
            tags = values_in(key, value)
            listed.update(map(topic_of, tags))
            if (left := [tag for tag in tags if topic_of(tag) in note.values("topic")]) != tags:
                entries[key] = _entry(key, left)
        elif each.digest != _digest(note, each.label):
            entries[key] = _changed(key, value, each, _values(note, each.label))
    listed |= implied_topics(note)
    if added := [each for each in note.values("topic") if each not in listed]:
        entries["tags"] = _entry("tags", [*values_in("tags", pair(entries.get("tags", ""))[1]), *added])
    return {key: entry for key, entry in entries.items() if entry}


def implied_topics(note: Note) -> set[str]:
    """Those that its folders and hashtags give it."""
    folders = (note.label(IMPORTED_PATH) or "").split("/")[:-1]
    return set(map(topic_of, (*folders, *links.hashtags(note.content))))


def _is_entry(typed: str) -> bool:
    return frontmatter.entries(f"---\n{typed}---\n") == [typed]


def _values(note: Note, name: str) -> list[str]:
    return [note.title] if name == TITLE else note.values(name)


def _digest(note: Note, name: str) -> str:
    return id_from(*sorted(_values(note, name)))[:6]


def _changed(key: str, old: Any, was: Property, values: list[str]) -> str:
    """New values, of the old one's type if they can be."""
    if was.label in FLAGS:
        return frontmatter.entry(key, bool(values))
    if not values:
        return ""
    if isinstance(old, dict):
        with suppress(ValueError):
            return frontmatter.entry(key, json.loads(values[0]))
    is_text = was.label in (TITLE, "alias") or any(
        not _NOT_TEXT.fullmatch(each) or re.search(f"[\"']{re.escape(each)}", was.typed)
        for each in values_in(key, old)
    )
    new = [each if is_text or not _NOT_TEXT.fullmatch(each) else frontmatter.Plain(each) for each in values]
    return _entry(key, new if new[1:] or isinstance(old, list) else new[0])


def _entry(key: str, value: str | list[str]) -> str:
    return frontmatter.written({key: value}).removeprefix("---\n").removesuffix("---\n")
