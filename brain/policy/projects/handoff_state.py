"""What a hand-off holds: as arguments, as the items of a note, and as a result."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, cast

from brain.policy.core.values import needed
from brain.policy.projects import results
from brain.store.keys import title_key


@dataclass(frozen=True)
class Facts:
    stack: Sequence[str] | None = None
    architecture: str | None = None
    environment: dict[str, str] | None = None
    custom: Sequence[str] | None = None


@dataclass(frozen=True)
class Decision:
    what: str
    why: str | None = None
    when: str | None = None
    reversible: bool | None = None


@dataclass(frozen=True)
class ActiveState:
    current_goal: str | None = None
    in_progress: Sequence[str] | None = None
    blockers: Sequence[str] | None = None
    recently_completed: Sequence[str] | None = None


@dataclass(frozen=True)
class KeyFile:
    path: str
    role: str | None = None


@dataclass(frozen=True)
class KnownIssue:
    issue: str
    workaround: str | None = None
    severity: Literal["low", "medium", "high", "critical"] | None = None


@dataclass(frozen=True)
class Preferences:
    style: str | None = None
    constraints: Sequence[str] | None = None
    communication: str | None = None


class Part(NamedTuple):
    """One section of the note, and the field of the state that it holds."""

    heading: str
    path: tuple[str, ...]
    shape: Literal["text", "list", "union", "latest", "mapping", "table"]
    columns: tuple[str, ...] = ()

    @property
    def is_progress(self) -> bool:
        """Whether each workstream has its own."""
        return self.path[0] in ("activeState", "nextSteps")


PARTS = (
    Part("Goal", ("activeState", "currentGoal"), "text"),
    Part("Next steps", ("nextSteps",), "list"),
    Part("In progress", ("activeState", "inProgress"), "list"),
    Part("Blockers", ("activeState", "blockers"), "list"),
    Part("Recently completed", ("activeState", "recentlyCompleted"), "latest"),
    Part("Architecture", ("facts", "architecture"), "text"),
    Part("Stack", ("facts", "stack"), "union"),
    Part("Environment", ("facts", "environment"), "mapping", ("name", "value")),
    Part("Facts", ("facts", "custom"), "union"),
    Part("Decisions", ("decisions",), "table", ("what", "why", "when", "reversible")),
    Part("Key files", ("keyFiles",), "table", ("path", "role")),
    Part("Known issues", ("knownIssues",), "table", ("issue", "workaround", "severity")),
    Part("Style", ("preferences", "style"), "text"),
    Part("Constraints", ("preferences", "constraints"), "union"),
    Part("Communication", ("preferences", "communication"), "text"),
)
# The names in a state, and those inside each.
FIELDS = {
    top: {name for part in PARTS if part.path[0] == top for name in part.path[1:] or part.columns}
    for top in (part.path[0] for part in PARTS)
}


class Slot(NamedTuple):
    workstream: str  # empty for the project as a whole
    part: Part


class Entry(NamedTuple):
    """A section's text, an item of its list, or a row of its table."""

    slot: Slot
    cells: tuple[str, ...]

    @property
    def key(self) -> str:
        """Paths and the names of variables differ by case; sentences do not."""
        return (
            self.cells[0]
            if self.slot.part.columns[:1] in (("path",), ("name",))
            else title_key(self.cells[0])
        )

    @property
    def full_name(self) -> str:
        """As `remove` takes it where the text alone would fit several."""
        return f"{' / '.join(filter(None, (self.slot.workstream, self.slot.part.heading)))}: {self.cells[0]}"


def given_entries(state: dict[str, Any], workstream: str) -> dict[Slot, list[Entry]]:
    """For each part that a save gives, even empty."""
    given = {}
    for part in PARTS:
        value = state.get(part.path[0])
        value = value.get(part.path[1]) if value and part.path[1:] else value
        if value not in (None, {}):
            slot = Slot(workstream if part.is_progress else "", part)
            given[slot] = [Entry(slot, cells) for cells in _cells(part, value) if any(cells)]
    return given


def as_result(entries: Iterable[Entry]) -> results.State:
    whole: dict[str, Any] = {}
    workstreams: dict[str, dict[str, Any]] = {}
    for (workstream, part), cells in entries:
        group = workstreams.setdefault(workstream, {"name": workstream}) if workstream else whole
        group, name = group.setdefault(part.path[0], {}) if part.path[1:] else group, part.path[-1]
        if part.shape == "text":
            group[name] = cells[0]
        elif part.shape == "mapping":
            group.setdefault(name, {})[cells[0]] = cells[1]
        elif part.shape == "table":
            filled = ((column, cell) for column, cell in zip(part.columns, cells, strict=True) if cell)
            row = {column: cell == "yes" if column == "reversible" else cell for column, cell in filled}
            group.setdefault(name, []).append(row)
        else:
            group.setdefault(name, []).append(cells[0])
    return cast(results.State, whole | ({"workstreams": list(workstreams.values())} if workstreams else {}))


def plain(value: Any) -> Any:
    """Arguments as JSON under their public names, less what was not given."""
    if hasattr(value, "__dataclass_fields__"):
        named = ((name.split("_"), each) for name, each in vars(value).items())
        value = {words[0] + "".join(map(str.title, words[1:])): each for words, each in named}
    if isinstance(value, dict):
        return {name: plain(each) for name, each in value.items() if each is not None}
    return [plain(each) for each in value] if isinstance(value, list | tuple) else value


def texts_of(value: Any) -> Iterator[str]:
    """Each as it was given. In a repr, the `n` of an escaped line break would hide where a secret begins."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for each in [*value, *value.values()] if isinstance(value, dict) else value:
            yield from texts_of(each)


def one_line(text: str) -> str:
    return " ".join(text.split())


def _cells(part: Part, value: Any) -> list[tuple[str, ...]]:
    if part.shape == "text":
        return [("\n".join(filter(None, map(one_line, value.splitlines()))),)]
    if part.shape == "mapping":
        return [(one_line(name), one_line(each)) for name, each in value.items()]
    if part.shape != "table":
        return [(one_line(each),) for each in value]
    for row in value:
        needed(row.get(part.columns[0]), part.columns[0], part.heading)
    return [tuple(_cell(row.get(column)) for column in part.columns) for row in value]


def _cell(value: str | bool | None) -> str:
    return ("yes" if value else "no") if isinstance(value, bool) else one_line(value or "")
