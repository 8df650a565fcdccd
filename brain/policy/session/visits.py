"""Each client's recent conversations, so that a `close` which names no project is filed under that of its `start`.

MCP does not say which conversation a call comes from, and lean mode has no handle. Where two could be meant, no
project is chosen.
"""

from dataclasses import dataclass, replace

from brain.clock import milliseconds
from brain.policy.projects.naming import HANDOFF_LABEL
from brain.store import During, Transaction, Where

_STATE = "visits"
_MOST = 200
_MINUTE = 60_000
_SECOND_TRY = 2 * _MINUTE  # a `start` that found the project's name, and the one that gives it
_REPEATED_CLOSE = 10 * _MINUTE
_OPEN = 12 * 60 * _MINUTE  # before the client's latest `start`


@dataclass(frozen=True)
class Visit:
    client: str
    handle: str
    domain_id: str | None  # not the name, which may be changed or erased
    at: int
    change: int  # where the change log stood
    closed_at: int | None = None


def begin(tx: Transaction, handle: str, domain_id: str | None) -> None:
    new = Visit(tx.caller.id, handle, domain_id, milliseconds(tx.now), tx.log.last_change())
    every = _visits(tx)
    for last in [each for each in every if each.client == new.client][-1:]:
        is_first_try = domain_id and not last.domain_id and new.at - last.at < _SECOND_TRY
        if is_first_try and not tx.log.count(During(client_id=last.client, after_change=last.change)):
            every.remove(last)
    _keep(tx, [*every, new])


def end(tx: Transaction, handle: str | None, *, named: bool, domain_id: str | None) -> set[str | None]:
    """Closes the conversation, if it can be told which. Gives the domain of each that it may be."""
    every, now = _visits(tx), milliseconds(tx.now)
    own = [each for each in every if each.client == tx.caller.id]
    meant = [each for each in own if each.handle == handle]
    if not handle:
        meant = [each for each in own if not each.closed_at and own[-1].at - each.at < _OPEN]
        closed = [each for each in own if each.closed_at and now - each.closed_at < _REPEATED_CLOSE]
        meant = meant or sorted(closed, key=lambda each: each.closed_at or 0)[-1:]
    if named:
        meant = [each for each in meant if each.domain_id == domain_id] or [
            e for e in meant if not e.domain_id
        ]
    found = {each.domain_id for each in meant}
    if len(meant) == 1 and found == {None}:
        found = {_handed_off(tx, meant[0])}
    if len(found) == 1:
        ended = replace(meant[-1], closed_at=now, domain_id=domain_id or next(iter(found)))
        _keep(tx, [ended if each == meant[-1] else each for each in every])
    return found


def _handed_off(tx: Transaction, visit: Visit) -> str | None:
    """A conversation that saved one project's hand-off was about that project."""
    domains = {each.id: each.parent for each in tx.find(Where(has_label=HANDOFF_LABEL))}
    saves = tx.log.revisions(During(note_ids=domains, client_id=visit.client, after_change=visit.change))
    saved = {domains[each.note_id] for each in saves}
    return saved.pop() if len(saved) == 1 else None


def _visits(tx: Transaction) -> list[Visit]:
    return [Visit(**each) for each in tx.state(_STATE) or []]


def _keep(tx: Transaction, every: list[Visit]) -> None:
    tx.set_state(_STATE, [vars(each) for each in every[-_MOST:]])
