"""Which passages an edit took away, what took their places, and whether that says anything else."""

import re
from collections import Counter
from typing import NamedTuple

from brain import deferral
from brain.search import chunks
from brain.search.text import dates
from brain.search.text.english import stems
from brain.search.text.passages import Passage, html_blocks, plain_blocks
from brain.search.text.words import words

_HEADING = re.compile(r"<h([1-6])\b[^<>]*>.*?</h\1>", re.DOTALL)
_RULE = re.compile(r"</p>\s*<hr\b[^<>]*>")
_NUMBERING = re.compile(r"^\s*(?:\d+\.|[-*+]) ")
_SIGN = re.compile(r"[$€£¥₽%<>]|(?<!\w)[-+](?=\d)|(?<=\w)[-+](?![\w+])")
_DATE_LINE = re.compile(r"\W*Last updated\W+[-/\d]+\W*")  # which the server keeps up
_WHOLE = ("blockquote", "pre", "tr", "li")  # no passage starts or ends inside one
_ALIKE = 60  # per cent
_MOST_PAIRS = 2500
_LEAST_MISSPELT = 5  # letters
_FILLERS = frozenset(
    words("a an the and of in at to for with that which is are also just very i my it its s")
)
_NEGATIONS = frozenset(
    words("""
    no not never none neither nor without dont doesnt didnt isnt arent wasnt cant cannot wont stopped quit formerly
    nicht kein keine keinen keinem keiner nie ohne ne pas jamais sans aucun aucune nunca sin ningún ninguna
    não nem sem non mai senza niet geen nooit zonder не нет ни никогда без
    """)
)


class Loss(NamedTuple):
    passage: Passage
    start: int  # in the old body
    end: int
    successor: Passage | None
    is_reworded: bool


def digest(passage: Passage) -> int:
    """The same wherever in its note the passage stands."""
    return chunks.digest_of(_NUMBERING.sub("", passage.text))


def is_date_line(text: str) -> bool:
    return _DATE_LINE.fullmatch(text) is not None


def losses(old: str, new: str, start: int, tail: int, is_html: bool) -> list[Loss]:
    """The bodies share `start` characters at the start and `tail` at the end, which are not parsed."""
    frame, end = "", len(old) - tail
    if is_html:
        start, end = _widened(old, start, end)
        frame = _frame(old, start)
    new_end = len(new) - len(old) + end
    deferral.charge(end + new_end - 2 * start)
    before, after = (_placed(frame, text, start, is_html) for text in (old[start:end], new[start:new_end]))
    was, stays = ({digest(passage) for passage, _, _ in each} for each in (before, after))
    gone = [each for each in before if digest(each[0]) not in stays]
    fresh = [passage for passage, _, _ in after if digest(passage) not in was]
    successors = _successors([each[0] for each in gone], fresh, {each[0].section for each in after})
    # A paragraph that was cut in two, or joined to another, is still there.
    flow = f" {' '.join(word for passage in fresh for word in _words(passage))} "
    found = []
    for (passage, first, last), successor in zip(gone, successors, strict=True):
        said = _words(passage)
        if successor and _has_new_negation(said, _words(successor)):
            is_reworded = False
        else:
            is_reworded = bool(successor and _says_as_much(said, _words(successor))) or (
                len(gone) <= _MOST_PAIRS and len(said) > 3 and f" {' '.join(said)} " in flow
            )
        found.append(Loss(passage, first, last, successor, is_reworded))
    return found


def _widened(html: str, start: int, end: int) -> tuple[int, int]:
    """To whole rows, items, quotations and code, and to the rule by which a note's header is known."""
    for tag in _WHOLE:
        opener, closer = re.compile(f"<{tag}[ >]"), f"</{tag}>"

        def depth(first: int, last: int) -> int:
            return len(opener.findall(html, first, last)) - html.count(closer, first, last)  # noqa: B023

        inside = depth(0, start)
        while inside > 0 and (at := html.rfind(f"<{tag}", 0, start)) >= 0:
            inside, start = inside - depth(at, start), at
        inside = depth(start, end)
        while inside > 0 and (at := html.find(closer, end)) >= 0:
            inside, end = inside + depth(end, at + len(closer)), at + len(closer)
    return start, rule.end() if (rule := _RULE.match(html, end)) else end


