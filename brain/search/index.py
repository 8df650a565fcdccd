"""Keeping the word index in step with the notes. It is derived from them, and rebuilt when its format changes."""

import json
import zlib
from collections.abc import Iterator
from typing import NamedTuple

from brain import deferral
from brain.document.segments import segments
from brain.search import chunks
from brain.search.chunks import Names
from brain.search.text.passages import Outline, Passage, html_blocks, plain_blocks
from brain.search.text.snowball import stamped
from brain.store import Note, rows
from brain.store.database import Connection
from brain.store.search import tables

FORMAT = 7  # raise it whenever passages, words, stems or tokens change
CHUNK_SIZE = 7000  # characters

_FEW = 2  # chunks: an edit of no more uses their stems again
_PARSED_AT_ONCE = 200_000  # characters, since a tree takes many times the memory of its text
_TEXT_TYPES = ("text", "book", "code", "mermaid")


class _Run(NamedTuple):
    """A stretch of the body and its chunks, remembered so that an edit redoes only what it touched."""

    start: int
    end: int
    before: Outline
    after: Outline
    digests: list[int]


class SearchIndex:
    def is_current(self, connection: Connection) -> bool:
        return tables.has_format(connection, stamped(FORMAT))

    def rebuild(self, connection: Connection) -> None:
        tables.recreate(connection, stamped(FORMAT))
        for key, note in rows.every(connection):
            self._update(connection, key, note, None)

    def update(self, connection: Connection, key: int, note: Note, before: Note | None) -> None:
        self._update(connection, key, note, before)
        if "thread" in (note.kind, before and before.kind) and (
            not before or (before.kind, before.title) != (note.kind, note.title)
        ):
            for child_key, child in rows.every(connection, parent=note.id):
                self._update(connection, child_key, child, None)

    def _update(
        self,
        connection: Connection,
        key: int,
        note: Note,
        before: Note | None,
        names: Names | None = None,
    ) -> None:
        names = names or _names(connection, note)
        fingerprint = _fingerprint(names, note)
        row = tables.indexed_note(connection, key)
        if row and row.fingerprint == fingerprint:
            return
        old_body, old_runs = "", "[]"
        if row and before and row.fingerprint == _fingerprint(names, before) and before.type == note.type:
            old_body, old_runs = _body(before), row.runs
        basis = (names, note.is_html, _body(note), old_body, old_runs)
        runs, fresh = deferral.computed(basis, lambda: _divide(note, names, old_body, _runs(old_runs)))
        wanted = {digest for run in runs for digest in run.digests}
        stored = tables.chunks_of(connection, key)
        gone = [chunk_id for digest, chunk_id in stored.items() if digest not in wanted]
        new = {digest: passages for digest, passages in fresh.items() if digest not in stored}
        reused = tables.chunk_rows(connection, gone) if gone and len(gone) <= _FEW >= len(new) else []
        earlier = list(map(chunks.Chunk.from_row, reused))
        _delete(connection, gone)
        for digest, body, tokens in deferral.computed((_rows, *new), lambda: _rows(names, new, earlier)):
            tables.add_chunk(connection, key, digest, body, tokens)
        tables.save_note(connection, key, tables.IndexedNote(fingerprint, json.dumps(runs)))

    def remove(self, connection: Connection, key: int) -> None:
        thread = tables.thread_id(connection, key)
        for child_key, child in rows.every(connection, parent=thread) if thread else ():
            self._update(connection, child_key, child, None, _names(connection, child)._replace(thread=""))
        _delete(connection, list(tables.chunks_of(connection, key).values()))
        tables.delete_note(connection, key)

    def problems(self, connection: Connection) -> list[str]:
        """Where the index and the notes disagree, in sentences. Only reads; `rebuild` mends them all."""
        if not self.is_current(connection):
            return ["The search index is missing or has another format."]
        stale = 0
        for key, note in rows.every(connection):
            row = tables.indexed_note(connection, key)
            stale += (
                row is None
                or row.fingerprint != _fingerprint(_names(connection, note), note)
                or {digest for run in json.loads(row.runs) for digest in run[4]}
                != tables.chunks_of(connection, key).keys()
            )
        strays = tables.strays(connection)
        counts = {
            "Notes that the search index lacks or holds out of date": stale,
            "Deleted notes that are still in the search index": strays.deleted_notes,
            "Full-text rows that are missing or left over": strays.text_rows,
        }
        return [f"{what}: {count}." for what, count in counts.items() if count]


