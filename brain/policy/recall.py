"""`recall`: which notes, conversations and documents may be found, and what a result shows.

The first result's title, and its lines on what was replaced or left out, are never cut, so they can exceed a small
`maxChars`.
"""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import re2

from brain.errors import BrainError
from brain.kinds import SINGLETONS
from brain.policy.conversations import hits, outdated
from brain.policy.conversations.merging import merge
from brain.policy.core.domains import slug_of, unknown_subject
from brain.policy.core.paging import MOST_CHARS, ROOM, USUAL_BYTES, weight
from brain.policy.documents import hits as documents
from brain.policy.past.timeframe import Timeframe
from brain.policy.projects import resuming
from brain.policy.read import corrections, many
from brain.policy.read.results import Facts, Remark, Shown
from brain.policy.read.results import Recalled as Recalled
from brain.policy.spaces import authors, copies, merging
from brain.search import breadth, excerpts, finder, joint, pattern_scan, spelling
from brain.search.corpus import Corpus
from brain.search.patterns import Pattern, compile_pattern
from brain.search.query import MAX_TERMS, Query, parse, unquoted
from brain.search.ranking import noise
from brain.search.results import Found, Match
from brain.search.semantic.meaning import Meaning
from brain.store import Entry, View, Where
from brain.store.keys import title_key
from brain.store.where import Order

OrderBy = Literal["dateModified", "dateCreated", "title"]
Direction = Literal["asc", "desc"]

DEFAULT_LIMIT = 10
CHARS_PER_RESULT = 400
_LONGEST_QUERY = 4000
_MOST_RELATIONS = 8
_WEAK = 0.5  # of the best score
_AS_MUCH = 0.99  # of the best coverage
_SHORT_NOTE, _SHORT_REPLY = 800, 1000
_MOST_UNKNOWN = 4  # words
_FURTHER = "More passages: raise maxChars."  # shorter than the note on notes left out
_UNQUOTED = "Nothing holds the quoted words, so these match the question without its quotes."
_USUAL_STATUSES = (None, "", "active")
_ORDERS: dict[tuple[OrderBy, Direction], Order] = {
    ("dateModified", "asc"): "updated",
    ("dateModified", "desc"): "updated desc",
    ("dateCreated", "asc"): "created",
    ("dateCreated", "desc"): "created desc",
    ("title", "asc"): "title",
    ("title", "desc"): "title desc",
}


@dataclass(frozen=True, kw_only=True)
class Search:
    query: str = ""
    regex: str | None = None
    kinds: Collection[str] | None = None
    domain: str | None = None
    since: str | None = None
    until: str | None = None
    as_of: str | None = None
    include_archived: bool = False
    titles_only: bool = False
    fuzzy: bool | None = None
    order_by: OrderBy | None = None
    direction: Direction | None = None
    limit: int = DEFAULT_LIMIT
    max_chars: int | None = None
    verbose: bool = False

    @property
    def room(self) -> int:
        return min(self.max_chars or min(CHARS_PER_RESULT * max(self.limit, DEFAULT_LIMIT), ROOM), MOST_CHARS)

    @property
    def order(self) -> Order | None:
        if self.order_by is None:
            return None
        return _ORDERS[self.order_by, self.direction or ("asc" if self.order_by == "title" else "desc")]


class _Brain:
    """One of those that are searched."""

    def __init__(self, view: View, meaning: Meaning | None, search: Search, query: Query) -> None:
        self.view, self.meaning = view, meaning
        self.time = Timeframe(view, search, query)
        self.where = self.time.narrowed(_where(view, search))


