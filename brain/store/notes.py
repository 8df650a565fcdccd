"""A note as a value. To change one, make a changed copy and hand it to `Transaction.save`."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

from brain.clock import is_day
from brain.kinds import SHARED_RECORDS


class Label(NamedTuple):
    name: str
    value: str = ""
    inheritable: bool = False


class Relation(NamedTuple):
    name: str
    target: str
    inheritable: bool = False


class Attachment(NamedTuple):
    id: str
    title: str
    role: str
    mime: str
    size: int
    digest: str  # the key of its bytes: see `View.blob`


class Edge(NamedTuple):
    source: str
    name: str
    target: str


@dataclass(frozen=True)
class Note:
    id: str
    title: str
    content: str
    parents: tuple[str, ...] = ()
    type: str = "text"
    mime: str = "text/html"
    labels: tuple[Label, ...] = ()
    relations: tuple[Relation, ...] = ()
    attachments: tuple[Attachment, ...] = ()
    protected: bool = False  # encrypted in Trilium, so its title and content cannot be read
    version: int = 0
    created_at: int = 0
    modified_at: int = 0  # of the last change to its title or content

    @property
    def kind(self) -> str | None:
        kind = self.label("noteType")
        return "user" if kind == "knowledge" else kind or None

    @property
    def archived(self) -> bool:
        return self.has("archived")

    @property
    def updated(self) -> str:
        """The day of its last update, by its labels. Empty if they do not say."""
        return next((day for day in map(self.label, ("updated", "created")) if day and is_day(day)), "")

    @property
    def is_record(self) -> bool:
        return _is_record(self.kind, self.title)

    @property
    def is_html(self) -> bool:
        return self.type in ("text", "book")

    def label(self, name: str) -> str | None:
        return next((label.value for label in self.labels if label.name == name), None)

    def values(self, name: str) -> list[str]:
        return [label.value for label in self.labels if label.name == name]

    def has(self, name: str) -> bool:
        return self.label(name) is not None

    def with_content(self, content: str) -> Self:
        return replace(self, content=content)

    def with_labels(self, **values: str | None) -> Self:
        """Sets each label to one value, in its old position. None removes it."""
        waiting = dict(values)
        labels = []
        for label in self.labels:
            if label.name not in values:
                labels.append(label)
            elif (value := waiting.pop(label.name, None)) is not None:
                labels.append(label._replace(value=value))
        labels += [Label(name, value) for name, value in waiting.items() if value is not None]
        return replace(self, labels=tuple(labels))

    def with_values(self, name: str, values: list[str]) -> Self:
        """Adds values to a repeatable label."""
        present = self.values(name)
        added = [Label(name, value) for value in dict.fromkeys(values) if value not in present]
        return replace(self, labels=(*self.labels, *added))

    def files(self) -> dict[str, Attachment]:
        """By name. Trilium lets attachments share a title: all but the first are then named `id/title`."""
        found: dict[str, Attachment] = {}
        for each in self.attachments:
            found[f"{each.id}/{each.title}" if each.title in found else each.title] = each
        return found

    def relates(self, name: str, target: str) -> bool:
        return any(relation[:2] == (name, target) for relation in self.relations)

    def with_relation(self, name: str, target: str) -> Self:
        if self.relates(name, target):
            return self
        return replace(self, relations=(*self.relations, Relation(name, target)))

    def without_relation(self, name: str, target: str) -> Self:
        return replace(self, relations=tuple(r for r in self.relations if r[:2] != (name, target)))


class Entry(NamedTuple):
    """What a listing knows of a note, without the cost of loading it."""

    id: str
    title: str
    kind: str | None
    type: str
    parent: str | None
    status: str | None
    created: str  # the `created` label if it is a date, else the day that the note was made
    updated: str  # likewise, from `updated`, then `created`
    domain: str | None  # this and the next three pass from a note to all that it holds
    private: bool
    expires: str | None
    archived: bool
    size: int  # characters stored
    version: int
    created_at: int
    modified_at: int

    @property
    def is_record(self) -> bool:
        return _is_record(self.kind, self.title)


def day_title(day: str) -> str:
    return f"[{day}]"


def is_day_title(title: str) -> bool:
    return title == day_title(title[1:-1]) and is_day(title[1:-1])


def _is_record(kind: str | None, title: str) -> bool:
    """Records are append-only: sessions, diary days and the dated entries of a thread."""
    return kind in SHARED_RECORDS or (kind == "threadEntry" and is_day_title(title))
