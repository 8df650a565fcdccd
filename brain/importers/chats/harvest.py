"""What the readers of exports share: the notes and counts that they gather, and the way through a chat's tree."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime, tzinfo

from brain.clock import milliseconds
from brain.formats.dates import moment_in
from brain.importers.records import AccountRecord

NEVER = datetime.fromtimestamp(0, UTC)


@dataclass
class Harvest:
    zone: tzinfo
    records: dict[str, AccountRecord] = field(default_factory=dict)  # by key
    left_out: Counter[str] = field(default_factory=Counter)  # on purpose, by the words for it in the report
    remarks: Counter[tuple[str, str]] = field(default_factory=Counter)  # by file and text

    def moment(self, value: object) -> datetime | None:
        return moment_in(value, self.zone) if value else None

    def time(self, value: object) -> int | None:
        return milliseconds(moment) if (moment := self.moment(value)) else None

    def add(self, record: AccountRecord) -> None:
        """Of two versions, as in a folder of several exports, the later stays."""
        known = self.records.get(record.key)
        if known is None or (record.updated or NEVER) >= (known.updated or NEVER):
            self.records[record.key] = record

    def unknown(self, file: str, kind: object) -> None:
        self.remarks[file, f"Content of an unknown type, {str(kind)[:40]!r}, was left out."] += 1


def live_branch(parents: Mapping[str, str | None], leaf: str | None) -> list[str]:
    """From the root to `leaf`, or else to the newest leaf. `parents` is oldest first, and a root's is None.

    Where a parent is missing the message follows the one before it, so that a gap loses nothing.
    """
    order = list(parents)
    if not (with_children := parents.keys() & parents.values()):
        return order
    previous = dict(zip(order[1:], order, strict=False))
    if leaf not in parents:
        leaf = next((each for each in reversed(order) if each not in with_children), order[-1])
    branch: dict[str, None] = {}
    while leaf is not None and leaf not in branch:
        branch[leaf] = None
        parent = parents[leaf]
        leaf = parent if parent is None or parent in parents else previous.get(leaf)
    return list(reversed(branch))
