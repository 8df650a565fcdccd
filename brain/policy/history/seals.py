"""Seals: fingerprints of each day's records, kept on its log and chained to the sealed day before.

A fingerprint covers the text that a record had when it was sealed, so an append passes and a rewrite does
not. Brains in Trilium already carry seals in this format, down to its regular expressions and UTF-16 lengths.
"""

import hashlib
import json
import re
from dataclasses import dataclass, field
from itertools import groupby
from typing import Literal, NamedTuple

from brain.kinds import SEAL, SEAL_PREVIOUS, SEAL_RECORDS, SEAL_WITHHELD, SHARED_RECORDS
from brain.store import Note, Transaction, View, Where

GENESIS = "genesis"
Problem = Literal["rewritten", "missing", "seal_altered", "chain_broken"]

_RECORD_KINDS = (*SHARED_RECORDS, "threadEntry")
_TAG = re.compile(r"<[^<>]*+>")
_ENTITY = re.compile(r"&(?:#(\d{1,7})|#x([0-9a-f]{1,6})|([a-z]{2,7}));", re.IGNORECASE)
_SPACE = re.compile("[\t-\r \xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\ufeff]+")
_NAMED = {
    "amp": "&", "lt": "<", "gt": ">", "quot": '"', "apos": "'", "nbsp": " ", "mdash": "—", "ndash": "–",
    "hellip": "…", "middot": "·", "bull": "•", "colon": ":", "tab": "\t", "newline": "\n", "sol": "/",
    "lsquo": "'", "rsquo": "'", "ldquo": '"', "rdquo": '"',
}  # fmt: skip
_DETAILS: dict[Problem, str] = {
    "rewritten": "A record was rewritten after {day} was sealed.",
    "missing": "A record was deleted after {day} was sealed.",
    "seal_altered": "The seal of {day} does not match its own list of records.",
    "chain_broken": "The seal of {day} does not follow from the sealed day before it.",
}


class Fingerprint(NamedTuple):
    length: int
    digest: str


class Broken(NamedTuple):
    day: str
    log_id: str
    note_id: str  # the record, or the log if the seal itself is at fault
    problem: Problem

    @property
    def detail(self) -> str:
        return _DETAILS[self.problem].format(day=self.day)


@dataclass(frozen=True)
class Report:
    days: int = 0  # sealed days that were checked
    records: int = 0
    broken: list[Broken] = field(default_factory=list)  # newest first


class Seal(NamedTuple):
    log_id: str
    day: str
    value: str
    previous: str
    records: dict[str, Fingerprint] | None  # None if the label cannot be read

    @property
    def is_sound(self) -> bool:
        return self.records is not None and self.value == seal_value(self.previous, self.day, self.records)


