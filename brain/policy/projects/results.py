"""What `handoff` returns. A person may edit the note, so any cell of a row may be empty, or hold any word."""

from typing import Literal, NotRequired

from typing_extensions import TypedDict

from brain.policy.read.notices import Notices


class ActiveState(TypedDict, total=False):
    currentGoal: str | None
    inProgress: list[str] | None
    blockers: list[str] | None
    recentlyCompleted: list[str] | None


class Facts(TypedDict, total=False):
    architecture: str | None
    stack: list[str] | None
    environment: dict[str, str] | None
    custom: list[str] | None


class Decision(TypedDict, total=False):
    what: str | None
    why: str | None
    when: str | None
    reversible: bool | None


class KeyFile(TypedDict, total=False):
    path: str | None
    role: str | None


class KnownIssue(TypedDict, total=False):
    issue: str | None
    workaround: str | None
    severity: str | None


class Preferences(TypedDict, total=False):
    style: str | None
    constraints: list[str] | None
    communication: str | None


class Project(TypedDict):
    project: str
    noteId: str
    updated: NotRequired[str | None]


class Progress(TypedDict, total=False):
    activeState: ActiveState | None
    nextSteps: list[str] | None


class Workstream(Progress):
    name: str


class State(Progress, total=False):
    workstreams: list[Workstream]
    facts: Facts | None
    decisions: list[Decision] | None
    keyFiles: list[KeyFile] | None
    knownIssues: list[KnownIssue] | None
    preferences: Preferences | None


class Removed(State, total=False):
    otherText: str  # that a person wrote, as Markdown


class Handoff(State, Notices, total=False):
    """A save has `action`, a read has the state, and a call that names no project has only `projects`."""

    action: Literal["created", "updated", "unchanged"]
    project: str
    noteId: str
    version: int
    archived: bool | None
    lastUpdated: str
    workstream: str | None
    removed: Removed | None  # by `remove` or `replace`
    displaced: State | None
    hint: str | None
    projects: list[Project]
