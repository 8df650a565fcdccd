"""Erasing for good the mentions that the owner chose. No tool does."""

from collections.abc import Collection, Mapping
from dataclasses import replace

from brain.policy.conversations.erase import erase_batch
from brain.policy.core import layout
from brain.policy.forgetting import mentions
from brain.policy.forgetting.mentions import Found, Mention
from brain.policy.forgetting.names import Names
from brain.policy.history import seals
from brain.policy.history.erase import erase, held_by
from brain.search.conversations.index import unindex_messages
from brain.store import EVERYTHING, Note, Transaction, View, erasure
from brain.store.conversations import erasure as conversations
from brain.store.conversations.reader import Among
from brain.store.keys import id_from


def whole(view: View, found: Found) -> tuple[str, int] | None:
    """A key for all of it, which changes when it does, and how many notes it holds. None if it must stay."""
    if found.kind == "conversation":
        return id_from(str(conversations.last_message_of(view, found.id))), 0
    if found.is_derived or layout.place_of(view, found.id):
        return None
    held = held_by(view, found.id)
    versions = sorted(f"{each.id} {each.version}" for each in view.find(replace(EVERYTHING, ids=held)))
    return id_from(*versions), len(held) - 1


def separable(found: Found, mention: Mention) -> bool:
    """Whether it can go alone. A note needs its title, and without its domain other clients could see it."""
    if found.kind == "conversation":
        return mention.place != "label"
    is_own = mention.place == "title" or (mention.place == "label" and mention.text.startswith("domain: "))
    return not (is_own and mention in found.present)


def erase_chosen(tx: Transaction, names: Names, chosen: Mapping[str, Collection[str]]) -> int:
    """`chosen` has keys, by the id of their note or conversation. Returns how many still stood for something."""
    count, doomed = 0, []
    # All is looked up first, since erasing one note changes others.
    every = [
        each
        for holder in chosen
        if (
            each := mentions.in_note(tx, holder, names)
            or next(mentions.in_conversations(tx, names, holder), None)
        )
    ]
    for found, entire in [(each, whole(tx, each)) for each in every]:
        keys = chosen[found.id]
        parts = [
            each for each in (*found.present, *found.earlier) if each.key in keys and separable(found, each)
        ]
        count += len(parts)
        if entire and entire[0] in keys:
            doomed.append(found)
        elif parts and found.kind == "conversation":
            _erase_messages(tx, found.id, parts)
        elif parts:
            _erase_passages(tx, found.id, names, {each.key for each in parts})
    for found in doomed:
        if found.kind == "conversation":
            erase_batch(tx, Among(ids=[found.id]), for_good=True)
        elif found.id not in seals.erased_ids(tx) or tx.entry(found.id):
            erase(tx, found.id)
    if count or doomed:
        erasure.erase_from_bookkeeping(tx, names.are_in, [each.id for each in every])
    return count + len(doomed)


def _erase_messages(tx: Transaction, conversation_id: str, parts: list[Mention]) -> None:
    keys = [each.message for each in parts if each.message]
    unindex_messages(tx, keys)
    conversations.erase_messages(tx, conversation_id, keys)
    if any(each.place == "title" for each in parts):
        conversations.erase_title(tx, conversation_id, erasure.ERASED_TITLE)
    if not conversations.last_message_of(tx, conversation_id):
        erase_batch(tx, Among(ids=[conversation_id]), for_good=True)


def _erase_passages(tx: Transaction, note_id: str, names: Names, keys: set[str]) -> None:
    def without(version: Note) -> Note:
        rest = mentions.without(version, names, keys)
        return replace(rest, title=now.title) if now and rest.title != version.title else rest

    if now := tx.get(note_id):
        # As the server, or today's log would list the note, and perhaps its title, anew.
        saved = tx.system.save(without(now))
        if now.is_record and saved.content != now.content:
            seals.follow_erasure(tx, now, saved)
    erasure.erase_from_all_versions(tx, note_id, without)
