"""Which note each record goes to, and the mark by which a later run finds it again."""

import hashlib
import posixpath
import re
from collections.abc import Iterator, Mapping
from dataclasses import astuple, dataclass, replace
from datetime import datetime
from itertools import chain, count
from pathlib import Path
from typing import NamedTuple

from brain.clock import milliseconds
from brain.document import to_text
from brain.document.wikilinks import file_key
from brain.errors import BrainError
from brain.formats.file_names import folded, portable
from brain.importers.linking import Names, is_markdown, stem_of
from brain.importers.records import AccountRecord, Record
from brain.kinds import IMPORTED_PATH
from brain.policy.core import markup
from brain.policy.core.domains import subject_slug
from brain.policy.core.namesakes import namesakes, respellings
from brain.policy.core.titles import ALIAS, MAX_TITLE, clean_title
from brain.precedence import give_way
from brain.store import Entry, View, Where
from brain.store.keys import id_from, new_id, title_key

IMPORTED = "imported"
MADE, JOINED = "made", "joined"
_DIGESTED = 18  # of a record's fields, as in released marks


class Mark(NamedTuple):
    """The value of an `imported` label. A note has one for each record that has given it text."""

    key: str
    digest: str  # of what the record said; for a file, then of its body alone and of its spelling
    origin: str  # of where its file was, since two sources may use one key; for an account's record, its time
    role: str  # whether the record made the note, or joined one that was there

    @classmethod
    def parse(cls, value: str) -> "Mark":
        return cls(*[*value.split(":"), "", "", ""][:4])

    def __str__(self) -> str:
        return ":".join(self)

    def has_body_of(self, other: "Mark") -> bool:
        return self.digest[12:20] == other.digest[12:20] != ""


@dataclass
class Planned:
    record: Record
    note_id: str
    mark: Mark
    earlier: Mark | None  # from the last run on this source
    is_unchanged: bool
    is_erased: bool = False
    path: str | None = None  # that the note has, or is to get


Gone = dict[str, tuple[str, Mark]]


def gone_from(view: View, records: list[Record], root: Path) -> Gone:
    """By its path, the note and mark of each file that came from this source and is no longer in it."""
    marks, files = view.label_values(IMPORTED), {each.file for each in records}
    domains = {subject_slug(each) for each in {record.domain for record in records} if each}
    return {
        path: (note_id, mark)
        for note_id, (own, *_) in view.label_values(IMPORTED_PATH).items()
        for path in (own, own.removesuffix(".md"))  # a document's note lies beside it
        for mark in map(Mark.parse, marks.get(note_id, ()))
        if path not in files and mark.role == MADE and mark.origin == id_from(f"{root.as_posix()}/{path}")
        if not (root / path).exists()
        and (entry := view.entry(note_id))
        and entry.domain in domains
        and not entry.archived
    }


def plan(
    view: View,
    records: list[Record],
    names: Names,
    root: Path,
    projects: Mapping[str, str] | None = None,
    gone: Gone | None = None,
) -> list[Planned]:
    """Chooses each record's note before any is made, so that links can point ahead.

    `projects` has the domain of each record's folder. A note that a record has made elsewhere stays its note.
    A file that turns up at another path is taken out of `gone`.
    """
    planner, planned = _Planner(view, records, gone or {}), []
    note_ids: dict[tuple[str, str], str] = {}
    keys: set[str] = set()
    for record in records:
        give_way()
        if isinstance(record, AccountRecord):
            planned.append(planner.place_own(record))
            continue
        path = f"{root.as_posix()}/{record.file}"
        if projects and record.folder and not planner.has_made(planner.mark(record, path)):
            record.domain = projects[record.folder]
        key, digest, *_ = planner.mark(record, path)
        is_page = record.key == record.file and not record.checksum
        form = (
            id_from(record.checksum or record.body)[:8] + id_from(record.heading, *record.properties)[:4]
            if record.path
            else ""
        )
        if (key, digest) not in note_ids:
            own_key = id_from(key, digest) if key in keys else key  # two records under one id are still two
            keys.add(key)
            called = [record.title, *record.names]
            planned.append(planner.place(record, Mark(own_key, digest + form, id_from(path), JOINED)))
            note_ids[key, digest] = planned[-1].note_id
            names.add(planned[-1].note_id, record.file if is_page else None, called)
            names.lasting |= {(planned[-1].note_id, each) for each in planner.settle(planned[-1])}
        if not is_markdown(record.file):
            names.add_key(note_ids[key, digest], record.file, record.key)
    return planned