def _names(connection: Connection, note: Note) -> Names:
    slugs = " ".join([*note.values("topic"), *note.values("domain")])
    spelled = slugs.replace("-sharp", "#").replace("-plus", "+")
    thread = ""
    # With a domain or a second parent of its own, it may have readers who must not learn the thread's title.
    if note.kind == "threadEntry" and len(note.parents) == 1 and not note.label("domain"):
        thread = tables.thread_title(connection, note.parents[0])
    return Names(
        "\n".join([note.title, *note.values("alias")]),
        slugs if spelled == slugs else f"{slugs} {spelled}",
        thread,
        (note.label("domain") or "").replace("-", " "),
    )


def _body(note: Note) -> str:
    return note.content if note.type in _TEXT_TYPES and not note.protected else ""


def _fingerprint(names: Names, note: Note) -> int:
    body = _body(note).encode("utf-8", "replace")
    return chunks.digest_of(names, note.type, len(body), zlib.crc32(body), zlib.adler32(body))


def _runs(stored: str) -> list[_Run]:
    return [_Run(run[0], run[1], _outline(run[2]), _outline(run[3]), run[4]) for run in json.loads(stored)]


def _outline(stored: list[tuple[int, str]]) -> Outline:
    return tuple((level, title) for level, title in stored)


def _divide(
    note: Note, names: Names, old_body: str, known: list[_Run]
) -> tuple[list[_Run], dict[int, list[Passage]]]:
    """The body's runs, and the passages of those that had to be parsed, by their chunk's digest."""
    body = _body(note)
    runs: list[_Run] = []
    fresh: dict[int, list[Passage]] = {}

    def reached() -> tuple[int, Outline]:
        return (runs[-1].end, runs[-1].after) if runs else (0, ())

    def close(end: int, after: Outline, passages: list[Passage]) -> None:
        made = {chunks.digest_of(names, group): group for group in groups(passages)}
        fresh.update(made)
        start, before = reached()
        runs.append(_Run(start, end, before, after, list(made)))

    def parse_until(end: int) -> None:
        offset = reached()[0]
        deferral.charge(end - offset)
        for segment in segments(body[offset:end]) if note.is_html and end - offset > _PARSED_AT_ONCE else ():
            if offset + segment.start - reached()[0] > _PARSED_AT_ONCE:
                parse(offset + segment.start)
        parse(end)

    def parse(end: int) -> None:
        offset, outline = reached()
        waiting: list[Passage] = []
        after_heading = False
        for block in (html_blocks if note.is_html else plain_blocks)(body[offset:end], outline):
            size = offset + block.start - reached()[0]
            if (
                waiting
                and not after_heading
                and size >= (CHUNK_SIZE // 2 if block.is_heading else CHUNK_SIZE)
            ):
                close(offset + block.start, outline, waiting)
                waiting = []
            waiting += block.passages
            outline, after_heading = block.outline, block.is_heading
        if end > offset:
            close(end, outline, waiting)

    misses = 0
    for run in known[:-1]:  # the last one is still filling
        if run.end - run.start < CHUNK_SIZE // 2 or misses > 8:
            continue
        start = body.find(old_body[run.start : run.end], reached()[0])
        if start < 0 or body.rfind("<", 0, start) > body.rfind(">", 0, start):
            misses += 1
            continue
        parse_until(start)
        if reached()[1] == run.before:
            runs.append(run._replace(start=start, end=start + run.end - run.start))
    parse_until(len(body))
    if not any(run.digests for run in runs):  # an empty note is still found by its title
        close(len(body), (), [Passage("", "")])
    return runs, fresh


def groups(passages: list[Passage]) -> Iterator[list[Passage]]:
    """One group, unless a huge table, list or code block has made the run long."""
    start = size = 0
    for position, passage in enumerate(passages):
        if size > CHUNK_SIZE + 1000:
            yield passages[start:position]
            start, size = position, 0
        size += len(passage.text) + 10
    if passages:
        yield passages[start:]


def _rows(
    names: Names, new: dict[int, list[Passage]], earlier: list[chunks.Chunk]
) -> list[tuple[int, bytes, str]]:
    deferral.charge(len(new) * CHUNK_SIZE)
    built = (chunks.build(0, digest, names, passages, earlier) for digest, passages in new.items())
    return [(chunk.digest, chunk.body, chunk.tokens()) for chunk in built]


def _delete(connection: Connection, ids: list[int]) -> None:
    stored = tuple(tables.chunk_rows(connection, ids)) if ids else ()

    def tokens() -> list[str]:
        deferral.charge(len(stored) * CHUNK_SIZE)
        return [chunks.Chunk.from_row(row).tokens() for row in stored]

    for (chunk_id, *_), text in zip(stored, deferral.computed((_delete, stored), tokens), strict=True):
        tables.delete_chunk(connection, chunk_id, text)
