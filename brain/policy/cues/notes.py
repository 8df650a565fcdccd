"""The notes that answer a prompt."""

from collections.abc import Callable, Iterator

from brain.kinds import SINGLETONS
from brain.policy.cues.prompt import Ask, content, stems_of, weight
from brain.search.chunks import Chunk
from brain.search.corpus import Corpus
from brain.search.ranking import shortlist
from brain.search.results import Hit, Match
from brain.store import During, Entry, View, Where

_CHUNKS = 24
_HITS = 5
# The server's own lists, and the model's remarks on itself.
_SEARCHED = Where(archived=None, without_kinds=("log", "diary", "domain", "sources"))


def matches(view: View, ask: Ask, is_in_scope: Callable[[str | None], bool]) -> list[Match]:
    """Best first, with those that no longer hold."""
    corpus = Corpus(view)
    chunks = corpus.load(list(corpus.first(shortlist.Shortlist(corpus, ask.query), _SEARCHED, _CHUNKS)))
    entries = corpus.entries({chunk.key for chunk in chunks})
    found: dict[int, Match] = {}
    for chunk in chunks:
        entry = entries[chunk.key]
        if is_in_scope(entry.domain) and _may_answer(ask, entry) and (hits := list(_hits(ask, chunk))):
            found.setdefault(chunk.key, Match(entry)).hits += hits
    for match in found.values():
        match.score = max(hit.score for hit in match.hits)
        match.hits = [hit for hit in match.hits if hit.score == match.score][:_HITS]
    return sorted(found.values(), key=lambda match: (match.entry.is_record, -match.score))


def is_current(view: View, entry: Entry) -> bool:
    return entry.status != "superseded" and bool(view.count(Where(ids=[entry.id], unexpired_on=view.today)))


def stems(match: Match) -> str:
    return stems_of(" ".join(hit.passage.text for hit in match.hits))


def stood_at(view: View, match: Match, at: int) -> bool:
    """Whether the note held its hits by then. An edit elsewhere in it does not confirm them."""
    if at >= match.entry.modified_at:
        return True
    from brain.document import to_text  # seldom needed

    last = view.log.revisions(During(note_id=match.entry.id, until=at), limit=1)
    note = view.log.note_at(match.entry.id, last[0].version) if last else None
    return note is not None and content(stems(match)) <= content(stems_of(to_text(note.content)))


def passages(view: View, match: Match, ask: Ask, room: int) -> str:
    """Its hits, after whatever was written later."""
    from brain.policy.read import corrections  # most prompts get no cue, and need not load it

    note_id = match.entry.id
    direct = [edge.source for edge in view.edges(target=note_id) if edge.name in ("corrects", "supersedes")]
    later = {*direct, *Corpus(view).replacements([note_id]).get(note_id, ())}
    successors = view.find(Where(ids=later, unexpired_on=view.today))
    sought = [term.word for term in ask.query.terms]
    (shown,) = corrections.choose(view, [match], [successors], [0], room, sought, evenly=True).passages
    return " ".join(shown).replace("cut: raise maxChars", "cut").replace(", or raise maxChars", "")


def _may_answer(ask: Ask, entry: Entry) -> bool:
    """A record says only what was once so, and a session starts with the singletons."""
    if entry.is_record:
        return ask.is_question and ask.is_of_past
    return ask.is_question or entry.kind not in SINGLETONS


def _hits(ask: Ask, chunk: Chunk) -> Iterator[Hit]:
    head, asked = chunk.head.replace("\n", " "), content(stems_of(ask.text))
    is_named = ask.names(stems_of(chunk.title))
    for position, (passage, own, frame) in enumerate(
        zip(chunk.passages, chunk.stems, chunk.frames, strict=True)
    ):
        whole = f"{head}{frame}{own}"
        is_answer = ask.is_answered_by(whole) or (ask.is_all_in(whole) and weight(ask.held(whole)) >= 1)
        if content(own) - asked and (is_answer or is_named or ask.shares_identifier(own)):
            yield Hit(ask.share(whole), chunk.id, position, passage)
