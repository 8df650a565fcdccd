"""The user's own messages that are near a query in meaning.

The assistant's are many times longer, and not embedded. The reranker reads no message.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from typing import TYPE_CHECKING

from brain.search.conversations.passages import Said
from brain.search.conversations.weights import WEIGHTS
from brain.search.query import Query
from brain.search.results import KEYWORDS_ONLY
from brain.store.conversations.search import Chunk, MessageSearch, Scope

if TYPE_CHECKING:
    from brain.search.semantic.meaning import Asked, Meaning

_ROUGHLY_NEAR = 200  # messages, whose vectors are read in full


class Nearness:
    """If the model or its vectors fail, it finds nothing, and `caveat` says so."""

    def __init__(self, search: MessageSearch, meaning: "Meaning", query: Query, scope: Scope) -> None:
        self._search, self._meaning, self._scope = search, meaning, scope
        self._asked: Asked | None = None
        self.caveat: str | None = None
        with self._guarded():
            self._asked = None if query.is_exact else meaning.ask(query, of_messages=True)

    def closest(self, count: int, least: float) -> list[Chunk]:
        """The opening chunks of those in scope that say as much as a coverage of `least`, closest first."""
        rough: dict[Chunk, int] = {}
        for fingerprints in self._nearest():
            rough |= self._search.by_fingerprint(fingerprints, self._scope)
            if len(rough) >= max(count, _ROUGHLY_NEAR):
                break
        least = max(WEIGHTS.faintly_alike, least / WEIGHTS.likeness_as_coverage)
        near = {chunk: each for chunk, each in self._likeness(rough).items() if each >= least}
        return sorted(near, key=lambda chunk: (-near[chunk], -chunk.at))[:count]

    def weighed(self, found: list[Said]) -> list[Said]:
        """With their likeness added to their scores. A message in a language that the model does not read has none."""
        if not (asked := self._asked):
            return found
        own = [said for said in found if said.chunk.speaker == "user" and asked.reads(said.text)]
        fingerprints = self._search.fingerprints({said.chunk.message for said in own})
        likeness = self._likeness({said.chunk: fingerprints[said.chunk.message] for said in own})
        for said in own:
            said.likeness = max(likeness.get(said.chunk, 0.0), 0.0)
            said.score += WEIGHTS.meaning * said.likeness
            said.matched_by |= {"meaning"} if said.likeness >= WEIGHTS.alike else set()
        return found

    def _nearest(self) -> Iterator[list[int]]:
        with self._guarded():
            nearest = iter(self._asked.nearest() if self._asked else ())
            while some := list(islice(nearest, _ROUGHLY_NEAR)):
                yield some

    def _likeness(self, fingerprints: dict[Chunk, int]) -> dict[Chunk, float]:
        parts: dict[int, list[float]] = {}
        with self._guarded():
            parts = self._asked.likeness(set(fingerprints.values())) if self._asked else {}
        return {chunk: max(parts[each]) for chunk, each in fingerprints.items() if each in parts}

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # noqa: BLE001 (keywords can still answer, and the reply says so)
            self._meaning.failed(error)
            self._asked, self.caveat = None, KEYWORDS_ONLY
