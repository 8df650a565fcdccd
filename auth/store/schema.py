"""The auth store's tables. Add a migration; never edit one that has shipped. Times are epoch seconds.

Each step runs on SQLite and on PostgreSQL.
"""

from brain.db.sql import either

_OF_CONNECTIONS = ("codes", "refresh_tokens", "inherited_key")
# Names become unique for each person, which takes a new table. Dropping the old one empties its dependants.
_NAMES_BY_PERSON_IN_SQLITE = (
    """CREATE TABLE new_connections (
        id TEXT PRIMARY KEY,
        client_id TEXT REFERENCES clients,
        name TEXT NOT NULL,
        rights TEXT NOT NULL,
        key_fingerprint TEXT,
        created_at REAL NOT NULL,
        last_used_at REAL,
        expires_at REAL,
        token_hash TEXT UNIQUE,
        person_id TEXT NOT NULL REFERENCES people ON DELETE CASCADE,
        UNIQUE (person_id, name)
    )""",
    "INSERT INTO new_connections SELECT *, 'owner' FROM connections",
    *(f"CREATE TABLE kept_{table} AS SELECT * FROM {table}" for table in _OF_CONNECTIONS),
    *(f"DELETE FROM {table}" for table in _OF_CONNECTIONS),
    "DROP TABLE connections",
    "ALTER TABLE new_connections RENAME TO connections",
    *(f"INSERT INTO {table} SELECT * FROM kept_{table}" for table in _OF_CONNECTIONS),
    *(f"DROP TABLE kept_{table}" for table in _OF_CONNECTIONS),
)
_NAMES_BY_PERSON_IN_POSTGRES = """ALTER TABLE connections DROP CONSTRAINT connections_name_key,
    ADD COLUMN person_id TEXT NOT NULL REFERENCES people ON DELETE CASCADE, ADD UNIQUE (person_id, name)"""

MIGRATIONS: tuple[tuple[str, ...], ...] = (
    (
        "CREATE TABLE signing_key (secret TEXT NOT NULL)",
        # One row always, so that a missing row is damage and not a fresh start.
        "CREATE TABLE totp_state (seed_fingerprint TEXT NOT NULL, last_step INTEGER NOT NULL)",
        "INSERT INTO totp_state VALUES ('', 0)",
        """CREATE TABLE failed_sign_ins (
            network TEXT NOT NULL,
            at REAL NOT NULL,
            guessed_code INTEGER NOT NULL
        )""",
        "CREATE TABLE owner_networks (network TEXT PRIMARY KEY, signed_in_at REAL NOT NULL)",
        """CREATE TABLE clients (
            id TEXT PRIMARY KEY,
            name TEXT NOT NULL,
            redirect_uris TEXT NOT NULL,
            secret_hash TEXT,
            registered_at REAL NOT NULL,
            registered_from TEXT,
            active_at REAL
        )""",
        # A named token has a token_hash. A connection made through OAuth has a key_fingerprint.
        """CREATE TABLE connections (
            id TEXT PRIMARY KEY,
            client_id TEXT REFERENCES clients,
            name TEXT NOT NULL UNIQUE,
            rights TEXT NOT NULL,
            key_fingerprint TEXT,
            created_at REAL NOT NULL,
            last_used_at REAL,
            expires_at REAL,
            token_hash TEXT UNIQUE
        )""",
        """CREATE TABLE codes (
            hash TEXT PRIMARY KEY,
            client_id TEXT NOT NULL REFERENCES clients ON DELETE CASCADE,
            redirect_uri TEXT,
            challenge TEXT NOT NULL,
            rights TEXT NOT NULL,
            key_fingerprint TEXT NOT NULL,
            expires_at REAL NOT NULL,
            connection_id TEXT REFERENCES connections ON DELETE CASCADE
        )""",
        """CREATE TABLE refresh_tokens (
            hash TEXT PRIMARY KEY,
            connection_id TEXT NOT NULL REFERENCES connections ON DELETE CASCADE,
            issued_at REAL NOT NULL,
            rotated_at REAL
        )""",
        "CREATE INDEX refresh_tokens_by_connection ON refresh_tokens (connection_id)",
        "CREATE TABLE owner_sessions (hash TEXT PRIMARY KEY, expires_at REAL NOT NULL)",
        """CREATE TABLE inherited_key (
            secret TEXT NOT NULL,
            connection_id TEXT NOT NULL REFERENCES connections ON DELETE CASCADE
        )""",
    ),
    # The password and seed that a code was guessed under, as `OwnerSignIn.bound_hash` gives them.
    ("ALTER TABLE failed_sign_ins ADD COLUMN credentials TEXT",),
    # A signed token names its connection, so its reuse is recognised even after its row is dropped.
    ("ALTER TABLE refresh_tokens ADD COLUMN signed INTEGER NOT NULL DEFAULT 0",),
    (
        # Hashes name the page and the form's content. The outcome is encrypted, and NULL while it is awaited.
        """CREATE TABLE submissions (
            page TEXT NOT NULL,
            fingerprint TEXT NOT NULL,
            outcome TEXT,
            expires_at REAL NOT NULL,
            PRIMARY KEY (page, fingerprint)
        )""",
    ),
    (
        """CREATE TABLE people (
            id TEXT PRIMARY KEY,
            name TEXT NOT NULL,
            created_at REAL NOT NULL,
            zone TEXT,
            disabled INTEGER NOT NULL DEFAULT 0,
            max_bytes INTEGER,
            calls_per_minute INTEGER,
            password_hash TEXT,
            totp_seed TEXT,
            totp_step INTEGER NOT NULL DEFAULT 0,
            invitation_hash TEXT UNIQUE,
            invitation_expires_at REAL
        )""",
        "INSERT INTO people (id, name, created_at) VALUES ('owner', 'owner', 0)",
        # So that their copies off the machine are deleted. Being unknown is not enough: the store may have been lost.
        "CREATE TABLE removed_brains (id TEXT PRIMARY KEY)",
        "CREATE TABLE spaces (id TEXT PRIMARY KEY, name TEXT NOT NULL, created_at REAL NOT NULL)",
        """CREATE TABLE members (
            person_id TEXT NOT NULL REFERENCES people ON DELETE CASCADE,
            space_id TEXT NOT NULL REFERENCES spaces ON DELETE CASCADE,
            access TEXT NOT NULL,
            PRIMARY KEY (person_id, space_id)
        )""",
        "CREATE TABLE removals (brain_id TEXT PRIMARY KEY, name TEXT NOT NULL, stage TEXT NOT NULL)",
        *(either(each, "") for each in _NAMES_BY_PERSON_IN_SQLITE),
        either("", _NAMES_BY_PERSON_IN_POSTGRES),
        "ALTER TABLE codes ADD COLUMN person_id TEXT REFERENCES people ON DELETE CASCADE",
        "UPDATE codes SET person_id = 'owner'",
        "ALTER TABLE owner_sessions ADD COLUMN person_id TEXT REFERENCES people ON DELETE CASCADE",
        "UPDATE owner_sessions SET person_id = 'owner'",
        # A hash of the name that was typed, whether or not anyone has it. Empty for the first person.
        "ALTER TABLE failed_sign_ins ADD COLUMN account TEXT NOT NULL DEFAULT ''",
        # Who last signed in from it, unless the first person ever has.
        "ALTER TABLE owner_networks ADD COLUMN person_id TEXT REFERENCES people ON DELETE CASCADE",
    ),
)
