"""The steps that come before `close`, kept for each client and, with a handle, for each conversation.

A client's state is the list of its recent marks, oldest first. Models forget handles, so a close may also
use marks made without one, and a close without a handle may use the marks of any one conversation, once.
"""

import secrets
from dataclasses import dataclass, replace
from typing import Literal

from brain.clock import add_days, milliseconds
from brain.kinds import SHARED_RECORDS
from brain.store import During, Transaction

Step = Literal["session", "addendum", "maintain", "remarks", "diary"]
Scope = Literal["interactive", "agent"]

FULL_STEPS: tuple[Step, ...] = ("session", "addendum", "maintain", "remarks", "diary")
LIGHT_STEPS: tuple[Step, ...] = ("session", "remarks", "diary")  # also the ones whose order counts
KEPT_DAYS = 7
MOST_MARKS = 300

_CLIENTS = "gate_clients"  # the day of each client's last mark
_MOST_HANDLE = 64


@dataclass(frozen=True)
class Mark:
    step: Step | Literal["start", "close"]
    conversation: str | None
    day: str
    change: int  # where the change log stood
    scope: Scope = "interactive"
    lent: bool = False  # it has let a close without a handle through


@dataclass(frozen=True)
class Readiness:
    """How near a conversation is to closing."""

    marks: tuple[Mark, ...]  # the latest of each step, oldest first
    light: bool

    @property
    def missing(self) -> list[Step]:
        done = {each.step for each in self.marks}
        return [step for step in (LIGHT_STEPS if self.light else FULL_STEPS) if step not in done]

    @property
    def to_do(self) -> list[Step]:
        """The steps that are missing or came too early, in the order to call them."""
        done = [each.step for each in self.marks]
        wanted, previous = set(self.missing), -1
        for index, step in enumerate(LIGHT_STEPS):
            if step not in done or done.index(step) < previous:
                wanted.update(LIGHT_STEPS[index:])
                break
            previous = done.index(step)
        return [step for step in FULL_STEPS if step in wanted]

    @property
    def scope(self) -> Scope:
        return next((each.scope for each in self.marks if each.step == "session"), "interactive")


def begin(tx: Transaction) -> str:
    """Opens a conversation and returns its handle."""
    handle = f"c{secrets.token_hex(3)}"
    _add(tx, _marks(tx), Mark("start", handle, tx.today, tx.log.last_change()))
    return handle


def mark(tx: Transaction, step: Step, conversation: str | None, *, scope: Scope = "interactive") -> None:
    """Notes that a step was taken. A read grant cannot close, so it has no gate."""
    if tx.caller.grant.access != "read":
        _add(tx, _marks(tx), Mark(step, _handle(conversation), tx.today, tx.log.last_change(), scope))


def readiness(tx: Transaction, conversation: str | None) -> Readiness:
    """The best reading of the client's marks. Of equally good ones, that which borrows least."""
    handle, marks = _handle(conversation), _marks(tx)
    if handle:
        began = next((at for at, each in enumerate(marks) if each.conversation == handle), 0)
        unnamed = marks[began if marks and marks[began].step == "start" else 0 :]
        choices = [_latest(marks, {handle}), _latest(unnamed, {handle, None})]
    else:
        unspent = [each for each in marks if not each.lent]
        others = dict.fromkeys(each.conversation for each in reversed(unspent) if each.step in FULL_STEPS)
        choices = [_latest(unspent, {other, None}) for other in (None, *filter(None, others))]
    last_write = _last_write(tx)

    def read(chosen: tuple[Mark, ...]) -> Readiness:
        # Whatever `session` promised about a light close holds, whichever handle it was given.
        handles = {handle, *(each.conversation for each in chosen if each.step == "session")}
        return Readiness(chosen, any(last_write <= _baseline(marks, each) for each in handles))

    return min(map(read, choices), key=lambda each: len(each.to_do))


def began_after(tx: Transaction, conversation: str | None) -> int:
    """The change after which a conversation's writes come. With no known handle, it is the client's latest."""
    bounds = [each for each in _marks(tx) if each.step in ("start", "close")]
    own = [each for each in bounds if conversation and each.conversation == _handle(conversation)]
    return max((each.change for each in own or bounds), default=0)


def clear(tx: Transaction, conversation: str | None, passed: Readiness) -> None:
    """Spends the marks that a close used."""
    handle = _handle(conversation)
    kept = []
    for each in _marks(tx):
        if each not in passed.marks:
            if each.conversation != handle or each.step not in FULL_STEPS:
                kept.append(each)
        elif each.conversation not in (handle, None):
            kept.append(replace(each, lent=True))
    if passed.light:  # It accounts for no writes, so another chat's still call for a full close.
        _keep(tx, kept)
    else:
        _add(tx, kept, Mark("close", handle, tx.today, tx.log.last_change()))


def _latest(marks: list[Mark], handles: set[str | None]) -> tuple[Mark, ...]:
    latest: dict[str, Mark] = {}
    for each in marks:
        if each.conversation in handles and each.step in FULL_STEPS:
            latest.pop(each.step, None)
            latest[each.step] = each
    return tuple(latest.values())


def _baseline(marks: list[Mark], handle: str | None) -> int:
    """The change after which writes count: the conversation's start or close, else the client's last close."""
    own = [m.change for m in marks if handle and m.conversation == handle and m.step in ("start", "close")]
    return max(own or [each.change for each in marks if each.step == "close"], default=0)


def _last_write(tx: Transaction) -> int:
    during = During(
        client_id=tx.caller.id,
        since=milliseconds(tx.now) - KEPT_DAYS * 86_400_000,
        without_kinds=(*SHARED_RECORDS, "log"),
    )
    # As the system, since a client's own write counts even if it can no longer see the note.
    return next((each.change_id for each in tx.system.log.revisions(during, limit=1)), 0)


def _handle(conversation: str | None) -> str | None:
    return (conversation or "").strip()[:_MOST_HANDLE] or None


def _state_name(client_id: str) -> str:
    return f"gate:{client_id}"


def _marks(tx: Transaction) -> list[Mark]:
    oldest = add_days(tx.today, -KEPT_DAYS)
    return [Mark(**each) for each in tx.state(_state_name(tx.caller.id)) or [] if each["day"] >= oldest]


def _add(tx: Transaction, marks: list[Mark], new: Mark) -> None:
    others = [each for each in marks if (each.step, each.conversation) != (new.step, new.conversation)]
    _keep(tx, [*others, new])


def _keep(tx: Transaction, marks: list[Mark]) -> None:
    tx.set_state(_state_name(tx.caller.id), [vars(each) for each in marks[-MOST_MARKS:]] or None)
    clients = (tx.state(_CLIENTS) or {}) | {tx.caller.id: tx.today}
    oldest = add_days(tx.today, -KEPT_DAYS)
    for client_id in [each for each, day in clients.items() if day < oldest]:
        tx.set_state(_state_name(client_id), None)
        del clients[client_id]
    tx.set_state(_CLIENTS, clients)
