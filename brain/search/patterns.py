"""Callers' regular expressions, run by RE2 so that none can hang the server."""

from collections.abc import Iterator
from typing import Protocol, cast

import re2

from brain.errors import BrainError

MAX_PATTERN_LENGTH = 2000


class Match(Protocol):
    def start(self) -> int: ...

    def end(self) -> int: ...

    def group(self, index: int = 0, /) -> str: ...

    def groups(self) -> tuple[str | None, ...]: ...


class Pattern(Protocol):
    def search(self, text: str, /) -> Match | None: ...

    def finditer(self, text: str, /) -> Iterator[Match]: ...


def compile_pattern(pattern: str, *, ignore_case: bool = True) -> Pattern:
    """`^` and `$` match at every line."""
    if len(pattern) > MAX_PATTERN_LENGTH:
        raise _invalid(f"it is longer than {MAX_PATTERN_LENGTH} characters")
    options = re2.Options()
    options.case_sensitive = not ignore_case
    options.log_errors = False  # RE2 would write the caller's text to standard error
    try:
        re2.compile(pattern, options)  # alone first, so that an error quotes only what the caller wrote
        return cast(Pattern, re2.compile(f"(?m){pattern}", options))
    except UnicodeEncodeError as error:
        raise _invalid("it holds half of a surrogate pair") from error
    except re2.error as error:
        reason = error.args[0]
        raise _invalid(reason.decode(errors="replace") if isinstance(reason, bytes) else reason) from error


def _invalid(reason: str) -> BrainError:
    return BrainError(
        "invalid_pattern",
        f"The regular expression cannot be used: {reason[:200]}.",
        "Use RE2 syntax, which has no lookaround or backreferences. Put a backslash before a literal ( [ * + or ?.",
    )
