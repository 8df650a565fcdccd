"""Failures that a caller can understand and act on."""

from typing import Any


class BrainError(Exception):
    """A caller's mistake. `facts` join `error`, `detail` and `hint` in the reply."""

    def __init__(self, code: str, detail: str, hint: str, **facts: Any) -> None:
        super().__init__(detail)
        self.code = code
        self.detail = detail
        self.hint = hint
        self.facts = facts

    def as_reply(self) -> dict[str, Any]:
        return {"error": self.code, "detail": self.detail, "hint": self.hint, **self.facts}


class Unavailable(BrainError):
    """The brain cannot serve for a reason outside the call, such as a full disk."""
