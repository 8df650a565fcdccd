"""Whether the database is sound, and its notes are what their history says."""

from brain.db.sql import Connection
from brain.store import rows, versions


def problems(connection: Connection) -> list[str]:
    if connection.dialect == "sqlite":  # PostgreSQL has no such check without an extension
        (verdict,) = connection.execute("PRAGMA integrity_check(1)").fetchone()
        if verdict != "ok":
            return [f"The database is damaged ({' '.join(verdict.split())})."]
    unlike = 0
    for note_id, version in connection.execute("SELECT id, version FROM notes").fetchall():
        note, last = rows.load(connection, note_id), versions.load(connection, note_id, version)
        unlike += note is None or note != last
    return [f"Notes that differ from their latest version in the history: {unlike}."] if unlike else []
