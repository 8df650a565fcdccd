"""What `recall` finds in documents, and how that shares a reply with the notes.

Notes come first if one answers the query, if the best one's title matches, or with `orderBy`. Documents then get a
third of the reply and two of its results, or more if the notes leave room.
"""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from brain.hints import needing
from brain.policy.conversations.hits import _strength
from brain.policy.conversations.merging import Fit, _shared
from brain.policy.read.results import Facts, Result, Shown
from brain.search import excerpts, pattern_scan
from brain.search.chunks import stemmed
from brain.search.conversations.weights import WEIGHTS
from brain.search.corpus import Corpus
from brain.search.documents.corpus import DocumentCorpus
from brain.search.finder import Finder
from brain.search.patterns import Pattern
from brain.search.query import Query, parse
from brain.search.results import Match
from brain.search.semantic.meaning import Meaning
from brain.store import View, Where
from brain.store.search.documents import File

if TYPE_CHECKING:
    from brain.policy.recall import Search

HINT = needing("attach", "attach(noteId, title, page) reads a file's page.")

# A long document holds some words of any query, so it must show more than a note.
_LEAST_STRENGTH = 0.5
_NOTE_LEAD = 0.4  # a note that is no weaker than the best document by more than this comes first
_WEAKEST = 3.0  # points below its note's best passage in a document
_BESIDE_NOTE = 2  # places, when a note answers
_LEAST_ROOM = 1300  # characters that they may then take, which hold a long passage


@dataclass
class Hits:
    matches: list[Match] = field(default_factory=list)  # one for each note, best first
    answering: set[str] = field(default_factory=set)  # the ids of the notes whose own text comes before them
    caveat: str | None = None


def find(
    view: View,
    search: "Search",
    sought: Query | Pattern,
    where: Where,
    notes: list[Match],
    meaning: Meaning | None,
) -> Hits:
    files = [] if search.titles_only else view.documents.files(where, search.order or "updated desc")
    if files and search.as_of:
        return Hits(caveat="Attached documents are not searched with asOf.")
    waiting = len({file.document for file in files if file.pages is None})
    hits = Hits(caveat=f"Documents still being read, so not yet searched: {waiting}." if waiting else None)
    if not any(file.chunks for file in files):
        return hits
    corpus = DocumentCorpus(view, files, _fitness(view, files, search.query))
    enough = 0.0
    if not isinstance(sought, Query):
        found = pattern_scan.scan(corpus, sought, where, search.limit, "updated desc").matches
    elif any(term.is_essential for term in sought.terms):
        query = parse(sought.text, view.now.date())  # without the guesses at typos that the notes led to
        found = (
            Finder(view, query, meaning, search.fuzzy, search.room, corpus).best(where, search.limit).matches
        )
        least = max(
            _LEAST_STRENGTH, WEIGHTS.same_subject * max(map(_strength, [*notes, *found]), default=0.0)
        )
        found = [each for each in found if each.matched_by & {"body", "meaning"} and _strength(each) >= least]
        enough = min(WEIGHTS.note_answers, max(map(_strength, found), default=0.0) - _NOTE_LEAD)
    else:
        return hits
    for match in found:
        best = (hit for hit in match.hits if hit.score >= match.hits[0].score - _WEAKEST)
        hits.matches.append(replace(match, hits=list(map(corpus.located, best))))
        match.matched_by.add("document")
    hits.answering = {each.entry.id for each in notes if search.order or _strength(each) >= enough}
    # A note says little, so its title is a surer sign than all the words that some page of a manual holds.
    hits.answering |= {each.entry.id for each in notes[:1] if "title" in each.matched_by}
    view.asked.update(each.entry.id for each in found)  # Trilium does not announce a changed file
    return hits


def _fitness(view: View, files: list[File], query: str) -> Callable[[File], tuple[bool, int]]:
    """Of a note to show a shared file under: one that is current, and then one that the query names."""
    notes, holders = Corpus(view), Counter(file.document for file in files)
    entries = notes.entries({file.key for file in files if holders[file.document] > 1})
    replaced = notes.replacements([each.id for each in entries.values()])
    current = {key for key, each in entries.items() if not (each.archived or each.id in replaced)}
    stems = set(stemmed([query])[0].split())
    return lambda file: (file.key in current, len(stems.intersection(file.head.split())))


def merge(
    hits: Hits, facts: Callable[[Match], Facts], sought: list[str], of_others: Fit, limit: int, budget: int
) -> Shown:
    """A note that is shown for its own text takes its documents' passages after its own."""

    def of_documents(places: int, room: int) -> Shown:
        if not (offered := hits.matches[:places]):
            return Shown([], True)
        if hits.answering - {each.entry.id for each in offered}:
            room = min(room, max(budget // 3, _LEAST_ROOM))
        heads = list(map(facts, offered))
        overheads = [excerpts.json_size({**each, "passages": []}) + 1 for each in heads]
        texts, is_whole, _ = excerpts.choose(offered, overheads, room, sought, evenly=False)
        results: list[Result] = [{**head, "passages": own} for head, own in zip(heads, texts, strict=False)]
        return Shown(results, is_whole and not any(each.is_partial for each in offered))

    if hits.answering:
        others, filed = _shared(
            of_others, of_documents, limit, min(_BESIDE_NOTE, limit - 1), budget, budget // 3
        )
    else:
        filed, others = _shared(of_documents, of_others, limit, limit // 2, budget, budget // 3)
    own = {_key(each): each["passages"] for each in others.results}
    ahead = max((at + 1 for at, (each, _) in enumerate(own) if each in hits.answering), default=0)
    results: dict[tuple[str, str | None], Result] = {}
    for each in (*others.results[:ahead], *filed.results, *others.results[ahead:]):
        results.setdefault(_key(each), each)
    for each in filed.results:
        results[_key(each)] = {
            **results[_key(each)],
            "passages": [*own.get(_key(each), ()), *each["passages"]],
        }
    return Shown(list(results.values()), others.is_whole and filed.is_whole)


def _key(result: Result) -> tuple[str, str | None]:
    return result["id"], result.get("space")
