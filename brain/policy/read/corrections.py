"""A hit of `recall` together with what was written after it, within a budget of characters.

That is its note's later text, a record's later blocks, a thread's later days and Resolution, a claim's later checks,
the addenda that a split left in its source, and the notes that correct or supersede it. A third of the room is kept
for the hit itself, unless the budget is small.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice

from brain.policy.projects.task_lists import TASKS_LABEL
from brain.policy.read import additions
from brain.policy.read.additions import Body, Part, Placed
from brain.search import excerpts
from brain.search.excerpts import Excerpts, json_size
from brain.search.results import Hit, Match
from brain.search.text.passages import Passage
from brain.store import Entry, View, Where

_SMALL_BUDGET = 450  # below it, corrections take all the room that they need
_LEAST_ROOM = 200
_LEAST_TEXT = 50
_MATCHES_LOCATED = 20
_NOTES_NAMED = 3
_TASK_LINE = re.compile(r"\s*(?:-|\d+\.) \[.\] ")

Item = tuple[Part, Placed]
Key = tuple[Body, Placed]


def choose(
    view: View,
    matches: Sequence[Match],
    successors: Sequence[list[Entry]],
    overheads: Sequence[int],
    budget: int,
    sought: Sequence[str],
    *,
    evenly: bool,
    briefly: bool = False,
) -> Excerpts:
    """As `excerpts.choose`. `successors` are, for each match, the replacements that no earlier result shows."""
    plain = excerpts.choose(matches, overheads, budget, sought, evenly=evenly, briefly=briefly)
    offered = [replace(match, hits=hits) for match, hits in zip(matches, plain.hits, strict=False)]
    bodies = {each.entry.id: each for each in additions.bodies_of(view, (match.entry for match in offered))}
    amended: dict[int, tuple[_Amended, int]] = {}
    costs, left = list(overheads), budget
    for index, match in enumerate(offered):
        left -= overheads[index]
        body = bodies.get(match.entry.id)
        note = _amended(body, matches[index], match.hits, successors[index], sought, budget) if body else None
        if note is None:
            left -= excerpts.cost(match.hits[0], False)
            continue
        if index and left < _LEAST_ROOM:
            del offered[index:]
            break
        share = max(budget * 2 // 3, _SMALL_BUDGET) if index == 0 else note.best_size + max(budget // 6, 300)
        size = json_size(note.fitted(min(share, left - 3))[0]) - 2
        amended[index] = note, size
        left -= size
        # It takes its place as an empty passage with a large overhead.
        costs[index] += size
        match.hits = [match.hits[0]._replace(passage=Passage("", ""))]
    if not amended and len(offered) == len(plain.hits):
        return plain
    final = excerpts.choose(offered, costs, budget, sought, evenly=evenly, briefly=briefly)
    passages = [[] if index in amended else texts for index, texts in enumerate(final.passages)]
    left = budget - sum(costs[index] + json_size(texts) - 2 for index, texts in enumerate(passages))
    is_whole = plain.is_whole and final.is_whole
    for index, (note, size) in amended.items():
        if index < len(passages):
            passages[index], has_all_hits = note.fitted(size + left)
            left -= json_size(passages[index]) - 2 - size
            is_whole &= has_all_hits
    return Excerpts(passages, is_whole, final.hits)


def _amended(
    body: Body, match: Match, hits: list[Hit], successors: list[Entry], sought: Sequence[str], budget: int
) -> "_Amended | None":
    if not (successors or body.may_be_outdated):
        return None
    shown = [_item(body, hit.passage) for hit in hits]
    later = additions.later_than(body, [part for part, _ in shown], most_entries=max(budget // 60, 1))
    if later.parts and body.view.count(Where(ids=[body.entry.id], has_label=TASKS_LABEL)):
        # A task is changed where it stands, so one that was added later corrects no other.
        later = later._replace(parts=[part for part in later.parts if not _is_tasks(part)])
    replacing = [part for each in additions.bodies_of(body.view, successors) for part in each.parts]
    if not (later.parts or later.unread or replacing):
        return None
    matching = [_item(body, hit.passage) for hit in match.hits[:_MATCHES_LOCATED]]
    return _Amended(shown, matching, later, additions.newest_first(replacing), sought, budget)


def _is_tasks(part: Part) -> bool:
    return all(_TASK_LINE.match(each.passage.text) for each in part.passages())


def _item(body: Body, passage: Passage) -> Item:
    """A passage that cannot be placed counts as the oldest text, so that nothing later is left out."""
    placed = body.locate(passage)
    if placed and (parts := body.within(placed.start, placed.end)):
        # Its tags alone may lie in a neighbour.
        own = [p for p in parts if body.has_text(max(p.start, placed.start), min(p.end, placed.end))]
        return min(own or parts, key=lambda part: part.first), placed
    oldest = Part(body, 0, 0, body.entry.created, (0, 0), (0, 0), is_original=True)
    return oldest, placed or Placed(0, 0, passage)


class _Amended:
    def __init__(
        self,
        hits: list[Item],
        matching: list[Item],
        later: additions.Later,
        replacing: list[Part],
        sought: Sequence[str],
        budget: int,
    ) -> None:
        self._hits, self._matching, self._sought, self._budget = hits, matching, sought, budget
        self._replacing, self._later = replacing, [*replacing, *later.parts]
        self._unread = later.unread
        old = additions.newest_first({part for part, _ in hits}.difference(self._later))
        self._order = {part: at for at, part in enumerate([*self._later, *old])}
        self._positions: dict[Body, dict[Placed, int]] = {}
        self.best_size = excerpts.cost(self._hit(hits[0]), False)

    def fitted(self, room: int) -> tuple[list[str], bool]:
        """The passages, newest first, and whether every hit is among them."""
        # Long additions on other subjects must not crowd out the answer.
        reserve = self._budget // 3 if self._budget >= _SMALL_BUDGET else 0
        chosen = self._chosen(room, min(self.best_size, reserve, room // 2))
        notice = []
        if self._missing(chosen):
            longest = self._notice(self._missing({}), _NOTES_NAMED if reserve else 1, longest=True)
            wanted = sum(excerpts.cost(self._hit(item), False) for item in self._hits)
            room -= json_size(longest) + 1
            chosen = self._chosen(room, min(wanted, reserve, room * 2 // 3))
            if missing := self._missing(chosen):
                notice = [self._notice(missing, _NOTES_NAMED if reserve else 1)]
        has_all_hits = all(_key(item) in chosen for item in self._hits)
        return [*excerpts.render(list(chosen.values())), *notice], has_all_hits

    def _chosen(self, room: int, reserve: int) -> dict[Key, Hit]:
        chosen: dict[Key, Hit] = {}
        joints: set[object] = set()

        def take(item: Item, spare: int = 0, *, may_cut: bool = False) -> bool:
            nonlocal room
            if _key(item) in chosen:
                return True
            hit = self._hit(item)
            fits = (cost := excerpts.cost(hit, not joints.isdisjoint(excerpts.joints(hit)))) <= room - spare
            if not fits:
                if not may_cut or not (cut := excerpts.cut(hit, room - spare, self._sought, _LEAST_TEXT)):
                    return False
                hit, cost = cut, excerpts.cost(cut, False)
            chosen[_key(item)] = hit
            joints.update(excerpts.joints(hit))
            room -= cost
            return fits

        best = self._hits[0]
        after_best = [part for part in self._later if part in self._replacing or part.follows(best[0])]
        is_told = not after_best
        for nth, item in enumerate(self._by_urgency(after_best)):
            fits = take(item, reserve, may_cut=nth == 0) or (nth == 0 and take(item, may_cut=True))
            is_told = is_told or bool(chosen)
            if not fits:
                break
        if is_told:
            take(best, may_cut=True)
            before_best = sorted(set(self._later).difference(after_best), key=self._order.__getitem__)
            others = [item for item in self._hits[1:] if _key(item) not in chosen]
            spare = min(sum(excerpts.cost(self._hit(item), False) for item in others), room // 2)
            all(take(item, spare) for item in _items(before_best))
            for item in others:
                take(item)
            all(map(take, _items(self._later)))
        return chosen

    def _by_urgency(self, parts: list[Part]) -> Iterator[Item]:
        """The newest, those that match the query too, those in the best hit's own section, then the rest."""
        best, placed = self._hits[0]
        start, end = best.body.section_around(placed.start)
        near = [part for part in parts if part.body is best.body and start <= part.start < end]
        wanted = set(parts)
        matching = sorted(
            (each for each in self._matching if each[0] in wanted), key=lambda each: self._order[each[0]]
        )
        return chain(islice(_items(parts), 1), matching, _items(near), _items(parts))

    def _hit(self, item: Item) -> Hit:
        part, placed = item
        label = f"Replaced by {part.body.entry.title[:60]}," if part in self._replacing else None
        passage = additions.dated(part, placed.passage, label)
        start, end = part.body.section_around(placed.start)
        positions = self._positions.setdefault(part.body, {})
        if placed not in positions:
            positions.update((each, start + at) for at, each in enumerate(part.body.passages(start, end)))
        position = positions.setdefault(placed, -2 * len(positions) - 2)
        order = self._order[part]
        return Hit(-order, order, position, passage)

    def _missing(self, chosen: dict[Key, Hit]) -> list[str]:
        """For each addition that is not shown whole, its note's id."""

        def is_shown(item: Item) -> bool:
            return _key(item) in chosen and chosen[_key(item)].passage.text == item[1].passage.text

        # Asked first, so that the additions which are left out are not parsed.
        touched = {part for body, placed in chosen for part in body.within(placed.start, placed.end)}
        missing = [
            part for part in self._later if part not in touched or not all(map(is_shown, _items([part])))
        ]
        return [*(part.body.entry.id for part in missing), *(entry.id for entry in self._unread)]

    def _notice(self, missing: list[str], most: int, *, longest: bool = False) -> str:
        ids = list(dict.fromkeys(missing))
        if longest:
            ids.sort(key=len, reverse=True)
        further = ", or raise maxChars" if len(ids) > most else ""
        count = f"{len(missing)}{'+' if self._unread else ''}"
        return f"[{count} later not shown in full: {additions.read_call(*ids[:most])}{further}]"


def _items(parts: list[Part]) -> Iterator[Item]:
    return ((part, placed) for part in parts for placed in part.passages())


def _key(item: Item) -> Key:
    return item[0].body, item[1]
