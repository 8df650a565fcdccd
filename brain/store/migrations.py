"""The schema, as numbered steps. A released step never changes: add another, in SQL that both databases run."""

import sqlite3

from brain.db import sqlite
from brain.db.sql import refuse_fenced
from brain.errors import Unavailable

APPLICATION_ID = 0x42724C4D  # "BrLM"

_FIRST = """
CREATE TABLE notes (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    title TEXT NOT NULL,
    type TEXT NOT NULL,
    mime TEXT NOT NULL,
    protected INTEGER NOT NULL,
    version INTEGER NOT NULL,
    created_at INTEGER NOT NULL,
    modified_at INTEGER NOT NULL,
    title_key TEXT NOT NULL,
    kind TEXT,
    parent TEXT,
    status TEXT,
    created TEXT NOT NULL,
    updated TEXT NOT NULL,
    archived INTEGER NOT NULL,
    size INTEGER NOT NULL,
    is_record INTEGER NOT NULL,
    has_icon INTEGER NOT NULL,
    domain TEXT,
    private INTEGER NOT NULL DEFAULT 0,
    expires TEXT
);
CREATE INDEX notes_by_title ON notes (title_key);
CREATE INDEX notes_by_kind ON notes (kind, created);
CREATE INDEX notes_by_domain ON notes (domain) WHERE domain IS NOT NULL;
CREATE INDEX notes_by_change ON notes (modified_at);
CREATE INDEX notes_by_expiry ON notes (expires) WHERE expires IS NOT NULL;
CREATE INDEX notes_without_icon ON notes (kind) WHERE has_icon = 0;

CREATE TABLE bodies (
    key INTEGER PRIMARY KEY REFERENCES notes ON DELETE CASCADE,
    content TEXT NOT NULL
);
CREATE TABLE parents (
    key INTEGER NOT NULL REFERENCES notes ON DELETE CASCADE,
    position INTEGER NOT NULL,
    parent TEXT NOT NULL,
    PRIMARY KEY (key, position)
) WITHOUT ROWID;
CREATE INDEX parents_by_parent ON parents (parent);
CREATE TABLE labels (
    key INTEGER NOT NULL REFERENCES notes ON DELETE CASCADE,
    position INTEGER NOT NULL,
    name TEXT NOT NULL,
    value TEXT NOT NULL,
    inheritable INTEGER NOT NULL,
    PRIMARY KEY (key, position)
) WITHOUT ROWID;
CREATE INDEX labels_by_name ON labels (name, value);
CREATE TABLE relations (
    key INTEGER NOT NULL REFERENCES notes ON DELETE CASCADE,
    position INTEGER NOT NULL,
    name TEXT NOT NULL,
    target TEXT NOT NULL,
    inheritable INTEGER NOT NULL,
    PRIMARY KEY (key, position)
) WITHOUT ROWID;
CREATE INDEX relations_by_target ON relations (target);
CREATE TABLE attachments (
    key INTEGER NOT NULL REFERENCES notes ON DELETE CASCADE,
    position INTEGER NOT NULL,
    id TEXT NOT NULL,
    title TEXT NOT NULL,
    role TEXT NOT NULL,
    mime TEXT NOT NULL,
    size INTEGER NOT NULL,
    digest TEXT NOT NULL,
    PRIMARY KEY (key, position)
) WITHOUT ROWID;
CREATE INDEX attachments_by_id ON attachments (id);
CREATE TABLE blobs (digest TEXT PRIMARY KEY, bytes BLOB NOT NULL);

CREATE TABLE record_blocks (
    id INTEGER PRIMARY KEY,
    key INTEGER NOT NULL REFERENCES notes ON DELETE CASCADE,
    client_id TEXT NOT NULL,
    html TEXT NOT NULL
);
CREATE INDEX record_blocks_by_note ON record_blocks (key, client_id);

CREATE TABLE changes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    at INTEGER NOT NULL,
    day TEXT NOT NULL,
    client_id TEXT NOT NULL,
    client TEXT NOT NULL,
    tool TEXT NOT NULL,
    request_id TEXT
);
CREATE INDEX changes_by_time ON changes (at);
CREATE INDEX changes_by_day ON changes (day);
CREATE TABLE versions (
    id INTEGER PRIMARY KEY,
    note_id TEXT NOT NULL,
    version INTEGER NOT NULL,
    change_id INTEGER NOT NULL REFERENCES changes,
    action TEXT NOT NULL,
    edited INTEGER NOT NULL,
    title TEXT NOT NULL,
    kind TEXT,
    domain TEXT,
    private INTEGER NOT NULL,
    size INTEGER NOT NULL,
    head TEXT NOT NULL,
    digest BLOB NOT NULL,
    keep_start INTEGER NOT NULL,
    keep_end INTEGER NOT NULL,
    middle BLOB NOT NULL,
    UNIQUE (note_id, version)
);
CREATE INDEX versions_by_change ON versions (change_id);

CREATE TABLE requests (
    client_id TEXT NOT NULL,
    request_id TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    receipt TEXT NOT NULL,
    PRIMARY KEY (client_id, request_id)
);
CREATE TABLE places (place TEXT PRIMARY KEY, note_id TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE state (name TEXT PRIMARY KEY, value TEXT NOT NULL);
"""

