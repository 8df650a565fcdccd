"""What a grant may see. Every read of notes passes through here, so a hidden note simply is not there."""

import json
import sqlite3
from dataclasses import replace
from functools import partial

from brain.caller import Caller, Grant
from brain.kinds import SHARED_RECORDS, SINGLETONS
from brain.store import derived
from brain.store.notes import Note
from brain.store.where import Condition

_SHARED_KINDS = ", ".join(f"'{kind}'" for kind in (*SHARED_RECORDS, "log"))
_SINGLETONS = ", ".join(f"'{kind}'" for kind in SINGLETONS)
_FRAME = f"SELECT note_id FROM places WHERE place NOT IN ({_SINGLETONS})"
_GRAPH = "SELECT note_id FROM places WHERE place = 'graph'"


def visible(grant: Grant, table: str = "n") -> Condition:
    """The notes that exist for this grant."""
    clauses: list[str] = [] if grant.private else [f"NOT {table}.private"]
    values: list[object] = []
    if grant.domains is not None:
        clauses.append(
            f"({table}.domain IN (SELECT value FROM json_each(?))"
            f" OR {table}.kind IN ({_SHARED_KINDS}) OR {table}.id IN ({_FRAME}))"
        )
        values.append(json.dumps(sorted(grant.domains)))
    return " AND ".join(clauses) or "1", values


def wholly_visible(grant: Grant) -> Condition:
    """The notes whose stored text this grant may read as it is, and so may search."""
    clause, values = visible(grant)
    if grant.limited:
        clause += f" AND coalesce(n.kind, '') NOT IN ({_SHARED_KINDS}) AND n.id NOT IN ({_GRAPH})"
    return clause, values


def visible_ids(connection: sqlite3.Connection, grant: Grant, ids: list[str]) -> set[str]:
    clause, values = visible(grant)
    found = connection.execute(
        f"SELECT id FROM notes n WHERE id IN (SELECT value FROM json_each(?)) AND {clause}",
        [json.dumps(ids), *values],
    )
    return {note_id for (note_id,) in found}


def is_shared(connection: sqlite3.Connection, note: Note) -> bool:
    """Whether a limited grant sees this note without having been given it: it may add there, and no more."""
    if note.kind in (*SHARED_RECORDS, "log"):
        return True
    return bool(connection.execute(f"SELECT ? IN ({_FRAME})", (note.id,)).fetchone()[0])


def is_graph(connection: sqlite3.Connection, note: Note) -> bool:
    return not note.is_html and connection.execute(f"SELECT ? IN ({_GRAPH})", (note.id,)).fetchone() == (1,)


def nameable_ids(connection: sqlite3.Connection, grant: Grant, ids: list[str]) -> set[str]:
    """Visible notes, and deleted ones that were visible at the end."""
    clause, values = visible(grant)
    deleted = connection.execute(
        "SELECT id FROM (SELECT note_id AS id, kind, domain, private, action, max(version) FROM versions"
        " WHERE note_id IN (SELECT value FROM json_each(?)) GROUP BY note_id) n"
        f" WHERE action = 'deleted' AND {clause}",
        [json.dumps(ids), *values],
    )
    return visible_ids(connection, grant, ids) | {note_id for (note_id,) in deleted}


def shown(connection: sqlite3.Connection, caller: Caller, note: Note) -> Note:
    """A visible note, less whatever in it tells of hidden ones."""
    if not caller.grant.limited:
        return note
    seen = visible_ids(connection, caller.grant, [*note.parents, *(r.target for r in note.relations)])
    note = derived.filtered(
        note, partial(nameable_ids, connection, caller.grant), is_graph=is_graph(connection, note)
    )
    return replace(
        note,
        content=_own_blocks(connection, caller, note) if note.kind in SHARED_RECORDS else note.content,
        parents=tuple(parent for parent in note.parents if parent in seen),
        relations=tuple(relation for relation in note.relations if relation.target in seen),
    )


def restored(connection: sqlite3.Connection, caller: Caller, edited: Note, stored: Note) -> Note:
    """An edited copy of what `shown` gave, with the hidden parts put back."""
    if not caller.grant.limited:
        return edited
    seen = shown(connection, caller, stored)
    pointers = derived.hidden_pointers(stored, partial(nameable_ids, connection, caller.grant))
    content = "\n".join([edited.content, *(block.html for block in pointers)])
    return replace(
        edited,
        content=stored.content if edited.content == seen.content else content,
        labels=(*edited.labels, *(label for label in stored.labels if label not in seen.labels)),
        parents=stored.parents if edited.parents == seen.parents else edited.parents,
        relations=stored.relations
        if edited.relations == seen.relations
        else (*edited.relations, *(r for r in stored.relations if r not in seen.relations)),
    )


def _own_blocks(connection: sqlite3.Connection, caller: Caller, note: Note) -> str:
    blocks = connection.execute(
        "SELECT html FROM record_blocks b JOIN notes n USING (key)"
        " WHERE n.id = ? AND client_id = ? ORDER BY b.id",
        (note.id, caller.id),
    )
    return "\n".join(html for (html,) in blocks)