def fingerprint(html: str, length: int | None = None) -> Fingerprint:
    """Of a record's text, or of its first `length` UTF-16 units."""
    text = _TAG.sub(" ", html)
    for _ in range(3):
        text = _ENTITY.sub(_decoded, text)
    units = _SPACE.sub(" ", text).strip(" ").encode("utf-16-le")[: None if length is None else 2 * length]
    digest = hashlib.sha256(units.decode("utf-16-le", "replace").encode()).hexdigest()
    return Fingerprint(len(units) // 2, digest[:16])


def seal_value(previous: str, day: str, records: dict[str, Fingerprint]) -> str:
    entries = ",".join(f"{note_id}:{each.length}:{each.digest}" for note_id, each in sorted(records.items()))
    return hashlib.sha256(f"{previous}\n{day}\n{entries}".encode()).hexdigest()


def seal(tx: Transaction, log_id: str, day: str) -> str:
    """Seals a day's records on its log, and returns the seal. Sealing again never hides a rewrite."""
    system = tx.system  # a seal covers the records that the closing client cannot see, too
    erased = erased_ids(system)
    old = seal_of(system.require(log_id), day)
    sealed = (old and old.records) or {}
    records = {note_id: each for note_id, each in sealed.items() if note_id not in erased}
    for entry in system.find(Where(archived=None, kinds=_RECORD_KINDS, records=True, created=day)):
        note, known = system.require(entry.id), records.get(entry.id)
        if not note.protected and (known is None or fingerprint(note.content, known.length) == known):
            records[note.id] = fingerprint(note.content)
    before = system.first(sealed_logs(created_before=day), "created desc")
    expected = (before and before.label(SEAL)) or GENESIS
    value = write_seal(system, log_id, day, old.previous if old else expected, records)
    _relink(system, day, old.value if old else expected, value)
    return value


def follow_erasure(tx: Transaction, before: Note, after: Note) -> None:
    """Seals what the owner left of a record. A seal that was broken already stays so."""
    system = tx.system
    for log_id, day, *_ in [each for each in every_seal(system) if before.id in (each.records or ())]:
        old = seal_of(system.require(log_id), day)
        assert old and old.records
        known = old.records[before.id]
        if old.is_sound and fingerprint(before.content, known.length) == known:
            records = old.records | {before.id: fingerprint(after.content)}
            _relink(system, day, old.value, write_seal(system, log_id, day, old.previous, records))


def check(view: View) -> Report:
    """Checks every sealed day. A limited grant cannot read whole records, so nothing is checked for it."""
    if view.caller.grant.limited:
        return Report()
    seals = every_seal(view)
    broken = [
        Broken(each.day, each.log_id, each.log_id, "seal_altered") for each in seals if not each.is_sound
    ]
    erased = erased_ids(view)
    allowed, withheld = {GENESIS}, withheld_seals(view)
    for day, group in groupby(seals, key=lambda each: each.day):  # adopted brains may have two logs of a day
        same_day = list(group)
        broken += [
            Broken(day, each.log_id, each.log_id, "chain_broken")
            for each in same_day
            if each.previous not in allowed and each.previous not in withheld
        ]
        allowed = {each.value for each in same_day}

    waiting: dict[str, list[tuple[Seal, Fingerprint]]] = {}
    for each in seals:
        for note_id, known in (each.records or {}).items():
            if note_id not in erased:
                waiting.setdefault(note_id, []).append((each, known))
    records = len(waiting)
    for entry, content in view.bodies(Where(archived=None, ids=list(waiting))):
        for each, known in waiting.pop(entry.id):
            if fingerprint(content, known.length) != known and not view.require(entry.id).protected:
                broken.append(Broken(each.day, each.log_id, entry.id, "rewritten"))
    broken += [Broken(s.day, s.log_id, gone, "missing") for gone, held in waiting.items() for s, _ in held]
    return Report(len(seals), records, sorted(broken, reverse=True))


def _relink(system: Transaction, day: str, was: str, now: str) -> None:
    """Carries a past day's new seal through the days after it, as far as their chain was whole."""
    if was == now or system.find(sealed_logs(), "created desc", limit=1)[0].created == day:
        return
    for later in (each for each in every_seal(system) if each.day > day):
        if later.previous != was or later.records is None or not later.is_sound:
            return
        was, now = later.value, write_seal(system, later.log_id, later.day, now, later.records)


def write_seal(
    system: Transaction, log_id: str, day: str, previous: str, records: dict[str, Fingerprint]
) -> str:
    value, listed = seal_value(previous, day, records), json.dumps(records, separators=(",", ":"))
    system.save(
        system.require(log_id).with_labels(**{SEAL: value, SEAL_PREVIOUS: previous, SEAL_RECORDS: listed})
    )
    return value


def sealed_logs(created_before: str | None = None) -> Where:
    return Where(archived=None, kinds=["log"], has_label=SEAL, created_before=created_before)


def every_seal(view: View) -> list[Seal]:
    values, links, lists = map(view.label_values, (SEAL, SEAL_PREVIOUS, SEAL_RECORDS))
    return [
        Seal(
            log.id,
            log.created,
            values[log.id][0],
            links.get(log.id, [""])[0],
            _parsed(lists.get(log.id, [""])[0]),
        )
        for log in view.find(sealed_logs(), "created")
    ]


def seal_of(log: Note, day: str) -> Seal | None:
    value = log.label(SEAL)
    if value is None:
        return None
    return Seal(log.id, day, value, log.label(SEAL_PREVIOUS) or "", _parsed(log.label(SEAL_RECORDS) or ""))


def _parsed(label: str) -> dict[str, Fingerprint] | None:
    try:
        return {
            name: Fingerprint(int(size), str(digest)) for name, (size, digest) in json.loads(label).items()
        }
    except (ValueError, TypeError, AttributeError, OverflowError, RecursionError):
        return None


def withheld_seals(view: View) -> set[str]:
    return {value for values in view.label_values(SEAL_WITHHELD).values() for value in values}


def erased_ids(view: View) -> set[str]:
    return set(view.state("erased") or ())


def _decoded(entity: re.Match[str]) -> str:
    decimal, hexadecimal, name = entity.groups()
    if name:
        return _NAMED.get(name.lower(), entity[0])
    point = int(decimal) if decimal else int(hexadecimal, 16)
    return entity[0] if point > 0x10FFFF or 0xD800 <= point <= 0xDFFF else chr(point)
