"""The walk along a chain of notes, each of which replaces the one before."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from brain.db.sql import AMONG, THEN_JOIN, Connection, Listed
from brain.store.where import Condition


class Successor(NamedTuple):
    id: str
    is_live: bool  # neither archived nor expired


def chains(
    connection: Connection, ids: Collection[str], names: Collection[str], among: Condition, today: str
) -> dict[str, list[Successor]]:
    clause, values = among
    following: dict[str, Successor] = {}
    asked = set(waiting := list(ids))
    while waiting:
        found = connection.execute(
            "SELECT r.target, n.id, n.archived = 0 AND coalesce(n.expires > ?, TRUE)"
            f" FROM relations r {THEN_JOIN} notes n USING (key) WHERE r.target {AMONG}"
            f" AND r.name {AMONG} AND {clause} ORDER BY 3, n.key",
            [today, Listed(waiting), Listed(names), *values],
        ).fetchall()
        following |= {old: Successor(new, bool(is_live)) for old, new, is_live in found if old != new}
        waiting = list({new for _, new, _ in found} - asked)
        asked.update(waiting)
    return {old: list(_chain(following, old)) for old in ids if old in following}


def _chain(following: dict[str, Successor], current: str) -> Iterator[Successor]:
    seen = {current}
    while (successor := following.get(current)) and successor.id not in seen:
        seen.add(current := successor.id)
        yield successor
