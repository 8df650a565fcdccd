"""Where links lead for one caller, reached as `View.links`. A hidden note is neither end of any."""

import posixpath
from collections.abc import Callable, Iterator

from brain.caller import Grant
from brain.db.sql import AMONG, GATHER, THEN_JOIN, Connection, Listed, either, gathered
from brain.document import links
from brain.document.wikilinks import nearest
from brain.kinds import SHARED_RECORDS
from brain.store.access import visibility
from brain.store.keys import slug
from brain.store.links.index import Role, file_name, places_in, readings
from brain.store.notes import Entry, Note

_ENTRY = ", ".join(f"n.{name}" for name in Entry._fields)
_LESSER_KINDS = ("thought", "threadEntry", "sources", None)


class LinkReader:
    """It remembers what it has looked up, so take a new one after a write."""

    def __init__(
        self, connection: Connection, grant: Grant, today: str, get: Callable[[str], Note | None]
    ) -> None:
        self._connection = connection
        self._grant = grant
        self._today = today
        self._get = get
        self._visible, self._values = visibility.visible(grant)
        self._bearers: dict[str, list[tuple[Entry, int, str]]] = {}
        self._paths: dict[str, str] = {}

    def target(self, place: str, source: Entry | None) -> Entry | None:
        """Of several notes with the name, one that is in use and bears it today, then the one filed nearest.

        In full: a note in use before an archived one, a present name before a former title, a maintained note before a
        thought or an entry, one in the source's domain, one in no domain, a title before an alias, one as private as
        the source, and last the oldest.

        Among the notes imported from one folder, a link leads to the file that it led to there. Any other note can
        link by a file's path too, if no title or alias matches.
        """
        if (
            source
            and (beside := self._path(source))
            and (filed := self._by_path(place, beside, source.domain))
        ):
            return filed
        domain, private = (source.domain, source.private) if source else (None, False)

        def distance(bearer: tuple[Entry, int]) -> tuple[object, ...]:
            entry, role = bearer
            filing = entry.domain != domain, entry.domain is not None, role, entry.private != private
            return self._is_retired(entry), role == Role.FORMER_TITLE, entry.kind in _LESSER_KINDS, *filing

        for name, folder in readings(place):
            found = [
                (entry, role)
                for entry, role, _ in self._named(name)
                if role != Role.PATH and (folder is None or entry.domain == slug(folder))
            ]
            if found:
                return min(found, key=distance)[0]
        return self._by_path(place, "", None)

    def sources(self, note_id: str) -> list[Entry]:
        """The notes in use that link to this one, the latest first."""
        linking = self._links(
            "l.name IN (SELECT ? UNION SELECT name FROM note_names JOIN notes USING (key) WHERE id = ?)",
            [links.note_address(note_id), note_id],
        )
        found = {source: None for source, to in linking if to.id == note_id and not self._is_retired(source)}
        return sorted(found, key=lambda each: (each.updated, each.modified_at), reverse=True)

    def pairs(self, source_id: str | None = None) -> list[tuple[str, str]]:
        """The ids at both ends of each link, or of each in one note."""
        found = self._links("n.id = ?", [source_id]) if source_id else self._links("TRUE", [])
        return list(dict.fromkeys((source.id, target.id) for source, target in found))

    def unresolved(self, initials: str, is_wanted: Callable[[str], bool]) -> list[str]:
        """The wanted names with these initials that a note in use links to, and that no note has."""
        known = self._connection.execute(
            "SELECT DISTINCT place FROM note_links WHERE initials = ?", (initials,)
        )
        wanted = [place for (place,) in known if is_wanted(place) and not self.target(place, None)]
        test = f"l.initials = ? AND l.place {AMONG}"
        found = self._places(test, [initials, Listed(wanted)]) if wanted else ()
        return sorted({place for source, place in found if not self._is_retired(source)})

    def spellings(self, initials: str, shortest: int, longest: int) -> list[str]:
        """Of titles and aliases, hidden notes' too: only what `spelled` then gives may reach the caller."""
        found = self._connection.execute(
            "SELECT DISTINCT spelling FROM note_names WHERE initials = ? AND length(spelling) BETWEEN ? AND ?"
            " ORDER BY 1",
            (initials, shortest, longest),
        )
        return [spelling for (spelling,) in found]

    def spelled(self, initials: str, spellings: list[str]) -> list[str]:
        """The ids of the notes that have one of these spellings."""
        found = self._connection.execute(
            f"SELECT n.id FROM note_names {THEN_JOIN} notes n USING (key) WHERE initials = ?"
            f" AND spelling {AMONG} AND {self._visible} ORDER BY spelling, n.key",
            [initials, Listed(spellings), *self._values],
        )
        return [note_id for (note_id,) in found]

    def _path(self, entry: Entry) -> str:
        if entry.id not in self._paths:
            query = "SELECT written FROM note_names JOIN notes USING (key) WHERE id = ? AND role = ?"
            found = self._connection.execute(query, (entry.id, Role.PATH)).fetchone()
            self._paths[entry.id] = found[0][1:] if found else ""
        return self._paths[entry.id]

    def _by_path(self, place: str, beside: str, domain: str | None) -> Entry | None:
        target = place.partition("#")[0]
        filed = {
            written[1:]: entry
            for entry, role, written in sorted(
                self._named(file_name(target)), key=lambda each: -each[0].archived
            )
            if role == Role.PATH and domain in (None, entry.domain)
        }
        return filed.get(nearest(target, filed, beside) or "")

    def _is_retired(self, entry: Entry) -> bool:
        return bool(entry.archived) or (entry.expires or "9999") <= self._today

    def _links(self, test: str, values: list[object]) -> Iterator[tuple[Entry, Entry]]:
        targets: dict[object, Entry | None] = {}
        for source, place in self._places(test, values):
            folder = posixpath.dirname(f"/{path}") if (path := self._path(source)) else None
            if (asked := (place, source.domain, source.private, folder)) not in targets:
                targets[asked] = self.target(place, source)
            if (target := targets[asked]) and target.id != source.id:
                yield source, target

    def _places(self, test: str, values: list[object]) -> Iterator[tuple[Entry, str]]:
        found = self._connection.execute(
            f"SELECT {GATHER}(DISTINCT l.place), {_ENTRY} FROM note_links l JOIN notes n USING (key)"
            f" WHERE {test} AND {self._visible} GROUP BY l.key{either('', ', n.key')} ORDER BY l.key",
            [*values, *self._values],
        )
        for held, *columns in found.fetchall():
            source, places = Entry._make(columns), sorted(gathered(held))
            if self._grant.limited and source.kind in SHARED_RECORDS:  # it reads only its own blocks
                own = self._get(source.id)
                places = [each for each in (places_in(own) if own else ()) if each in places]
            yield from ((source, place) for place in places)

    def _named(self, name: str) -> list[tuple[Entry, int, str]]:
        """The notes that have or had this name, the oldest first, each with the name's role and spelling."""
        if name not in self._bearers:
            found = self._connection.execute(
                f"SELECT role, written, {_ENTRY} FROM ("
                " SELECT key, 0 AS role, '' AS written FROM notes WHERE title_key = ? OR id = ?"
                " UNION ALL SELECT key, role, written FROM note_names WHERE name = ? AND role > 0"
                f") named {THEN_JOIN} notes n USING (key) WHERE {self._visible} ORDER BY key, role != 0, written",
                [name, links.note_of(name), name, *self._values],
            )
            self._bearers[name] = [
                (Entry._make(columns), role, written)
                for role, written, *columns in found.fetchall()
                if role != Role.FORMER_TITLE
                or visibility.may_name(self._connection, self._grant, columns[0], written)
            ]
        return self._bearers[name]
