"""A schema for each brain, and one for sign-in. The data directory holds only what can be made again."""

import atexit
import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from app.storage import Storage
from app.storage.files import delete
from auth.store.postgres import AuthSchema
from brain.caller import FIRST
from brain.db.locks import Lock
from brain.db.postgres import CONNECTIONS, Schema, Server
from brain.db.postgres_locks import postgres_lock
from brain.errors import Unavailable
from brain.glance import DATABASE_NAME
from brain.store import sizes
from brain.store.postgres import PostgresDatabase
from brain.store.transfers import TransferTables

if TYPE_CHECKING:
    from app.people.brains import Brains
    from app.transfers.jobs import Jobs
    from brain.backups.offsite.workspace import Workspace
    from brain.backups.postgres import SchemaShelf

_SERVERS: dict[str, tuple[Server, AuthSchema]] = {}  # by URL
_CHOOSING = threading.Lock()


@atexit.register
def disconnect(url: str | None = None) -> None:
    """From that database, or from all."""
    for each in [each for each in _SERVERS if url in (None, each)]:
        _SERVERS.pop(each)[0].close()


class Postgres(Storage):
    is_shared = True
    lingers = (
        "PostgreSQL’s write-ahead log and freed disk space, its standbys, rows that an open transaction can still"
        " see, and the backups that its host keeps."
    )
    reclaiming = (
        "Restore the sign-ins, as docs/backups.md describes. If the brain is not wanted, drop the schemas whose"
        " names end in its id."
    )

    def __init__(self, folder: Callable[[str], Path], url: str, connections: int | None = None) -> None:
        super().__init__(folder)
        with _CHOOSING:
            if url not in _SERVERS:
                server = Server(url, connections=connections or CONNECTIONS)
                _SERVERS[url] = server, AuthSchema(server)
            self.server, self._sign_ins = _SERVERS[url]

    @property
    def sign_ins(self) -> AuthSchema:
        return self._sign_ins

    def database(self, brain: str, *, upgrade: bool = True) -> PostgresDatabase:
        if upgrade and not self.exists(brain):
            from brain.backups.offsite.workspace import LEDGER  # which a glance cannot afford

            self.shelf(brain).delete(LEDGER)  # as `forget_if_lost` does
        return PostgresDatabase(self.server, brain, self.folder(brain) / DATABASE_NAME, upgrade=upgrade)

    def existing(self, brains: Sequence[str]) -> list[str]:
        made = PostgresDatabase.existing(self.server, brains)
        return [each for each in brains if each in made]

    def usage(self, brain: str) -> sizes.Usage:
        if not self.exists(brain):
            return sizes.Usage(0, {})
        database = self.database(brain, upgrade=False)
        try:
            return sizes.usage_at(database)
        except Unavailable as error:
            if error.code != "upgrade_pending":
                raise
        database.migrate()
        return sizes.usage_at(database)

    def written(self, brains: Sequence[str]) -> dict[str, int]:
        return PostgresDatabase.written(self.server, brains)

    def erase(self, brain: str) -> None:
        self.database(brain, upgrade=False).drop()
        self.shelf(brain).schema.drop()
        TransferTables(self.server).erase(brain)
        delete(self.folder(brain))

    def is_at_work(self, brain: str) -> bool:
        return self.database(brain, upgrade=False).is_at_work()

    def transfers(self, brains: "Brains") -> "Jobs":
        from app.transfers.shared import SharedJobs  # which would slow every command's start

        return SharedJobs(self.folder(FIRST), brains, TransferTables(self.server))

    def others(self) -> list[str]:
        return [each for each in PostgresDatabase.every(self.server) if each != FIRST]

    def where(self, brain: str) -> str:
        return self.stored(brain).name

    def stored(self, brain: str | None) -> Schema:
        return self.database(brain, upgrade=False) if brain else self.sign_ins.schema

    def shelf(self, brain: str) -> "SchemaShelf":
        from brain.backups.postgres import SchemaShelf

        return SchemaShelf(self.server, brain, self.folder(brain))

    def lock(self, name: str, *, wait: bool = False) -> Lock:
        return postgres_lock(self.server, name, wait=wait)

    def workspace(self, brain: str, config: Path | None = None) -> "Workspace":
        from app.storage.postgres_copies import PostgresWorkspace

        return PostgresWorkspace(self, brain, super().workspace(brain, config))
