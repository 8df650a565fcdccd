"""Sign-in state in a PostgreSQL schema, which all replicas share."""

from collections.abc import Iterator
from contextlib import contextmanager

from auth.errors import DatabaseUnavailable
from auth.store.database import Transaction
from auth.store.schema import MIGRATIONS
from brain.db.postgres import Schema, Server
from brain.errors import Unavailable

# 244 random bits, made by the server so that they are in no statement that it might log.
_NEW_KEY = "INSERT INTO signing_key VALUES (replace(concat(gen_random_uuid(), gen_random_uuid()), '-', ''))"


class AuthSchema:
    """Made or upgraded at its first use. No failure here is `Misconfigured`, which would refuse a good token."""

    def __init__(self, server: Server) -> None:
        self.schema = Schema(server, "auth", [(*MIGRATIONS[0], _NEW_KEY), *MIGRATIONS[1:]])
        self._is_prepared = False

    def exists(self) -> bool:
        """Looking does not make it, or a restore would find a new one in a lost one's place."""
        with _explained():
            return self._is_prepared or self.schema.exists()

    def prepare(self) -> None:
        if not self._is_prepared:
            with _explained():
                self.schema.migrate()
            self._is_prepared = True

    def upgrade(self) -> None:
        """Its first use does."""

    @contextmanager
    def read(self) -> Iterator[Transaction]:
        self.prepare()
        with _explained(), self.schema.reading() as db:
            yield db

    @contextmanager
    def write(self) -> Iterator[Transaction]:
        self.prepare()
        with _explained(), self.schema.writing() as db:
            yield db


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except Unavailable as error:
        raise DatabaseUnavailable(error.detail, error.hint, error.code) from error
