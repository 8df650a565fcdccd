"""Which tasks some words mean. People seldom name a task in the words that they gave it."""

from functools import cached_property
from typing import Literal

from brain.errors import BrainError
from brain.hints import needing
from brain.policy.core.titles import ALIAS
from brain.policy.projects import task_series
from brain.policy.projects.task_lines import Found, Task, as_listed, parsed
from brain.search.text.english import STOP_WORDS, stems
from brain.search.text.words import words
from brain.store import View, Where
from brain.store.keys import title_key

Action = Literal["add", "complete", "reopen", "move", "change", "cancel", "remove"]

_MOST_NAMED = 10
_FILLERS = frozenset({"a", "an", "the", "my", "our", "to", "for", "of", "with", "about"})


class Wording:
    """Compares a task with a query word by word, in any order and form, and a person by any of their names."""

    def __init__(self, view: View, query: str) -> None:
        self._view = view
        self._wanted = set(stems(word for word in words(query) if word not in _FILLERS))

    def fits(self, task: Task) -> bool:
        return bool(self._wanted) and self._wanted <= self._stems(task)

    def shared(self, task: Task) -> int:
        return len((self._wanted & self._stems(task)) - STOP_WORDS)

    def _stems(self, task: Task) -> set[str]:
        own = set(stems(words(task.text)))
        return own.union(
            *(name for names in self._people if any(each <= own for each in names) for name in names)
        )

    @cached_property
    def _people(self) -> list[list[set[str]]]:
        """The names of each person whom the query may mean."""
        found = self._view.find(Where(kinds=["user"], has_label=ALIAS, unexpired_on=self._view.today))
        notes = (self._view.require(each.id) for each in found)
        people = ([set(stems(words(name))) for name in (note.title, *note.values(ALIAS))] for note in notes)
        return [list(filter(None, names)) for names in people if any(name & self._wanted for name in names)]


def matching(
    view: View, present: list[Found], text: str, action: Action, section: str | None, day: str | None
) -> Found:
    """The one task that the words name: whole text, then part, then wording, and those that the action suits first."""

    def suited(some: list[Found]) -> list[Found]:
        return [each for each in some if (each[1].status != "open") == (action == "reopen")] or some

    said = parsed(text).text
    wanted, wording = title_key(said), Wording(view, said)
    spellings = (wanted, title_key(as_listed(said)))
    whole = [each for each in present if title_key(each[1].text) in spellings]
    partly = [
        each
        for each in present
        if wanted and (wanted in title_key(each[1].text) or wanted in title_key(each[0].text))
    ]
    candidates = whole or partly or [each for each in present if wording.fits(each[1])]
    found = suited(candidates)
    if not found:
        shared = {each.text: wording.shared(each) for _, each in suited(present)}
        near = sorted(filter(shared.get, shared), key=lambda each: -shared[each])[:_MOST_NAMED]
        hint = (
            "If it is one of matches, give that text."
            if near
            else needing("tasks", "Copy its text from tasks().")
        )
        raise BrainError("not_found", f"No task says {text[:80]!r}.", hint, matches=near or None)
    matches = [each.text for _, each in found[:_MOST_NAMED]]
    if len({task_series.name_of(each) for _, each in found}) > 1:
        raise BrainError(
            "ambiguous", f"{len(found)} tasks say {text[:80]!r}.", "Give more of its text.", matches=matches
        )
    if action == "remove" and not whole:  # or removing "Paint" twice would take "Paint door" too
        raise BrainError(
            "not_found",
            f"No task says just {text[:80]!r}.",
            "To remove one, give its whole text.",
            matches=matches,
        )
    # Of tasks that say the same, it means the one in that section, and the one due on that day.
    name = task_series.name_of(found[0][1])
    same = [each for each in candidates if task_series.name_of(each[1]) == name]
    if section and action != "move":
        same = [each for each in same if title_key(each[1].section or "") == title_key(section)] or same
    if day and action in ("complete", "cancel", "remove"):
        same = [each for each in same if each[1].due == day] or same
    found = suited(same)
    if found[0][1].status == "open":
        return min(found, key=lambda each: (each[1].due or "9999", each[1].time or ""))
    return max(found, key=lambda each: (each[1].closed_on or "", each[1].due or ""))