def _frame(html: str, start: int) -> str:
    """What the text from here on is read under: its headings, and the opening of its table or list."""
    outline: list[re.Match[str]] = []
    for heading in _HEADING.finditer(html, 0, start):
        outline = [*(each for each in outline if each[1] < heading[1]), heading]
    frame = "".join(each[0] for each in outline)
    if (table := html.rfind("<table", 0, start)) > html.rfind("</table>", 0, start):
        first_row = html[table : max(html.find("</tr>", table, start), table)]
        return frame + (f"{first_row}</tr>" if first_row and "<td" not in first_row else "<table>")
    for tag in ("ol", "ul"):
        if html.count(f"<{tag}", 0, start) > html.count(f"</{tag}>", 0, start):
            return f"{frame}<{tag}>"
    return frame


def _placed(frame: str, text: str, start: int, is_html: bool) -> list[tuple[Passage, int, int]]:
    shift = start - len(frame)
    return [
        (passage, first + shift, last + shift)
        for block in (html_blocks if is_html else plain_blocks)(frame + text)
        for passage, (first, last) in zip(block.passages, block.extents, strict=True)
        if passage.text and last > len(frame) and not is_date_line(passage.text)
    ]


def _successors(gone: list[Passage], fresh: list[Passage], sections: set[str]) -> list[Passage | None]:
    """The most alike, or else the next one in its section that succeeds nothing. If that has gone too, in any."""
    from rapidfuzz import process  # slow to load, and a hook needs none of it

    found: dict[int, int] = {}
    if len(gone) * len(fresh) <= _MOST_PAIRS:
        texts = [passage.text for passage in fresh]
        for at, passage in enumerate(gone):
            if best := process.extractOne(passage.text, texts, scorer=_likeness, score_cutoff=_ALIKE):
                found[at] = best[2]
    free: dict[str, list[int]] = {}
    anywhere = sorted(set(range(len(fresh))).difference(found.values()), reverse=True)
    for at in anywhere:
        free.setdefault(fresh[at].section, []).append(at)
    for at, passage in enumerate(gone):
        places = free.get(passage.section, [] if passage.section in sections else anywhere)
        if at not in found and places:
            found[at] = places.pop() if len(places) > 1 else places[0]
    if len(gone) == len(fresh) == 1:
        found[0] = 0
    return [fresh[found[at]] if at in found else None for at in range(len(gone))]


def _likeness(old: str, new: str, **_: object) -> float:
    from rapidfuzz import fuzz  # slow to load, and a hook needs none of it

    return max(fuzz.ratio(old, new), 99.0 * (old.rstrip(".") in new))


def _words(passage: Passage) -> list[str]:
    text = chunks.unescaped(_NUMBERING.sub("", passage.text))
    return [*words(text), *_SIGN.findall(text)]


def _has_new_negation(old: list[str], new: list[str]) -> bool:
    return any(word in _NEGATIONS for word in Counter(new) - Counter(old))


def _says_as_much(old: list[str], new: list[str]) -> bool:
    """Whether every word that counts is still there, if in another form or spelling."""
    if old != new and sorted(old) == sorted(new) and sum(a != b for a, b in zip(old, new, strict=True)) == 2:
        return False  # "tea over coffee"
    lost, gained = list(Counter(old) - Counter(new)), list(Counter(new) - Counter(old))
    if "a" in lost and any(len(word) == 1 for word in gained):
        return False  # "plan A"
    forms = set(stems(gained))
    return all(
        word in _FILLERS or stem in forms or any(_is_typo(word, other) for other in gained)
        for word, stem in zip(lost, stems(lost), strict=True)
    )


def _is_typo(word: str, other: str) -> bool:
    from rapidfuzz.distance import OSA  # slow to load, and a hook needs none of it

    if dates.is_month(word) and dates.is_month(other):  # "junio" and "julio"
        return False
    if not (word + other).isalpha() or OSA.distance(word, other, score_cutoff=1) > 1:
        return False
    return max(len(word), len(other)) >= _LEAST_MISSPELT or (len(word) > 2 and sorted(word) == sorted(other))