def recall(
    view: View,
    search: Search,
    meaning: Meaning | None = None,
    remarks: Sequence[str] = (),
    spaces: Sequence[tuple[View, Meaning | None]] = (),
) -> Recalled:
    """The notes and documents of `spaces` are ranked together with those of `view`. Their conversations are not."""
    text = search.query[:_LONGEST_QUERY].encode("utf-8", "replace").decode("utf-8").replace("\0", " ").strip()
    today = view.now.date()
    query = breadth.noted(parse(resuming.by_date(text, today), today, titles_only=search.titles_only))
    brains = [_Brain(*each, search, query) for each in ((view, meaning), *spaces)]
    notes = [*remarks, *_unused(search)]
    found, said, filed = Found([]), hits.Hits(), documents.Hits()
    seeks_notes, seeks_said = set(search.kinds or ()) != {hits.KIND}, hits.are_sought(view, search)
    ranked = not search.regex and bool(query.terms or query.days)
    if ranked:
        if query.ignored:
            notes.append(f"Only the first {MAX_TERMS} words of the query were searched.")
        elif len(search.query) > _LONGEST_QUERY:
            notes.append(f"Only the first {_LONGEST_QUERY:,} characters of the query were searched.")
        if seeks_notes:
            searchers, found, filed = _by_words(brains, search, query)
            notes += [hint for each in brains for hint in each.time.hint]
            if not (search.include_archived or search.as_of):
                notes += _closed_hint(searchers, found)
        if seeks_said:
            said = hits.by_words(view, search, query, found.matches, meaning)
            if seeks_notes and said.said and not (search.order or search.titles_only):
                _put_later_notes_first(brains[0].time, *searchers[0], found, said)
    elif search.regex or text:
        literal = None if text == "*" else re2.escape(text[:200])  # symbols alone, such as "->"
        source = search.regex or literal
        pattern = compile_pattern(source) if source else None
        if seeks_notes:
            found, filed = _by_pattern(brains, search, pattern)
        if seeks_said:
            said = hits.by_pattern(view, search, pattern, found.matches)
    else:
        return {
            "results": [],
            "note": 'The query is blank. Give words or a question, or "*" for the latest notes.',
        }
    if seeks_notes and not (search.regex or search.order or query.is_exact):
        first = merging.merged([resuming.handoffs(each.time, each.where, text) for each in brains])
        ids = {(each.brain, each.entry.id) for each in first}
        found.matches = first + [each for each in found.matches if (each.brain, each.entry.id) not in ids]
        said.ahead += len(first)
        filed.answering |= {each.entry.id for each in first}
    if unsearched := [each.caller.space or "" for each, _ in spaces if hits.are_sought(each, search)]:
        notes.append(f"To search the conversations in {' or '.join(unsearched)}, pass that as space.")
    notes += filter(None, dict.fromkeys((found.caveat, said.caveat, filed.caveat)))
    if hits.KIND in (search.kinds or ()) and not view.caller.grant.private:
        notes.append("Conversations are private, and this connection has no private rights.")
    if not (found.matches or said.said or filed.matches):
        # A question may misquote a title. Keywords in quotes ask whether those very words are there.
        is_loose = ranked and query.is_question and search.fuzzy is not False and not remarks
        if is_loose and (loose := unquoted(text)) != text:
            retried = recall(view, replace(search, query=loose), meaning, [_UNQUOTED], spaces)
            if retried["results"]:
                return retried
        unknowns = [search.domain and unknown_subject(each.view, search.domain) for each in brains]
        unknown = unknowns[0] if all(unknowns) else None
        if notes == [filed.caveat]:
            notes.insert(0, _nothing(brains, search, query))
        return {"results": [], "note": unknown or " ".join(notes or [_nothing(brains, search, query)])}
    if ranked and query.breadth:
        notes.append(many.advice(found.matches, search.room))
    elif ranked and view.caller.grant.mode == "lean" and not (said.said or filed.matches or query.days):
        search = _sparing(search, found.matches)
    evenly = not (ranked and query.is_question and not (search.order or query.breadth))
    reply = _reply(brains, search, query, found.matches, said, filed, notes, evenly=evenly)
    # The budget counts characters, and the default limit of a reply bytes.
    fitted = search
    while not search.max_chars and (size := weight(reply)) > USUAL_BYTES:
        fitted = replace(search, max_chars=min(fitted.room, excerpts.json_size(reply)) * ROOM // size)
        reply = _reply(brains, fitted, query, found.matches, said, filed, notes, evenly=evenly)
    return reply


def _by_words(
    brains: list[_Brain], search: Search, query: Query
) -> tuple[list[tuple[finder.Finder, Where]], Found, documents.Hits]:
    order, limit, corpus = search.order, search.limit, joint.joined([each.time.corpus for each in brains])
    spelling.widen(query, corpus, search.fuzzy)  # a word that any of them holds is no typo
    searchers = [
        (finder.Finder(each.view, query, each.meaning, False, search.room, each.time.corpus), each.where)
        for each in brains
    ]
    every = _in_order(corpus, searchers, limit, order) if order else joint.best(corpus, searchers, limit)
    rivals, files = merging.merged([found.matches for found in every], order), []
    for brain, (searcher, where), found in zip(brains, searchers, every, strict=True):
        files.append(documents.find(brain.view, search, query, where, rivals, brain.meaning))
        _bring_replacements(brain.view, searcher, where, found, files[-1])
    matches = merging.merged([found.matches for found in every], order)
    places: dict[int, int] = {}  # where the order is no longer that of the scores
    if query.breadth and not order:
        every_brain = [(brain.view, *each) for brain, each in zip(brains, searchers, strict=True)]
        matches = many.with_siblings(every_brain, matches, limit)
        places = {id(match): -at for at, match in enumerate(matches)}
    lists = [
        brain.time.sifted(Found([each for each in matches if each.brain == nth]), by_score=not order).matches
        for nth, brain in enumerate(brains)
    ]
    matches = merging.merged(lists, order, lambda match: places.get(id(match), match.score))
    if query.breadth == "order" and not order:
        matches = many.in_time_order(matches, limit)
    return searchers, Found(matches, _caveat(every)), _together(files)


def _in_order(
    corpus: Corpus, searchers: list[tuple[finder.Finder, Where]], limit: int, order: Order
) -> list[Found]:
    """Each brain sorts the notes that hold the most of the query, so those that hold less than another's drop out."""
    every = [searcher.in_order(where, limit, order) for searcher, where in searchers]
    if not searchers[1:]:
        return every
    best = joint.best(corpus, searchers, limit)
    held = [max((match.coverage for match in found.matches), default=-1) for found in best]
    return [
        found if own >= max(*held, 0) * _AS_MUCH else Found([])
        for found, own in zip(every, held, strict=True)
    ]


def _by_pattern(
    brains: list[_Brain], search: Search, pattern: Pattern | None
) -> tuple[Found, documents.Hits]:
    order, every, files = search.order or "updated desc", [], []
    for each in brains:
        found = pattern_scan.scan(
            each.time.corpus, pattern, each.where, search.limit, order, titles_only=search.titles_only
        )
        every.append(found := each.time.sifted(found, by_score=False))
        if pattern:
            files.append(documents.find(each.view, search, pattern, each.where, found.matches, None))
    return Found(merging.merged([each.matches for each in every], order), _caveat(every)), _together(files)


def _together(files: list[documents.Hits]) -> documents.Hits:
    matches = merging.merged([each.matches for each in files], strength=lambda match: match.close_coverage)
    return documents.Hits(matches, {each for found in files for each in found.answering}, _caveat(files))


def _caveat(every: Sequence[Found | documents.Hits]) -> str | None:
    return " ".join(dict.fromkeys(each.caveat for each in every if each.caveat)) or None


def _sparing(search: Search, matches: list[Match]) -> Search:
    """Unless more is asked for: no weak matches, and little beside a short note that leads."""
    best = matches[0]
    if search.max_chars or search.limit != DEFAULT_LIMIT or search.order or "handoff" in best.matched_by:
        return search
    strong = [at for at, each in enumerate(matches[: search.limit], 1) if each.score >= _WEAK * best.score]
    is_short = best.entry.size < _SHORT_NOTE and not best.entry.is_record and best.entry.kind != "thread"
    return replace(search, limit=max(strong, default=1), max_chars=_SHORT_REPLY if is_short else None)


def _where(view: View, search: Search) -> Where:
    if search.since and search.until and search.since > search.until:
        raise BrainError("invalid_value", "`since` is after `until`.", "Swap them, or leave one out.")
    # Logs list the titles of other notes, and so would echo every search. A space's singletons stay empty.
    unsought = (("log",) if not search.kinds else ()) + (SINGLETONS if view.caller.space else ())
    return Where(
        archived=None if search.include_archived else False,
        kinds=search.kinds or None,
        without_kinds=unsought or None,
        without_forgotten=True,
        subject=slug_of(view, search.domain) if search.domain else None,
        unexpired_on=None if search.include_archived else view.today,
    )


def _unused(search: Search) -> list[str]:
    remarks = {
        "query was not used: regex takes its place.": search.regex and search.query.strip() not in ("", "*"),
        "orderDirection was not used: it needs orderBy.": search.direction and not search.order_by,
    }
    return [remark for remark, applies in remarks.items() if applies]


def _put_later_notes_first(
    time: Timeframe, searcher: finder.Finder, where: Where, found: Found, said: hits.Hits
) -> None:
    """However much better a message matches, it must not come without the note that corrects it."""
    ahead = found.matches[: said.ahead]
    rest = {(match.brain, match.entry.id): match for match in found.matches[said.ahead :]}
    for note_id in outdated.later_notes(time.view, searcher, where, said.said):
        if (0, note_id) in rest:
            ahead.append(rest.pop((0, note_id)))
        elif all(each.entry.id != note_id for each in ahead) and (match := searcher.of_note(where, note_id)):
            ahead += time.sifted(Found([match]), by_score=False).matches
    found.matches, said.ahead = [*ahead, *rest.values()], len(ahead)


def _bring_replacements(
    view: View, searcher: finder.Finder, where: Where, found: Found, filed: documents.Hits
) -> None:
    """A document must not come without the note that replaced its own."""
    by_id = {match.entry.id: match for match in filed.matches}
    for old_id, chain in Corpus(view).replacements(by_id).items() if by_id else ():
        by_id[old_id].replaced_by = chain[0]
        filed.answering.add(chain[-1])
        if all(each.entry.id != chain[-1] for each in found.matches):
            found.matches[:0] = filter(None, [searcher.of_note(where, chain[-1])])


def _closed_hint(searchers: list[tuple[finder.Finder, Where]], found: Found) -> list[str]:
    """A thread's outcome is worth knowing of, though resolving it has archived it."""
    best = found.matches[0].coverage if found.matches else 0
    for searcher, where in searchers:
        closed = replace(where, archived=True, inherited_statuses=("resolved", "dormant"))
        if any(match.coverage >= best for match in searcher.best_by_words(closed, 2)):
            return ["A closed thread matches too: pass includeArchived=true."]
    return []


def _nothing(brains: list[_Brain], search: Search, query: Query) -> str:
    filtered = (
        search.kinds or search.domain or search.since or search.until or search.as_of or search.titles_only
    )
    return (
        f"Nothing matches. {_unknown(brains, search, query)}Try other words{', fewer filters' if filtered else ''}"
        + ("." if search.include_archived else " or includeArchived=true.")
    )


def _unknown(brains: list[_Brain], search: Search, query: Query) -> str:
    """The other words may find something alone."""
    corpus = joint.joined([Corpus(each.view) for each in brains])
    words = [] if search.regex or search.kinds else noise.unknown_words(corpus, query)
    if not 0 < len(words) < sum(term.is_essential for term in query.terms):
        return ""
    return f"In no note: {', '.join(word[:30] for word in words[:_MOST_UNKNOWN])}. "


def _reply(
    brains: list[_Brain],
    search: Search,
    query: Query,
    matches: list[Match],
    said: hits.Hits,
    filed: documents.Hits,
    notes: list[str],
    *,
    evenly: bool,
) -> Recalled:
    def ending(left_out: int, is_whole: bool) -> Remark:
        more = [f"{left_out}+ more: raise limit or maxChars."] if left_out else [] if is_whole else [_FURTHER]
        return {"note": " ".join([*notes, *more])} if notes or more else {}

    def of_notes(places: int, budget: int) -> Shown:
        def planned() -> list[int]:
            costs = [excerpts.json_size({**facts(each), "passages": []}) + 1 for each in offered]
            chosen = excerpts.choose(
                offered, costs, budget, sought, evenly=evenly, briefly=bool(query.breadth)
            )
            return [
                cost + excerpts.json_size(each) for cost, each in zip(costs, chosen.passages, strict=False)
            ]

        offered = matches[:places]
        return merging.shown(offered, budget, planned, of_one_brain)

    def of_one_brain(offered: list[Match], budget: int) -> Shown:
        return _shown(brains, search, query, offered, budget, evenly=evenly)

    def of_others(places: int, budget: int) -> Shown:
        if said.said and places:
            return merge(brains[0].time.view, replace(search, limit=places), matches, said, of_notes, budget)
        return of_notes(places, budget)

    def facts(match: Match) -> Facts:
        return _result(brains, match, search.verbose, False)

    sought = [term.word for term in query.terms]
    total = len({(each.brain, each.entry.id) for each in (*matches, *filed.matches)})
    total += len({each.conversation.key for each in said.said})
    hint: Remark = {"hint": documents.HINT} if filed.matches else {}
    sources = {0} if said.said else set()
    sources |= {each.brain for each in (*matches[: search.limit], *filed.matches)}
    caution = authors.caution({"space": brains[each].view.caller.space} for each in sources)
    budget = search.room - excerpts.json_size({"results": [], **ending(total - 1, False), **hint, **caution})
    shown = (
        documents.merge(filed, facts, sought, of_others, search.limit, budget)
        if filed.matches
        else of_others(search.limit, budget)
    )
    return {"results": shown.results, **ending(total - len(shown.results), shown.is_whole), **hint, **caution}


def _shown(
    brains: list[_Brain], search: Search, query: Query, offered: list[Match], budget: int, *, evenly: bool
) -> Shown:
    if not offered:
        return Shown([], True)
    time = brains[offered[0].brain].time
    view = time.view
    successors = _successors(view, offered)
    shared = _shared_titles([each.time.view for each in brains], [match.entry for match in offered])
    results = [_result(brains, match, search.verbose, match.entry.id in shared) for match in offered]
    former = time.former_passages(offered, budget - excerpts.json_size(results[0]))
    overheads = [
        excerpts.json_size({**result, "passages": texts}) + 1 + bool(texts)
        for result, texts in zip(results, former, strict=True)
    ]
    sought = [term.word for term in query.terms]
    shown, is_whole, _ = corrections.choose(
        view, offered, successors, overheads, budget, sought, evenly=evenly, briefly=bool(query.breadth)
    )
    return Shown(
        [
            {**result, "passages": [*now, *then]}
            for result, now, then in zip(results, shown, former, strict=False)
        ],
        is_whole and not any(match.is_partial for match in offered),
    )


def _successors(view: View, matches: list[Match]) -> list[list[Entry]]:
    """Marks the matches that were replaced, and gives for each the replacements that do not come before it."""
    ids = [match.entry.id for match in matches]
    chains = Corpus(view).replacements(ids)
    found: list[list[Entry]] = [[] for _ in matches]
    for index, match in enumerate(matches):
        if chain := chains.get(match.entry.id):
            match.replaced_by = chain[0]
            edges = view.edges(target=match.entry.id)
            direct = [edge.source for edge in edges if edge.name in ("corrects", "supersedes")]
            wanted = {*chain, *direct}.difference(ids[: index + 1])
            found[index] = view.find(Where(ids=wanted, unexpired_on=view.today))
    return found


def _shared_titles(views: list[View], entries: list[Entry]) -> set[str]:
    """The ids of those whose title is also that of a note outside their domain."""
    keys = {entry.id: title_key(entry.title) for entry in entries if entry.domain and not entry.is_record}
    twins = [each for view in views if keys for each in view.find(Where(title_keys=set(keys.values())))]
    domains = {(title_key(entry.title), entry.domain) for entry in (*twins, *entries)}
    counts = Counter(key for key, _ in domains)
    return {note_id for note_id, key in keys.items() if counts[key] > 1}


def _result(brains: list[_Brain], match: Match, verbose: bool, has_twin: bool) -> Facts:
    view, entry = brains[match.brain].time.view, match.entry
    thread = view.entry(entry.parent) if entry.kind == "threadEntry" and entry.parent else None
    fields: Facts = {
        "id": entry.id,
        "title": entry.title,
        "kind": entry.kind,
        "domain": entry.domain if verbose or has_twin or "handoff" in match.matched_by else None,
        "updated": entry.updated,
        "thread": thread.title if thread else None,
        "status": entry.status if verbose or entry.status not in _USUAL_STATUSES else None,
        "archived": bool(entry.archived),
        "replacedBy": match.replaced_by,
        "replaces": match.replaces,
        "fuzzy": "fuzzy" in match.matched_by,
    }
    if verbose:
        edges = view.edges(source=entry.id)[:_MOST_RELATIONS]
        fields |= {
            "version": entry.version,
            "relations": [{"relation": edge.name, "toNoteId": edge.target} for edge in edges],
            "matchedBy": sorted(match.matched_by),
            "score": round(match.score, 2),
        }
    for name in (
        "title", "kind", "updated", "thread", "status", "archived", "replacedBy", "replaces", "fuzzy",
        "domain", "version", "relations", "matchedBy", "score",
    ):  # fmt: skip
        if name in fields and not fields[name]:
            del fields[name]
    elsewhere = copies.changed(view, entry.id, [each.time.view for each in brains])
    return {**fields, **authors.origin(view, entry.id), **elsewhere}
