"""From a transcript to a stored conversation. Imports and hooks both come through here."""

import textwrap
from collections.abc import Sequence
from typing import NamedTuple

from brain.clock import milliseconds
from brain.policy.conversations import projects, retention
from brain.policy.core import domains
from brain.policy.core.secrets import redacted
from brain.search.conversations.tokens import chunks_of, tokens_of
from brain.store import Transaction
from brain.store.conversations.writer import CAPTURE, Head, NewMessage, Saved, digest
from brain.store.keys import conversation_id as conversation_id
from brain.transcript import Transcript, storable

_LONGEST_TITLE = 200
_OPENING_WORDS = 70  # characters of the first message, for a conversation with no title
_LAST_MOMENT = 253_402_128_000_000  # two days before the calendar ends


class Prepared(NamedTuple):
    transcript: Transcript
    title: str | None
    messages: Sequence[NewMessage]
    secrets: int  # that were redacted


def prepare(transcript: Transcript, now: int) -> Prepared:
    """The slow part, which needs no transaction. A message with no time takes its neighbour's."""
    times = (transcript.at, *(each.at for each in transcript.messages))
    last = next(filter(_is_moment, times), None) or now
    messages: dict[int, NewMessage] = {}
    secrets = 0
    for message in transcript.messages:
        text, found = redacted(storable(message.text))
        is_timed = _is_moment(message.at)
        last = (is_timed and message.at) or last
        if text.strip():
            secrets += found
            origin, fingerprint = digest(message.id), digest(transcript.source, message.id, message.at, text)
            messages[origin] = NewMessage(
                origin, fingerprint, message.speaker, last, is_timed, text, chunks_of(text)
            )
    title = _line(redacted(storable(transcript.title or ""))[0], _LONGEST_TITLE)
    return Prepared(transcript._replace(messages=()), title or None, list(messages.values()), secrets)


def keep(tx: Transaction, prepared: Prepared, *, by: int = CAPTURE, domain: str | None = None) -> Saved:
    """Safe to repeat. `by` is an import's id, and `domain` takes the place of the transcript's own project."""
    transcript = prepared.transcript
    last_at = max((each.at for each in prepared.messages), default=None)
    if last_at and retention.is_past(tx, conversation_id(transcript.source, transcript.id), last_at):
        return Saved(False, 0, 0, 0, expired=len(prepared.messages))
    name, slug = None, None
    if domain:
        name, slug = domain, domains.slug_of(tx, domain)
    elif transcript.project and prepared.messages:
        name, slug = projects.register(tx, transcript.project)
    opening = next((each.text for each in prepared.messages if each.speaker == "user"), "")
    fallback = _line(opening, _OPENING_WORDS) or "Untitled"
    head = Head(
        conversation_id(transcript.source, transcript.id),
        transcript.source,
        prepared.title,
        fallback,
        name,
        slug,
        transcript.is_copied,
        tokens_of(prepared.title or fallback),
        (_is_moment(transcript.revised) and transcript.revised) or 0,
    )
    saved = tx.conversation_writer.save(head, prepared.messages, list(map(digest, transcript.abandoned)), by)
    if by != CAPTURE:
        tx.imports.count_in(by, bool(saved.added), saved.added)
    return saved


def prepare_and_keep(tx: Transaction, transcript: Transcript) -> Saved:
    return keep(tx, prepare(transcript, milliseconds(tx.now)))


def _is_moment(at: int | None) -> bool:
    return at is not None and 0 < at < _LAST_MOMENT


def _line(text: str, most: int) -> str:
    lines = textwrap.wrap(" ".join(text[: 4 * most].split()), most)
    return "".join(lines[:1]) + "…" * (len(lines) > 1)
