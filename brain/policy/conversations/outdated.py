"""The notes that must come before a message, because they took up what it says and were written to since."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from brain.search import chunks
from brain.search.conversations.passages import Said
from brain.search.corpus import Corpus
from brain.search.finder import Finder
from brain.search.query import GRAMMAR_WEIGHT, parse
from brain.search.results import Match
from brain.store import Entry, View, Where

_MESSAGES, _NOTES, _PASSAGES, _FORMER = 3, 6, 3, 20  # of each, the first so many are compared
_LEAST_SHARED = 2  # words, which must also be half of the shorter text's


def later_notes(view: View, finder: Finder, where: Where, said: Sequence[Said]) -> list[str]:
    """Their ids. A terse note may hold too little of the query to be found by itself."""
    matches = finder.best_by_words(replace(where, archived=None, records=False), _NOTES, "none")
    chains = Corpus(view).replacements([match.entry.id for match in matches])
    found = []
    for match in matches:
        chain = chains.get(match.entry.id)
        entry = view.entry(chain[-1]) if chain else match.entry
        if entry and (earlier := [each for each in said[:_MESSAGES] if _is_before(view, each, entry)]):
            messages = [_stems(view, each.passage()) for each in earlier]
            texts = (_stems(view, text) for text in _texts(view, match))
            if any(_is_alike(text, message) for text in texts for message in messages):
                found.append(entry.id)
    return list(dict.fromkeys(found))


def _is_before(view: View, said: Said, entry: Entry) -> bool:
    return said.chunk.at <= entry.modified_at and view.clock.day(said.chunk.at) <= entry.updated


def _texts(view: View, match: Match) -> Iterator[str]:
    yield from (hit.passage.text for hit in match.hits[:_PASSAGES])
    yield from (row.text for row in view.past.passages(match.entry.id)[:_FORMER])


def _stems(view: View, text: str) -> set[str]:
    terms = parse(chunks.unmarked(text).replace('"', " "), view.now.date()).terms
    return {term.stems for term in terms if term.weight > GRAMMAR_WEIGHT}


def _is_alike(one: set[str], other: set[str]) -> bool:
    return len(one & other) >= max(_LEAST_SHARED, min(len(one), len(other)) / 2)
