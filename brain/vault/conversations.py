"""Conversations in an export. They are never in a vault.

Each is a text file for people, which no import takes for a note, and a sidecar from which it is restored.
"""

import json
from collections import Counter
from collections.abc import Iterator
from typing import Annotated, Self, TypeVar

from pydantic import BaseModel, Field, ValidationError

from brain.caller import SYSTEM, Caller
from brain.formats.encoding import unicode_text
from brain.formats.sources import Problem, Source
from brain.formats.text import Unreadable
from brain.home import Home, Progress
from brain.policy.conversations import retention
from brain.search.conversations.tokens import chunks_of, tokens_of
from brain.store import Transaction, View
from brain.store.conversations import erasure
from brain.store.conversations.projects import KnownProject
from brain.store.conversations.writer import Head, NewMessage, Saved
from brain.transcript import Speaker
from brain.vault import naming
from brain.vault.sidecar import digest_of

_BATCH = 500_000  # characters in one transaction; other writers wait no longer than that takes
_SPEAKERS = {"user": "You", "assistant": "Assistant"}

Digest = Annotated[int, Field(ge=-(2**63), lt=2**63)]
Moment = Annotated[int, Field(ge=0, le=253_402_128_000_000)]


class _Json(BaseModel):
    @classmethod
    def read(cls, source: Source, path: str) -> Self:
        try:
            return cls.model_validate_json(unicode_text(source.read(path)))
        except ValidationError as error:
            first = error.errors()[0]
            where = ".".join(map(str, first["loc"]))
            raise Unreadable(f"{path} is damaged ({where} {first['msg']}).") from error


class _Message(BaseModel):
    origin: Digest
    fingerprint: Digest
    speaker: Speaker
    at: Moment
    text: str


class _Sidecar(_Json):
    id: str = Field(pattern=r"^[A-Za-z0-9]{1,64}$")
    source: str
    title: str
    project: str | None
    domain: str | None
    client: str
    revised: Moment
    path: str  # of the text file
    digest: str  # of the same, to tell whether a person has changed it
    abandoned: list[Digest]  # only their ids, so that an older export of the source does not bring them in
    messages: list[_Message] = Field(min_length=1)


class _Summary(_Json):
    conversations: int
    projects: list[KnownProject]
    erased: list[tuple[Digest, Moment]]


J = TypeVar("J", bound=_Json)


def files(view: View, progress: Progress) -> Iterator[tuple[str, bytes]]:
    """One conversation at a time. The sidecar leads, since it is what shows that the text file is ours."""
    found = view.conversations.find()
    for number, each in enumerate(found):
        progress(number, len(found))
        messages, day = view.conversations.originals(each), view.clock.day(each.first_at)
        about = [
            each.title,
            f"Source: {each.source}",
            *([f"Project: {each.project}"] if each.project else []),
        ]
        turns = (f"--- {_SPEAKERS[m.speaker]}, {view.clock.stamp(m.at)} ---\n{m.text}" for m in messages)
        text = "\n\n".join(["\n".join(about), *turns]) + "\n"
        sidecar = _Sidecar(
            id=each.id,
            source=each.source,
            title=each.title,
            project=each.project,
            domain=each.domain,
            client=each.client_id,
            revised=view.conversations.revised(each),
            path=naming.conversation_path(each.id, each.title, day),
            digest=digest_of(text),
            abandoned=view.conversations.abandoned(each),
            messages=[_Message(**message._asdict()) for message in messages],
        )
        yield naming.sidecar_path(each.id, naming.CONVERSATION_SIDECARS), sidecar.model_dump_json().encode()
        yield sidecar.path, text.encode()
    projects, erased = view.projects.every(), erasure.tombstones(view).fetchall()
    if found or projects or erased:
        summary = {"conversations": len(found), "projects": projects, "erased": erased}
        yield naming.CONVERSATION_SUMMARY, json.dumps(summary).encode()


