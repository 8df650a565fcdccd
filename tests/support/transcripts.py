"""Conversations for tests, stored as a hook or an import stores them."""

from datetime import UTC, datetime

from brain.caller import OWNER
from brain.clock import milliseconds
from brain.policy.conversations import intake
from brain.transcript import Message, Transcript


def chat(name, *texts, day="2026-02-10", source="claude.ai", **fields):
    """The user says the first text, and they take turns, a minute apart. A message's id is its text."""
    start = milliseconds(datetime.fromisoformat(f"{day}T10:00").replace(tzinfo=UTC))
    messages = [
        Message(text, "assistant" if turn % 2 else "user", text, start + 60_000 * turn)
        for turn, text in enumerate(texts)
    ]
    return Transcript(source, name, messages, **{"title": name, **fields})


def capture(home, transcript, caller=OWNER):
    """Gives the conversation's id."""
    home.write(caller, "capture", lambda tx: intake.prepare_and_keep(tx, transcript))
    return intake.conversation_id(transcript.source, transcript.id)


def import_chats(home, *transcripts, caller=OWNER, domain=None):
    """Gives the change's id."""

    def keep(tx):
        by = tx.imports.begin(tx.change_id, "Chats")
        for transcript in transcripts:
            intake.keep(tx, intake.prepare(transcript, milliseconds(tx.now)), by=by, domain=domain)
        return tx.change_id

    return home.write(caller, "import", keep)


def said(home, caller=OWNER):
    """The texts of every conversation, by title."""

    def read(view):
        found = view.conversations
        return {each.title: [message.text for message in found.messages(each)] for each in found.find()}

    return home.read(caller, read)
