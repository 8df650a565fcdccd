"""Links that just miss a note. Only the caller can tell whether the two names are one."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice

from brain.document import links
from brain.search.similarity import called, named_alike
from brain.search.text import names
from brain.store import View

_MOST_HINTS = 3
_MOST_CHECKED = 20


def hints(view: View, html: str, new_names: Iterable[str]) -> list[str]:
    """For a note that has gained this text and these names."""
    return list(islice(chain(*(_to(view, name) for name in new_names), _from(view, html)), _MOST_HINTS))


def _to(view: View, name: str) -> Iterator[str]:
    initials, spelling = names.spelled(name)
    if spelling:
        for place in view.links.unresolved(
            initials, lambda each: names.are_near(spelling, names.spelled(each)[1])
        ):
            yield f"[[{place}]] leads to no note. If it means this one, add it to aliases."


def _from(view: View, html: str) -> Iterator[str]:
    reader = view.links
    for place in links.places(html)[:_MOST_CHECKED]:
        if (
            not links.note_of(place)
            and not reader.target(place, None)
            and (alike := named_alike(view, place) or called(view, place))
        ):
            titles = " or ".join(each.title for each in alike[:_MOST_HINTS])
            yield f"[[{place}]] leads to no note. If it means {titles}, add it to that note's aliases."
