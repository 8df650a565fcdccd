"""What each domain's slug has become, so that grants and past states follow a renamed domain."""

import hashlib
import time
from dataclasses import replace

from brain.caller import Caller
from brain.db.sql import Connection


def record(connection: Connection, change_id: int, old: str, new: str) -> None:
    # What once lay under the new name was another domain's, and this one's clients could not see it.
    connection.execute("UPDATE versions SET domain = NULL WHERE domain = ?", (new,))
    connection.execute("UPDATE versions SET domain = ? WHERE domain = ?", (new, old))
    for table in ("conversations", "projects"):
        connection.execute(f"UPDATE {table} SET domain = ? WHERE domain = ?", (new, old))
    connection.execute("UPDATE domain_renames SET new = ? WHERE new = ?", (new, old))
    # By the system's clock, which also dates the grants.
    row = (time.time(), change_id, _digest(old), new)
    connection.execute("INSERT INTO domain_renames (at, change_id, old, new) VALUES (?, ?, ?, ?)", row)


def current(connection: Connection, slug: str, *, since: float = 0, after_change: int = 0) -> str:
    """Today's slug of the domain that had this one at that time. Another may have taken the old one since."""
    row = connection.execute(
        "SELECT new FROM domain_renames WHERE old = ? AND at >= ? AND change_id > ? ORDER BY id",
        (_digest(slug), since, after_change),
    ).fetchone()
    return str(row[0]) if row else slug


def followed(connection: Connection, caller: Caller) -> Caller:
    grant = caller.grant
    if grant.domains is None:
        return caller
    slugs = frozenset(current(connection, each, since=grant.since) for each in grant.domains)
    return replace(caller, grant=replace(grant, domains=slugs))


def forget(connection: Connection, slug: str) -> None:
    """For an erased domain. Its grants then lead nowhere, and not back to a name that another has taken."""
    connection.execute(
        "UPDATE domain_renames SET new = '-' WHERE new = :slug"
        " AND NOT EXISTS (SELECT 1 FROM notes WHERE domain = :slug)",
        {"slug": slug},
    )


def _digest(slug: str) -> bytes:
    """So that an erased domain leaves none of its former names behind."""
    return hashlib.sha256(slug.encode()).digest()
