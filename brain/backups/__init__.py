"""Backups: snapshots beside the brain, encrypted copies off the machine, and the ways back. See docs/backups.md."""

from brain.backups.local import (
    ROLLING,
    checked_name,
    listed,
    path_of,
    remove_drafts,
    restore,
    rolling_name,
    write,
)

__all__ = [
    "ROLLING",
    "checked_name",
    "listed",
    "path_of",
    "remove_drafts",
    "restore",
    "rolling_name",
    "write",
]
