"""From a pattern to what was said, by reading each message."""

from brain.search.conversations.passages import LONG, USUAL, Said
from brain.search.patterns import Pattern
from brain.store import View
from brain.store.conversations.reader import Among
from brain.store.conversations.search import Scope
from brain.store.where import Order

MOST_SCANNED = 50_000_000  # characters
_PER_CONVERSATION = 20


def scan(
    view: View, pattern: Pattern, scope: Scope, order: Order, limit: int, *, titles_only: bool
) -> tuple[list[Said], int]:
    """The messages of the first conversations that match, and how many conversations were left unread."""

    def worths(text: str) -> list[float]:
        return [float(bool(pattern.search(text)))]

    found: list[Said] = []
    scanned = 0
    conversations = view.conversations.find(Among(keys=(keys := view.said.keys(scope, order))))
    by_key = {each.key: each for each in conversations}
    for position, key in enumerate(keys):
        if scanned > MOST_SCANNED:
            return found, len(keys) - position
        is_titled = bool(pattern.search(by_key[key].title))
        messages = view.said.whole(key, scope) if is_titled or not titles_only else []
        scanned += sum(len(text) for _, text in messages)
        matching = [
            (chunk, text, max(match.start() - USUAL // 2, 0) if len(text) > LONG else 0)
            for chunk, text in ([] if titles_only else messages)
            if (match := pattern.search(text))
        ] or [(chunk, text, 0) for chunk, text in messages[:is_titled]]
        for chunk, text, start in matching[:_PER_CONVERSATION]:
            said = Said(
                by_key[key], chunk._replace(start=start), text[start : start + LONG], len(text) > start + LONG
            )
            said.worths, said.matched_by = worths, frozenset(["regex"])
            found.append(said)
        if (limit := limit - bool(matching)) < 0:
            break
    return found, 0