class _Planner:
    def __init__(self, view: View, records: list[Record], gone: Gone) -> None:
        self._view = view
        self._gone = gone
        self._moved: set[str] = set()
        self._titles = {title_key(each.title) for each in records}
        self._marked = view.label_values(IMPORTED)
        self._paths = view.label_values(IMPORTED_PATH)
        there = view.find(Where(has_label=IMPORTED_PATH)) if self._paths else []
        self._files = {(each.domain, folded(path)) for each in there for path in self._paths.get(each.id, ())}
        self._erased = set(view.state("erased") or ())
        self._taken: set[tuple[str, str, str]] = set()
        self._known: dict[str, list[tuple[str, Mark]]] = {}
        for note_id, values in self._marked.items():
            for mark in map(Mark.parse, values):
                self._known.setdefault(mark.key, []).append((note_id, mark))

    def mark(self, record: Record, path: str) -> Mark:
        name = self._earlier_name(record, path) if record.key == record.file else record.key
        said = astuple(replace(record, key=name, file="", line=0, file_time=None))[:_DIGESTED]
        digest = hashlib.sha256(f"{said!a}{record.checksum}".encode()).hexdigest()[:12]
        return Mark(id_from(record.domain or "", name), digest, id_from(path), JOINED)

    def has_made(self, mark: Mark) -> bool:
        made = (earlier for _, earlier in self._known.get(mark.key, []) if earlier.role == MADE)
        return any(each.origin == mark.origin or each.digest[:12] == mark.digest for each in made)

    def _earlier_name(self, record: Record, path: str) -> str:
        """A page's key is its path in the source, which may have been another folder above it last time."""
        parts, origin = path.split("/"), id_from(path)
        tails = ("/".join(parts[start:]) for start in range(len(parts)))
        for name in (record.key, *tails) if self._known else ():
            known = self._known.get(id_from(record.domain or "", name), [])
            if any(name == record.key or mark.origin == origin for _, mark in known):
                return name
        return record.key

    def place(self, record: Record, mark: Mark) -> Planned:
        known = self._known.get(mark.key, [])
        for note_id, earlier in known:
            if earlier.digest in (mark.digest, mark.digest[:12]):  # wherever the source is now
                return Planned(record, note_id, mark._replace(role=earlier.role), earlier, is_unchanged=True)
        for note_id, earlier in known:
            if earlier.origin == mark.origin:
                return Planned(record, note_id, mark._replace(role=earlier.role), earlier, is_unchanged=False)
        if record.path and (former := self._former_path(record, mark)):
            note_id, earlier = self._gone.pop(former)
            self._moved.add(note_id)
            self._files.discard((subject_slug(record.domain or ""), folded(former)))
            return Planned(record, note_id, mark._replace(role=MADE), earlier, is_unchanged=False)
        same = (
            note_id for note_id, _ in known if record.key != record.file or self._has_moved(note_id, record)
        )
        shared = next((note_id for note_id in same if self._lasts_as_long(note_id, record)), None)
        return Planned(record, shared or self._by_title(record), mark, None, is_unchanged=False)

    def settle(self, planned: Planned) -> list[str]:
        """Gives a new note its file's path; one that is there stays where it is. Returns its lasting names."""
        record, entry = planned.record, self._view.entry(planned.note_id)
        if (entry is None or entry.id in self._moved) and record.path and record.kind == "information":
            stem, suffix = posixpath.splitext(portable(record.path + ".md" * (not is_markdown(record.path))))
            paths = (f"{stem}{f' {number}' * (number > 1)}{suffix}" for number in count(1))
            domain = subject_slug(record.domain or "")
            planned.path = next(each for each in paths if (domain, folded(each)) not in self._files)
            self._files.add((domain, folded(planned.path)))
        elif planned.earlier and planned.earlier.role == MADE:
            planned.path = next(iter(self._paths.get(planned.note_id, ())), None)
        names = [
            entry.title if entry else record.title,
            *(each.value for each in record.labels if each.name == ALIAS),
        ]
        is_in_place = planned.path and file_key(planned.path).endswith(file_key(record.path or record.file))
        return [*map(title_key, names), *[record.file] * bool(is_in_place)]

    def place_own(self, record: AccountRecord) -> Planned:
        """It joins no other note, which it would make private. Its note's id is fixed, so an erasure holds."""
        note_id, when = id_from(IMPORTED, record.key), record.updated or record.file_time
        digest = hashlib.sha256(ascii(record.body).encode()).hexdigest()[:12]
        mark = Mark(note_id, digest, str(max(milliseconds(when), 0)) if when else "", MADE)
        if note_id in self._erased:
            return Planned(record, note_id, mark, None, is_unchanged=True, is_erased=True)
        for known_id, earlier in self._known.get(mark.key, []):
            is_older = (
                mark.origin.isdigit() and earlier.origin.isdigit() and int(mark.origin) < int(earlier.origin)
            )
            return Planned(record, known_id, mark, earlier, is_unchanged=is_older or earlier.digest == digest)
        if self._view.entry(note_id):  # the owner took its mark off
            return Planned(record, note_id, mark, None, is_unchanged=True)
        self._by_title(record)
        return Planned(record, note_id, mark, None, is_unchanged=False)

    def _former_path(self, record: Record, mark: Mark) -> str | None:
        """Of a file that was moved and perhaps edited, or renamed and not edited."""
        ending = f"/{posixpath.basename(record.file)}"
        namesakes = [path for path in self._gone if f"/{path}".endswith(ending)]
        others = self._gone if record.body.strip() else ()
        copies = (path for path in (*namesakes, *others) if mark.has_body_of(self._gone[path][1]))
        edits = (path for path in namesakes if self._has_moved(self._gone[path][0], record))
        return next(chain(copies, edits), None)

    def _has_moved(self, note_id: str, record: Record) -> bool:
        """Whether a file from a new place is the note's own, edited. Every folder has a README and a scan.pdf.

        So the name is not enough: the two texts must share half of their words.
        """
        if record.checksum:
            return False
        text = to_text(markup.split_header(self._view.require(note_id).content)[1])
        old, new = (set(re.findall(r"\w+", each.casefold())) for each in (text, record.body))
        return 2 * len(old & new) >= max(len(old), len(new))

    def _lasts_as_long(self, note_id: str, record: Record) -> bool:
        """One source's text must not vanish with a note that another has archived or let expire."""
        note = self._view.require(note_id)
        return note.label("expires") in (None, day_of(record.expires)) and (
            record.archived or not note.archived
        )

    def _by_title(self, record: Record) -> str:
        """Two things at a source stay two notes, though they share a title. Only a note of ours is joined."""
        titles = _titles(record)
        while True:
            title = next(titles)
            entry = (record.kind, title_key(record.domain or ""), title_key(title))
            if entry in self._taken:
                continue
            self._taken.add(entry)
            twin = self._twin(record, title)
            if twin is None and (respelled := self._respelled(record, title)):
                record.title = respelled.title
                return respelled.id
            if twin is None or not (twin in self._marked or isinstance(record, AccountRecord)):
                record.title = title
                return twin or new_id()

    def _respelled(self, record: Record, title: str) -> Entry | None:
        """Bike Repairs joins bike-repairs, and the other way round, unless the source has them as two."""
        if record.kind == "thought" or isinstance(record, AccountRecord):
            return None
        found = respellings(
            self._view, record.kind, title, record.domain, is_file_name=title == stem_of(record.file)
        )
        return next((each for each in found if title_key(each.title) not in self._titles), None)

    def _twin(self, record: Record, title: str) -> str | None:
        """The note that filing would add to."""
        if record.kind == "thought":
            return None
        return next((entry.id for entry in namesakes(self._view, record.kind, title, record.domain)), None)


def _titles(record: Record) -> Iterator[str]:
    """Without end, best first: its own, then with its folder's name, then with a number."""
    title = record.title if len(record.title) <= MAX_TITLE - 100 else record.title[: MAX_TITLE - 100] + "…"
    try:
        title = clean_title(title)
    except BrainError:
        title = "Untitled"
    yield title
    folder = posixpath.basename(posixpath.dirname(record.file) or record.folder or "")[:60]
    if folder and not isinstance(record, AccountRecord):
        yield f"{title} ({folder})"
    for number in count(2):
        yield f"{title} ({number if number < 100 else id_from(record.key, str(number))})"


def day_of(when: datetime | None) -> str | None:
    return when.date().isoformat() if when else None
