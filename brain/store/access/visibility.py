"""What a grant may see. Every read of notes passes through here, so a hidden note simply is not there."""

from dataclasses import replace
from functools import partial

from brain.caller import Caller, Grant
from brain.db.sql import AMONG, Connection, Listed
from brain.kinds import SHARED_RECORDS, SINGLETONS
from brain.store.access import mentions
from brain.store.notes import Note
from brain.store.where import Condition

_SHARED_KINDS = ", ".join(f"'{kind}'" for kind in (*SHARED_RECORDS, "log"))
_SINGLETONS = ", ".join(f"'{kind}'" for kind in SINGLETONS)
_FRAME = f"SELECT note_id FROM places WHERE place NOT IN ({_SINGLETONS})"
_GRAPH = "SELECT note_id FROM places WHERE place = 'graph'"
_TITLE_START = 40  # the Graph shortens titles


def visible(grant: Grant, table: str = "n", id_column: str = "id") -> Condition:
    """The notes, or versions, that exist for this grant."""
    clauses: list[str] = [] if grant.private else [f"{table}.private = 0"]
    values: list[object] = []
    if grant.domains is not None:
        clauses.append(
            f"({table}.domain {AMONG}"
            f" OR {table}.kind IN ({_SHARED_KINDS}) OR {table}.{id_column} IN ({_FRAME}))"
        )
        values.append(Listed(sorted(grant.domains)))
    return " AND ".join(clauses) or "TRUE", values


def wholly_visible(grant: Grant) -> Condition:
    """The notes whose stored text this grant may read as it is, and so may search."""
    clause, values = visible(grant)
    if grant.limited:
        clause += f" AND coalesce(n.kind, '') NOT IN ({_SHARED_KINDS}) AND n.id NOT IN ({_GRAPH})"
    return clause, values


def visible_ids(connection: Connection, grant: Grant, ids: list[str]) -> set[str]:
    clause, values = visible(grant)
    found = connection.execute(
        f"SELECT id FROM notes n WHERE id {AMONG} AND {clause}",
        [Listed(ids), *values],
    )
    return {note_id for (note_id,) in found}


def is_shared(connection: Connection, note: Note) -> bool:
    """Whether a limited grant sees this note without having been given it: it may add there, and no more."""
    if note.kind in (*SHARED_RECORDS, "log"):
        return True
    return bool(connection.execute(f"SELECT ? IN ({_FRAME})", (note.id,)).fetchone()[0])


def is_graph(connection: Connection, note: Note) -> bool:
    return not note.is_html and connection.execute(f"SELECT ? IN ({_GRAPH})", (note.id,)).fetchone() == (1,)


def has_visible_past(grant: Grant, note_id: str) -> Condition:
    """Whether the note with this id, given as SQL, is visible now, or was when it was deleted."""
    clause, values = visible(grant)
    return (
        f"EXISTS (SELECT 1 FROM (SELECT id, kind, domain, private FROM notes WHERE id = {note_id}"
        f" UNION ALL SELECT note_id, kind, domain, private FROM versions d WHERE d.note_id = {note_id}"
        f"  AND d.action = 'deleted' AND d.version = (SELECT max(version) FROM versions WHERE note_id = {note_id})"
        f") n WHERE {clause})"
    ), values


def may_name(connection: Connection, grant: Grant, note_id: str, text: str) -> bool:
    """Whether the grant may know of the note, and the text has no title that it bore only while hidden."""
    known, values = has_visible_past(grant, "asked.id")
    if not connection.execute(f"SELECT {known} FROM (SELECT ? AS id) asked", [*values, note_id]).fetchone()[
        0
    ]:
        return False
    seen, values = visible(grant, "v", "note_id")
    hidden = connection.execute(
        f"SELECT title FROM versions v WHERE note_id = ? GROUP BY 1"
        f" HAVING count(*) FILTER (WHERE {seen}) = 0"
        " EXCEPT SELECT title FROM notes WHERE id = ?",
        [note_id, *values, note_id],
    )
    return not any(title[:_TITLE_START] in text for (title,) in hidden.fetchall())


def shown(connection: Connection, caller: Caller, note: Note) -> Note:
    """A visible note, less whatever in it tells of hidden ones."""
    if not caller.grant.limited:
        return note
    seen = visible_ids(connection, caller.grant, [*note.parents, *(r.target for r in note.relations)])
    nameable = partial(may_name, connection, caller.grant)
    note = mentions.filtered(note, nameable, is_graph=is_graph(connection, note))
    return replace(
        note,
        content=_own_blocks(connection, caller, note) if note.kind in SHARED_RECORDS else note.content,
        parents=tuple(parent for parent in note.parents if parent in seen),
        relations=tuple(relation for relation in note.relations if relation.target in seen),
    )


def restored(connection: Connection, caller: Caller, edited: Note, stored: Note) -> Note:
    """An edited copy of what `shown` gave, with the hidden parts put back."""
    if not caller.grant.limited:
        return edited
    seen = shown(connection, caller, stored)
    nameable = partial(may_name, connection, caller.grant)
    return replace(
        edited,
        content=stored.content
        if edited.content == seen.content
        else mentions.with_hidden_pointers(edited.content, stored, nameable),
        labels=(*edited.labels, *(label for label in stored.labels if label not in seen.labels)),
        parents=stored.parents if edited.parents == seen.parents else edited.parents,
        relations=stored.relations
        if edited.relations == seen.relations
        else (*edited.relations, *(r for r in stored.relations if r not in seen.relations)),
    )


def _own_blocks(connection: Connection, caller: Caller, note: Note) -> str:
    blocks = connection.execute(
        "SELECT html FROM record_blocks b JOIN notes n USING (key)"
        " WHERE n.id = ? AND client_id = ? ORDER BY b.id",
        (note.id, caller.id),
    )
    return "\n".join(html for (html,) in blocks)