_OUTBOX = """
CREATE TABLE outbox (id INTEGER PRIMARY KEY, note_id TEXT NOT NULL UNIQUE, base TEXT, refusal TEXT);
CREATE INDEX versions_that_delete ON versions (change_id) WHERE action = 'deleted';
"""

_TRAITS = """
CREATE TABLE traits (
    key INTEGER NOT NULL REFERENCES notes ON DELETE CASCADE,
    trait TEXT NOT NULL,
    PRIMARY KEY (key, trait)
) WITHOUT ROWID;
"""

_UNDOS_AND_RENAMES = """
ALTER TABLE changes ADD COLUMN confined INTEGER NOT NULL DEFAULT 0;
CREATE TABLE undos (
    change_id INTEGER NOT NULL REFERENCES changes,
    undone_by INTEGER NOT NULL REFERENCES changes,
    PRIMARY KEY (change_id, undone_by)
) WITHOUT ROWID;
CREATE INDEX undos_by_undo ON undos (undone_by);
CREATE TABLE domain_renames (
    id INTEGER PRIMARY KEY,
    at REAL NOT NULL,
    change_id INTEGER NOT NULL REFERENCES changes,
    old BLOB NOT NULL,
    new TEXT NOT NULL
);
WITH RECURSIVE
    held (id) AS (
        SELECT id FROM notes WHERE archived AND id NOT IN (SELECT note_id FROM places)
        UNION SELECT n.id FROM held JOIN parents p ON p.parent = held.id JOIN notes n USING (key)),
    live (id) AS (
        SELECT id FROM notes WHERE id NOT IN held
        UNION SELECT n.id FROM live JOIN parents p ON p.parent = live.id JOIN notes n USING (key)
        WHERE NOT n.archived)
UPDATE notes SET archived = 1 WHERE id NOT IN live;
WITH renamed AS MATERIALIZED (
    SELECT a.domain AS old, n.domain AS new, b.change_id FROM notes n
    JOIN versions a ON a.note_id = n.id JOIN versions b ON (b.note_id, b.version) = (n.id, a.version + 1)
    WHERE n.kind = 'domain' AND a.domain != b.domain AND NOT EXISTS (
        SELECT 1 FROM versions other WHERE other.kind = 'domain' AND other.domain = a.domain
        AND other.note_id != n.id AND other.change_id <= b.change_id))
UPDATE versions SET domain = renamed.new FROM renamed
WHERE versions.domain = renamed.old AND versions.change_id < renamed.change_id;
"""