def written(source: Source) -> Iterator[tuple[str, str]]:
    """The files that an earlier export made of conversations, with their digests."""
    yield naming.CONVERSATION_SUMMARY, ""
    for path in _sidecars(source):
        sidecar = _Sidecar.read(source, path)
        yield from ((path, ""), (sidecar.path, sidecar.digest))


def _sidecars(source: Source) -> list[str]:
    return [path for path in source.paths if naming.sidecar_id(path, naming.CONVERSATION_SIDECARS)]


class Restore:
    """In many transactions, which are one import in the log. It is safe to repeat."""

    def __init__(self, home: Home, caller: Caller, source: Source, *, dry_run: bool) -> None:
        self._home, self._caller, self._source, self._dry_run = home, caller, source, dry_run
        self.import_id: int | None = None  # once it has added something
        self.counts = Counter[str]()
        self.problems: list[Problem] = []

    def run(self, progress: Progress) -> None:
        paths, batch, size = _sidecars(self._source), list[tuple[_Sidecar, list[NewMessage]]](), 0
        for number, path in enumerate(paths, 1):
            progress(number, len(paths))
            if sidecar := self._read(_Sidecar, path):
                messages = [
                    NewMessage(m.origin, m.fingerprint, m.speaker, m.at, True, m.text, chunks_of(m.text))
                    for m in sidecar.messages
                ]
                batch.append((sidecar, messages))
                size += sum(len(each.text) for each in messages)
            if batch and (size > _BATCH or number == len(paths)):
                self._keep(batch)
                batch, size = [], 0
        # Last, or the tombstones of one conversation could keep out its copy, which the owner has kept.
        if paths or naming.CONVERSATION_SUMMARY in self._source.paths:
            self._take_summary(len(paths))

    def _read(self, form: type[J], path: str) -> J | None:
        try:
            return form.read(self._source, path)
        except Unreadable as error:
            self.problems.append(Problem(path, None, error.detail.replace(path, "It", 1)))
            return None

    def _keep(self, batch: list[tuple[_Sidecar, list[NewMessage]]]) -> None:
        # Straight to the store: Trilium has no part in it.
        with self._home.store.transaction(self._caller, "import") as tx:
            by = self.import_id or tx.imports.begin(tx.change_id, "Conversations from an export")
            saved = [self._save(tx, by, *each) for each in batch]
            self.counts.update(f"conversations {each.fate}" for each in saved)
            if self._dry_run or not any(each.added or each.is_renamed for each in saved):
                tx.discard()
            else:
                self.import_id = by

    def _save(self, tx: Transaction, by: int, sidecar: _Sidecar, messages: list[NewMessage]) -> Saved:
        if retention.is_past(tx, sidecar.id, max(each.at for each in messages)):
            return Saved(False, 0, 0, 0, expired=len(messages))
        title = sidecar.title
        head = Head(
            sidecar.id,
            sidecar.source,
            title,
            title,
            sidecar.project,
            sidecar.domain,
            False,
            tokens_of(title),
            sidecar.revised,
        )
        # Under its first client's name, since only that one or a client with full access may drop its branches.
        writer = tx.acting_as(Caller(sidecar.client, sidecar.client, tx.caller.grant)).conversation_writer
        saved = writer.save(head, messages, sidecar.abandoned, by)
        tx.imports.count_in(by, bool(saved.added), saved.added)
        return saved

    def _take_summary(self, present: int) -> None:
        if not (summary := self._read(_Summary, naming.CONVERSATION_SUMMARY)):
            return
        if summary.conversations > present:
            cause = f"{summary.conversations - present:,} of its conversations are missing from the export."
            self.problems.append(Problem(naming.CONVERSATION_SIDECARS, None, cause))
        if self._dry_run:
            return
        with self._home.store.transaction(SYSTEM, "import") as tx:
            erasure.add_tombstones(tx, summary.erased)
            for project in summary.projects:
                if not tx.projects.at(project.address, is_remote=project.is_remote):
                    tx.projects.save(project)
