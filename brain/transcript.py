"""A conversation as its source tells it. Hooks load this at every turn, so it imports nothing else of ours."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

Speaker = Literal["user", "assistant"]


class Message(NamedTuple):
    id: str  # the same at every reading, and no other message of the conversation has it
    speaker: Speaker
    text: str
    at: int | None = None  # UTC milliseconds


class Project(NamedTuple):
    """A folder in which an agent works. It is known by its Git remote, or else by its path."""

    path: str  # of the main worktree, with forward slashes
    remote: str | None = None  # as "github.com/acme/shop", with no scheme, credentials or ".git"


class Transcript(NamedTuple):
    """All of a conversation, or only its latest turns."""

    source: str  # such as "claude.ai", "chatgpt" or "claude-code"
    id: str  # the source's own
    messages: Sequence[Message]  # of the live branch, in order
    title: str | None = None
    project: Project | None = None
    abandoned: Sequence[str] = ()  # ids of the messages that an edit, a retry or a rewind has replaced
    at: int | None = None  # when it began, for messages that have no time
    is_copied: bool = False  # whether resuming it copies its messages, ids and all, to a new conversation
    revised: int | None = None  # when its source last changed it, if only by a new title


def storable(text: str) -> str:
    """JSON can hold half a surrogate pair and a NUL, and SQLite's text cannot."""
    return text.encode("utf-8", "replace").decode().replace("\0", "\ufffd")
