"""What a check reports."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from brain.errors import BrainError


@dataclass(frozen=True)
class Finding:
    level: Literal["ok", "skip", "warn", "FAIL"]
    text: str
    fix: str = ""


Findings = Iterator[Finding]


class Failed(BrainError):
    """Ends a check whose later steps depend on this one."""

    def __init__(self, text: str, fix: str) -> None:
        super().__init__("check_failed", text, fix)


def passed(text: str) -> Finding:
    return Finding("ok", text)


def skipped(text: str, fix: str = "") -> Finding:
    return Finding("skip", text, fix)


def warning(text: str, fix: str) -> Finding:
    return Finding("warn", text, fix)


def failure(text: str, fix: str) -> Finding:
    return Finding("FAIL", text, fix)


def until_failure(findings: Findings) -> Findings:
    """A check's findings, with the error that ends it as the last of them."""
    try:
        yield from findings
    except BrainError as error:
        yield failure(error.detail, error.hint)
