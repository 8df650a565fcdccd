"""The tables that search reads. They are derived from the notes, and rebuilt when their format changes."""

import sqlite3

from selectolax.lexbor import LexborHTMLParser

from brain.store import Note, rows

FORMAT = 0


class SearchIndex:
    def is_current(self, connection: sqlite3.Connection) -> bool:
        made = connection.execute("SELECT 1 FROM sqlite_master WHERE name = 'search_format'").fetchone()
        return bool(made) and connection.execute("SELECT * FROM search_format").fetchone() == (FORMAT,)

    def rebuild(self, connection: sqlite3.Connection) -> None:
        for table in ("search_notes", "search_format"):
            connection.execute(f"DROP TABLE IF EXISTS {table}")
        connection.execute("CREATE VIRTUAL TABLE search_notes USING fts5(title, body)")
        connection.execute(f"CREATE TABLE search_format AS SELECT {FORMAT} AS format")
        for key, note_id in connection.execute("SELECT key, id FROM notes").fetchall():
            if note := rows.load(connection, note_id):
                self.update(connection, key, note, None)

    def update(self, connection: sqlite3.Connection, key: int, note: Note, before: Note | None) -> None:
        self.remove(connection, key)
        text = LexborHTMLParser(note.content).text(separator=" ") if note.is_html else note.content
        connection.execute(
            "INSERT INTO search_notes (rowid, title, body) VALUES (?, ?, ?)", (key, note.title, text)
        )

    def remove(self, connection: sqlite3.Connection, key: int) -> None:
        connection.execute("DELETE FROM search_notes WHERE rowid = ?", (key,))
