"""What differs between two bodies."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from brain.deferral import deferrable
from brain.document.markdown.render import to_markdown

# Up to here the exact method's table of bits stays within 12 MB.
_MOST_PAIRS = 100_000_000


class Change(NamedTuple):
    """`old[start:end]` became `new[new_start:new_end]`."""

    start: int
    end: int
    new_start: int
    new_end: int


def changes(old: Sequence[str], new: Sequence[str]) -> list[Change]:
    from rapidfuzz.distance import Indel, Levenshtein  # slow to load, and a hook needs none of it

    numbers: dict[str, int] = {}
    left, right = ([numbers.setdefault(text, len(numbers)) for text in side] for side in (old, new))
    if len(left) * len(right) <= _MOST_PAIRS:
        steps = Indel.opcodes(left, right)
    else:
        steps = Levenshtein.opcodes(left, right, score_hint=64)
    found: list[Change] = []
    for step in steps:
        if step.tag == "equal":
            continue
        change = Change(step.src_start, step.src_end, step.dest_start, step.dest_end)
        if found and found[-1].end == change.start:
            previous = found.pop()
            change = change._replace(start=previous.start, new_start=previous.new_start)
        found.append(change)
    return found


@dataclass(frozen=True)
class Hunk:
    """Lines `removed` and `added` at one place, between unchanged lines `before` and `after`."""

    before: tuple[str, ...]
    removed: tuple[str, ...]
    added: tuple[str, ...]
    after: tuple[str, ...]


@dataclass(frozen=True)
class Diff:
    """No hunks means that both bodies read the same, though their markup may differ."""

    hunks: tuple[Hunk, ...]

    @property
    def removed(self) -> list[str]:
        return [line for hunk in self.hunks for line in hunk.removed]

    @property
    def added(self) -> list[str]:
        return [line for hunk in self.hunks for line in hunk.added]


def diff_lines(old: Sequence[str], new: Sequence[str], context: int = 1) -> Diff:
    """Compare lines. No line of context is given twice."""
    found = changes(old, new)
    hunks, shown_to = [], 0
    for index, (start, end, new_start, new_end) in enumerate(found):
        before = old[max(start - context, shown_to) : start]
        shown_to = min(end + context, found[index + 1].start if index + 1 < len(found) else len(old))
        hunks.append(Hunk(*map(tuple, (before, old[start:end], new[new_start:new_end], old[end:shown_to]))))
    return Diff(tuple(hunks))


@deferrable
def diff(before_html: str, after_html: str, context: int = 1) -> Diff:
    """Compare two bodies by their lines of Markdown, blank ones aside."""
    old, new = (
        [line for line in to_markdown(html).split("\n") if line] for html in (before_html, after_html)
    )
    return diff_lines(old, new, context)
