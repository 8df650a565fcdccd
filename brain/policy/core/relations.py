"""Typed relations between notes."""

import re
from dataclasses import dataclass

from typing_extensions import TypedDict

from brain.errors import BrainError
from brain.kinds import RelationName
from brain.store import Note, Transaction, View

SHOWN_RELATIONS = 8
SYMMETRIC = "worksWith"
_TRILIUM_OWN = ("template", "internalLink", "imageLink", "includeNoteLink", "relationMapLink", "inherit")


@dataclass(frozen=True)
class Link:
    relation: RelationName
    to_note_id: str


class Named(TypedDict):
    id: str
    title: str


class Relation(TypedDict):
    relation: str
    toNoteId: str


class Relations(TypedDict, total=False):
    relations: list[Relation] | None
    moreRelations: int | None


def in_words(relation: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])", " ", relation).lower()


def link(tx: Transaction, source_id: str, relation: str, target_id: str) -> bool:
    """Adds an edge, and says whether anything was new."""
    source, target = tx.require(source_id), tx.require(target_id)
    if source_id == target_id:
        raise BrainError("invalid_value", "A note cannot relate to itself.", "Give two different notes.")
    pairs = [(source, target), (target, source)] if relation == SYMMETRIC else [(source, target)]
    missing = [(one, other) for one, other in pairs if not one.relates(relation, other.id)]
    for one, other in missing:
        tx.save(one.with_relation(relation, other.id))
    return bool(missing)


def unlink(tx: Transaction, source_id: str, relation: str, target_id: str) -> bool:
    """Removes an edge, and says whether there was one."""
    pairs = (
        [(source_id, target_id), (target_id, source_id)]
        if relation == SYMMETRIC
        else [(source_id, target_id)]
    )
    removed = False
    for one, other in pairs:
        note = tx.get(one)
        if note and note.relates(relation, other):
            tx.save(note.without_relation(relation, other))
            removed = True
    return removed


def is_meaningful(relation: str) -> bool:
    """False for the relations that Trilium keeps for its own use."""
    return relation not in _TRILIUM_OWN


def shown_relations(note: Note) -> Relations:
    edges = list(dict.fromkeys(each[:2] for each in note.relations if is_meaningful(each.name)))
    return {
        "relations": [{"relation": name, "toNoteId": target} for name, target in edges[:SHOWN_RELATIONS]]
        or None,
        "moreRelations": max(len(edges) - SHOWN_RELATIONS, 0) or None,
    }


def replacement(view: View, note: Note) -> Named | None:
    """The note that now stands for a superseded one, at the end of any chain of replacements."""
    chain = view.successors([note.id], ["supersedes"]).get(note.id)
    entry = view.entry(chain[-1].id) if chain else None
    return {"id": entry.id, "title": entry.title} if entry else None
