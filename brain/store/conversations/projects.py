"""Which domain each Git remote and each folder stands for."""

from typing import NamedTuple

from brain.db.sql import Connection, upsert


class KnownProject(NamedTuple):
    address: str  # a Git remote or a path
    is_remote: bool
    name: str
    domain: str  # a slug, which follows a rename


class Projects:
    """For the server's own use: it heeds no grant."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def at(self, address: str, *, is_remote: bool) -> KnownProject | None:
        return next(iter(self._where("address = ? AND is_remote = ?", address, is_remote)), None)

    def of_domain(self, slug: str) -> list[KnownProject]:
        return self._where("domain = ?", slug)

    def every(self) -> list[KnownProject]:
        return self._where("TRUE")

    def save(self, project: KnownProject) -> None:
        self._connection.execute(upsert("projects", "address, is_remote", "name, domain"), project)

    def _where(self, clause: str, *values: object) -> list[KnownProject]:
        found = self._connection.execute(
            f"SELECT * FROM projects WHERE {clause} ORDER BY address, is_remote", values
        )
        return [KnownProject(address, bool(is_remote), *rest) for address, is_remote, *rest in found]