# `added` and `dropped` hold an import's id, or 0 for a hook. A message with no speaker is only the id of an
# abandoned one. `erased` holds digests of conversations and of messages.
_CONVERSATIONS = """
CREATE TABLE conversations (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    source TEXT NOT NULL,
    title TEXT NOT NULL,
    project TEXT,
    domain TEXT,
    client_id TEXT NOT NULL,
    messages INTEGER NOT NULL DEFAULT 0,
    first_at INTEGER NOT NULL DEFAULT 0,
    last_at INTEGER NOT NULL DEFAULT 0,
    revised INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX conversations_by_time ON conversations (last_at);
CREATE INDEX conversations_by_domain ON conversations (domain, last_at);
CREATE TABLE messages (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    conversation INTEGER NOT NULL REFERENCES conversations ON DELETE CASCADE,
    origin INTEGER NOT NULL,
    fingerprint INTEGER,
    added INTEGER NOT NULL,
    dropped INTEGER,
    speaker TEXT,
    at INTEGER,
    text TEXT
);
CREATE INDEX messages_by_conversation ON messages (conversation, key, origin, added, dropped, speaker, at);
CREATE INDEX messages_by_fingerprint ON messages (fingerprint);
CREATE TABLE imports (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    change_id INTEGER NOT NULL REFERENCES changes,
    title TEXT NOT NULL,
    conversations INTEGER NOT NULL DEFAULT 0,
    messages INTEGER NOT NULL DEFAULT 0,
    undone INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE erased (digest INTEGER PRIMARY KEY, at INTEGER NOT NULL);
CREATE TABLE projects (
    address TEXT NOT NULL,
    is_remote INTEGER NOT NULL,
    name TEXT NOT NULL,
    domain TEXT NOT NULL,
    PRIMARY KEY (address, is_remote)
) WITHOUT ROWID;
CREATE INDEX projects_by_domain ON projects (domain);
"""

STEPS: tuple[str, ...] = (_FIRST, _OUTBOX, _TRAITS, _UNDOS_AND_RENAMES, _CONVERSATIONS)

_FIRST_IN_POSTGRES = 5  # the format

# A B-tree refuses a key of over 2,700 bytes, and a title or a label's value can be longer. SP-GiST takes any
# length, but would scatter the labels that every note shares over all its pages.
_LONG_KEYS = """
DROP INDEX notes_by_title, labels_by_name;
CREATE INDEX notes_by_title ON notes USING spgist (title_key);
CREATE INDEX labels_by_name ON labels (name, left(value, 100))
"""
# SQLite ends each index with the row's id. The newest versions are read in that order, and an import has thousands.
_IN_ORDER = "DROP INDEX versions_by_change; CREATE INDEX versions_by_change ON versions (change_id, id)"
# Plans are made without the values, and would suppose that each is as common as the usual kind or label. Those that
# we look for are rare, so the planner is told to expect few rows, as SQLite's does.
_FEW_ROWS = """
ALTER TABLE notes ALTER kind SET (n_distinct = -0.1), ALTER domain SET (n_distinct = -0.05);
ALTER TABLE parents ALTER parent SET (n_distinct = -0.1);
ALTER TABLE labels ALTER name SET (n_distinct = -0.02), ALTER value SET (n_distinct = -0.2)
"""


def for_postgres() -> list[list[str]]:
    """The same steps, less the repairs of rows that only an earlier SQLite file can hold."""
    steps = [[each.strip() for each in step.split(";") if each.strip()] for step in STEPS]
    for step in steps[:_FIRST_IN_POSTGRES]:
        step[:] = [each for each in step if each.startswith(("CREATE", "ALTER"))]
    steps[_FIRST_IN_POSTGRES - 1] += f"{_LONG_KEYS};{_IN_ORDER};{_FEW_ROWS}".split(";")
    return steps


def pending(connection: sqlite3.Connection) -> tuple[str, ...]:
    """The steps that this database still needs. Only reads, and refuses a file that we cannot use."""
    application, version, tables = connection.execute(
        "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
    ).fetchone()
    if tables and application != APPLICATION_ID:
        raise Unavailable(
            "not_a_brain",
            "The file is a SQLite database, but not a brain.",
            "Point BRAINLLM_DATA_DIR at another folder, or choose another file.",
        )
    refuse_fenced(version)
    if version > len(STEPS):
        raise Unavailable(
            "newer_database",
            f"The brain was written by a newer release (format {version}; this one reads {len(STEPS)}).",
            "Upgrade brainllm. The database was not touched.",
        )
    return STEPS[version:]


def refuse_newer(connection: sqlite3.Connection) -> None:
    """Quick enough to come before every write."""
    if sqlite.schema_version(connection) != len(STEPS):
        pending(connection)


def migrate(connection: sqlite3.Connection) -> None:
    """Runs inside the caller's write transaction, so that an upgrade happens whole or not at all."""
    if pending(connection):
        sqlite.migrate(connection, [step.split(";") for step in STEPS])
        connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
