"""Which notes match a query only by chance."""

import re

from brain.search.chunks import Chunk
from brain.search.corpus import Corpus
from brain.search.query import Query
from brain.search.ranking import bm25
from brain.search.ranking.weights import WEIGHTS
from brain.search.text import boilerplate
from brain.search.text.words import is_unspaced
from brain.store import Entry

# How a model speaks of the owner, whose notes say "I".
_OWNER = re.compile(r"users?|owners?|(?:be)?nutzer(?:in)?|utilisat(?:eur|rice)|usuari[oa]|пользовател\w+")


def is_scaffolding(query: Query, chunk: Chunk, entry: Entry) -> bool:
    """Whether it is a note that only the server wrote, and the query does not ask for it by its title."""
    if query.titles_only or not boilerplate.is_scaffold(entry) or any(map(any, chunk.passages)):
        return False
    essential = [[f" {form} " for form in term.forms] for term in query.terms if term.is_essential]
    title = chunk.head.partition("\n")[0]
    is_titled = any(form in title for forms in essential for form in forms)
    is_all = all(any(form in chunk.head for form in forms) for forms in essential)
    return query.is_question or not (is_titled and is_all)


def unknown_words(corpus: Corpus, query: Query) -> list[str]:
    """Those that no note holds. In a script without spaces, most pairs of characters are no word."""
    terms = (term for term in query.terms if term.is_essential and not corpus.count(*term.forms))
    return [term.word for term in terms if not (is_unspaced(term.word) or _OWNER.fullmatch(term.word))]


def is_own(corpus: Corpus, query: Query) -> bool:
    """Whether it is about the asker's affairs, and not about a thing, such as "my boat", that no note knows."""
    return query.is_personal and all(corpus.count(*term.forms) for term in query.terms if term.is_subject)


def is_chance(
    corpus: Corpus, query: Query, evidence: list[bm25.Evidence], embedded: list[bool], is_own: bool
) -> bool:
    """Whether the query has a word that no note holds, and the notes share only one other word with it."""
    if query.days or query.titles_only or corpus.size < WEIGHTS.some_notes:
        return False
    return bool(unknown_words(corpus, query)) and not any(
        words.essential > 1
        or words.named
        or _is_filed(query, words)
        or _stands_out(words, is_embedded, is_own)
        for words, is_embedded in zip(evidence, embedded, strict=True)
    )


def _is_filed(query: Query, words: bm25.Evidence) -> bool:
    """Whether a question for a list, or about the asker, names its topic or domain."""
    return bool(words.essential and "topic" in words.places and (query.breadth or query.is_personal))


def _stands_out(words: bm25.Evidence, is_embedded: bool, is_own: bool) -> bool:
    """Where meaning cannot tell, a word gets more benefit of the doubt."""
    is_titled = not words.places.isdisjoint(("title", "topic"))
    if words.coverage >= (WEIGHTS.covered_if_own if is_own else WEIGHTS.covered_by_one):
        return is_titled or words.has_subject or (words.is_only and not is_embedded)
    return is_titled and not is_embedded and words.coverage >= WEIGHTS.covered_by_title


def is_sure(query: Query, words: bm25.Evidence, near: float) -> bool:
    if query.titles_only:
        return not words.places.isdisjoint(("title", "topic"))
    if near > WEIGHTS.close_in_time and (words.telling or not any(term.is_essential for term in query.terms)):
        return True
    if words.named >= WEIGHTS.well_known or max(words.nearby) >= WEIGHTS.well_covered:
        return True
    return words.telling and not query.is_question and (bool(words.named) or len(query.terms) <= 2)


def may_answer(query: Query, words: bm25.Evidence, alike: float | None, least: float, is_own: bool) -> bool:
    if query.titles_only:
        return False
    if (
        words.named
        or (words.telling and not query.is_question)
        or (query.breadth and _is_filed(query, words))
    ):
        return True
    if alike is None:
        covered = WEIGHTS.covered_if_own if is_own else WEIGHTS.covered
        return words.telling and max(words.nearby) >= (
            covered if len(query.terms) <= 4 else WEIGHTS.covered_if_long
        )
    return (
        alike >= least
        or words.coverage >= WEIGHTS.covered_if_unalike
        or alike + words.coverage * WEIGHTS.coverage_as_likeness >= WEIGHTS.covered_and_alike
    )
