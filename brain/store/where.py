"""A choice of notes, and its SQL. Conditions speak of the `notes` table as `n`."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

from brain.db.sql import AMONG, NOT_AMONG, POSITION, UNINDEXED, either, listed
from brain.kinds import FORGOTTEN, WHOLLY
from brain.store.keys import title_key

Order = Literal[
    "title", "title desc", "created", "created desc", "updated", "updated desc", "modified desc", "age"
]
Condition = tuple[str, list[object]]

ORDERS: dict[Order, str] = {
    "title": "n.title_key, n.key",
    "title desc": "n.title_key DESC, n.key DESC",
    "created": "n.created, n.key",
    "created desc": "n.created DESC, n.key DESC",
    "updated": "n.updated, n.modified_at, n.key",
    "updated desc": "n.updated DESC, n.modified_at DESC, n.key DESC",
    "modified desc": "n.modified_at DESC, n.key DESC",
    "age": "n.key",
}

_ARCHIVED_ITSELF = (
    "CAST(n.archived = 1 AND EXISTS"
    f" (SELECT 1 FROM labels l WHERE l.key = n.key AND {UNINDEXED}l.name = 'archived') AS INTEGER)"
)
WRITTEN_WITHIN = (
    "(n.created BETWEEN ? AND ? OR n.updated BETWEEN ? AND ?"
    " OR EXISTS (SELECT 1 FROM past_days d WHERE d.key = n.key AND d.day BETWEEN ? AND ?))"
)
# The label is the note's own, or that of the thread or folder that it was archived with.
_NOT_ARCHIVED_WITH = (
    "NOT (n.archived = 1 AND EXISTS (SELECT 1 FROM labels l WHERE {label} AND l.key IN"
    " (n.key, (SELECT key FROM notes WHERE id = n.parent), (SELECT g.key FROM notes p JOIN notes g ON g.id = p.parent"
    " WHERE p.id = n.parent))))"
)
_ALIASED = "n.key IN (SELECT key FROM note_names WHERE name = ? AND role > 0 AND role = 1)"
_IN_USE = _NOT_ARCHIVED_WITH.format(label=f"{UNINDEXED}l.name = 'closed' AND l.value <= ?")
_UNFORGOTTEN = _NOT_ARCHIVED_WITH.format(label=f"{UNINDEXED}l.name = '{FORGOTTEN}' AND l.value = '{WHOLLY}'")
# PostgreSQL's index holds only the start of a value.
_IS_VALUE = either(
    "value = ?", "(left(value, 100), value) = (SELECT left(given, 100), given FROM CAST(? AS text) given)"
)
_LABELLED = f"n.key IN (SELECT key FROM labels WHERE name = {{name}} AND {_IS_VALUE})"


@dataclass(frozen=True, kw_only=True)
class Where:
    """Every field that is set must hold. Archived notes are left out unless `archived` says otherwise.

    What an archived note holds counts as archived too, except in the list of that `parent`.
    """

    archived: bool | None = False  # None: either
    ids: Collection[str] | None = None
    id_prefix: str | None = None
    kinds: Collection[str] | None = None
    without_kinds: Collection[str] | None = None
    typed: bool | None = None
    records: bool | None = None
    parent: str | None = None
    title: str | None = None  # by the rule of `title_key`
    alias: str | None = None  # likewise
    title_keys: Collection[str] | None = None
    title_contains: str | None = None
    body_contains: str | None = None  # in the stored form
    statuses: Collection[str] | None = None
    inherited_statuses: Collection[str] | None = None  # its own, or else its parent's
    domain: str | None = None
    private: bool | None = None
    subject: str | None = None  # a slug that is the note's domain or one of its topics
    has_label: str | None = None
    label: tuple[str, str] | None = None
    trait: str | None = None
    least_size: int | None = None
    least_version: int | None = None
    created: str | None = None
    created_before: str | None = None
    updated_from: str | None = None
    updated_until: str | None = None
    written_within: tuple[str, str] | None = None  # it was made or edited on or between these days
    in_use_on: str | None = None  # it was not yet archived at the end of this day
    expired_by: str | None = None
    unexpired_on: str | None = None
    without_icon: bool = False
    without_forgotten: bool = False  # what `forget(about=…)` archived

    def condition(self) -> Condition:
        tests: list[tuple[str, object]] = [
            (f"{_ARCHIVED_ITSELF if self.parent else 'n.archived'} = ?", self.archived),
            (f"n.id {AMONG}", listed(self.ids)),
            (f"{POSITION}(n.id, ?) = 1", self.id_prefix),
            (f"n.kind {AMONG}", listed(self.kinds)),
            (f"coalesce(n.kind, '') {NOT_AMONG}", listed(self.without_kinds)),
            ("n.is_record = ?", self.records),
            (self._parent_test(), self.parent),
            ("n.title_key = ?", None if self.title is None else title_key(self.title)),
            (f"n.title_key {AMONG}", listed(self.title_keys)),
            (_ALIASED, None if self.alias is None else title_key(self.alias)),
            (
                f"{POSITION}(n.title_key, ?) > 0",
                title_key(self.title_contains) if self.title_contains else None,
            ),
            (f"(SELECT {POSITION}(content, ?) FROM bodies b WHERE b.key = n.key) > 0", self.body_contains),
            (f"n.status {AMONG}", listed(self.statuses)),
            (
                f"coalesce(n.status, (SELECT status FROM notes p WHERE p.id = n.parent)) {AMONG}",
                listed(self.inherited_statuses),
            ),
            ("n.domain = ?", self.domain),
            ("n.private = ?", self.private),
            ("n.key IN (SELECT key FROM labels WHERE name = ?)", self.has_label),
            ("n.key IN (SELECT key FROM traits WHERE trait = ?)", self.trait),
            ("n.size >= ?", self.least_size),
            ("n.version >= ?", self.least_version),
            ("n.created = ?", self.created),
            ("n.created < ?", self.created_before),
            ("n.updated >= ?", self.updated_from),
            ("n.updated <= ?", self.updated_until),
            ("n.expires <= ?", self.expired_by),
            ("(n.expires IS NULL OR n.expires > ?)", self.unexpired_on),
            (_IN_USE, self.in_use_on),
        ]
        if any(each is not None for each in (self.title, self.alias, self.title_keys, self.ids, self.trait)):
            # These pick out a few notes: keep SQLite off the indexes that pick out thousands.
            tests = [
                (UNINDEXED + sql if sql.startswith(("n.kind", "n.domain")) else sql, value)
                for sql, value in tests
            ]
        clauses = [sql for sql, value in tests if value is not None]
        values = [value for _, value in tests if value is not None]
        if self.subject is not None:
            topic = _LABELLED.format(name="'topic'")
            clauses.append(f"(n.domain = ? OR {topic})")
            values += [self.subject, self.subject]
        if self.written_within is not None:
            clauses.append(WRITTEN_WITHIN)
            values += self.written_within * 3
        if self.label is not None:
            clauses.append(_LABELLED.format(name="?"))
            values += self.label
        if self.typed is not None:
            clauses.append(f"{UNINDEXED}n.kind IS NOT NULL" if self.typed else "n.kind IS NULL")
        if self.without_forgotten and self.archived is not False:
            clauses.append(_UNFORGOTTEN)
        if self.without_icon:
            clauses.append("n.has_icon = 0")
        return " AND ".join(clauses) or "TRUE", values

    def _parent_test(self) -> str:
        if (self.title, self.alias, self.created) != (None, None, None) or self.typed is False:
            return f"EXISTS (SELECT 1 FROM parents p WHERE p.key = n.key AND {UNINDEXED}p.parent = ?)"
        return "n.key IN (SELECT key FROM parents WHERE parent = ?)"


LIVE = Where()
EVERYTHING = Where(archived=None)
