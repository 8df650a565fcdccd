"""Three-way merge of bodies: by blocks, then by the items of a list or the rows of a table."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

from brain.document.diffs import Change, changes
from brain.document.html import tags
from brain.document.html.tree import Node, grouped, parse
from brain.document.markdown.render import block_markdown, item_markdown, rows_of
from brain.document.structure import closed

_COMPARED_LENGTH = 2000

Kept = Literal["both", "ours", "theirs"]


@dataclass(frozen=True)
class Merged:
    """`conflicted` means that both sides changed the same text; `html` then holds what `merge` was to keep."""

    html: str
    conflicted: bool = False


class _Unit(NamedTuple):
    """A block, item or row. `key` is how it reads, so an editor's respelling of markup is no change."""

    key: str
    html: str
    node: Node
    body: str


def _units(html: str, nodes: list[Node]) -> list[_Unit]:
    units = []
    for node in nodes:
        source = html[node.start : node.end]
        if node.start == node.inner_start:
            source = f"<p>{source}</p>"
        elif node.inner_end == node.end and node.tag not in tags.VOID:
            source = closed(source)
        if node.tag == "tr":
            key = "\0".join(block_markdown(cell) for cell in grouped(node.children))
        else:
            key = (item_markdown(node, "-") if node.tag == "li" else None) or block_markdown(node)
        units.append(_Unit(key, source, node, html))
    return units


def _alike(old: _Unit, new: _Unit) -> bool:
    from rapidfuzz.distance import Indel  # slow to load, and a hook needs none of it

    if old.node.tag != new.node.tag:
        return False
    similarity = Indel.normalized_similarity(old.key[:_COMPARED_LENGTH], new.key[:_COMPARED_LENGTH])
    return similarity >= 0.5 or bool(_members(old.node))


def _fine_changes(base: list[_Unit], side: list[_Unit]) -> Iterator[Change]:
    """Changes, with each block that was only reworded as a change of its own."""
    for start, end, new_start, new_end in changes([unit.key for unit in base], [unit.key for unit in side]):
        while start < end and new_start < new_end and _alike(base[start], side[new_start]):
            yield Change(start, start + 1, new_start, new_start + 1)
            start, new_start = start + 1, new_start + 1
        while start < end and new_start < new_end and _alike(base[end - 1], side[new_end - 1]):
            end, new_end = end - 1, new_end - 1
            yield Change(end, end + 1, new_end, new_end + 1)
        if start < end or new_start < new_end:
            yield Change(start, end, new_start, new_end)


def _members(node: Node) -> list[Node]:
    """A list's items or a table's body rows, if they stand side by side with nothing else between."""
    if node.tag == "figure" and (inside := node.named({"table"})):
        node = inside[0]
    if node.tag == "table" and rows_of(node) and len(bodies := node.named({"tbody"})) == 1:
        node = bodies[0]
    members = grouped(node.children) if node.tag in ("ul", "ol", "tbody") else []
    return members if all(member.tag in ("li", "tr") for member in members) else []


class _Merger:
    def __init__(self, keep: Kept, one_author: bool) -> None:
        self._keep, self._one_author = keep, one_author
        self.conflicted = False

    def merged(self, base: list[_Unit], ours: list[_Unit], theirs: list[_Unit]) -> list[str]:
        sides = (ours, theirs)
        pending = sorted(
            (change[:2], which, change) for which in (0, 1) for change in _fine_changes(base, sides[which])
        )
        written: list[str] = []
        shift = [0, 0]
        position = index = 0
        while True:
            start, end = pending[index][0] if index < len(pending) else (len(base), len(base))
            for at in range(position, start):
                mine, other = ours[at + shift[0]].html, theirs[at + shift[1]].html
                written.append(other if mine == base[at].html else mine)
            if index == len(pending):
                return written
            firsts = [start + each for each in shift]
            while index < len(pending) and (pending[index][0][0] < end or pending[index][0] == (start, end)):
                _, which, change = pending[index]
                shift[which] += change.new_end - change.new_start - (change.end - change.start)
                end, index = max(end, change.end), index + 1
            written += self._settled(base[start:end], *(sides[n][firsts[n] : end + shift[n]] for n in (0, 1)))
            position = end

    def _settled(self, base: list[_Unit], ours: list[_Unit], theirs: list[_Unit]) -> list[str]:
        was, mine, other = ([unit.key for unit in side] for side in (base, ours, theirs))
        if other in (was, mine):
            return [unit.html for unit in ours]
        if mine == was:
            return [unit.html for unit in theirs]
        if len(base) == len(ours) == len(theirs) == 1 and (
            inner := self._inside(base[0], ours[0], theirs[0])
        ):
            return [inner]
        # Two additions at one place both stand, and are no conflict, unless one may be a draft of the other.
        if base or (self._one_author and not set(other) <= set(mine)):
            self.conflicted = True
            if self._keep != "both":
                return [unit.html for unit in (ours if self._keep == "ours" else theirs)]
        written, position = [], 0
        for _, end, new_start, new_end in changes(mine, other):
            written += [unit.html for unit in (*ours[position:end], *theirs[new_start:new_end])]
            position = end
        return written + [unit.html for unit in ours[position:]]

    def _inside(self, *versions: _Unit) -> str | None:
        """One list or table merged by its members, unless both sides changed what is around them."""
        frames, keys, members = [], [], []
        for _, _, node, body in versions:
            if not (found := _members(node)):
                return None
            frames.append((body[node.start : found[0].start], body[found[-1].end : node.end]))
            keys.append([part.key for part in _blocks("".join(frames[-1]))])
            members.append(_units(body, found))
        if len({version.node.tag for version in versions}) > 1 or keys[0] != keys[1] != keys[2] != keys[0]:
            return None
        start, end = frames[1] if keys[2] in keys[:2] else frames[2]
        inner = "".join(self.merged(*members))
        return closed(start + inner + end) if inner else None


def _blocks(html: str) -> list[_Unit]:
    return _units(html, grouped(parse(html).root.children))


def merge(base: str, ours: str, theirs: str, keep: Kept = "both", *, one_author: bool = False) -> Merged:
    """Combine two bodies that were edited apart from `base`. With "both", a conflict gives ours, then theirs."""
    if theirs in (base, ours):
        return Merged(ours)
    if ours == base:
        return Merged(theirs)
    merger = _Merger(keep, one_author)
    return Merged("\n".join(merger.merged(_blocks(base), _blocks(ours), _blocks(theirs))), merger.conflicted)
