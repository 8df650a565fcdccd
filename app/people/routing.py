"""Which of a caller's brains a call is for: the one that it names, the one that holds its ids, or their own.

One id can be in two brains, as after one export was imported into both. A read then takes the caller's own and says
where else it is, and a write needs `space`. A `requestId` holds within one brain.
"""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any, NamedTuple

from app.people.brains import Brains
from app.people.targets import Target
from auth.names import look_alike
from brain.errors import BrainError, Unavailable
from brain.policy.core.paging import compact
from brain.policy.projects.tasks import tasks
from brain.policy.spaces.copies import OWN, place
from brain.search import Meaning
from brain.store import During, View
from brain.store.keys import title_key

# The arguments, under the handlers' names, whose ids say where a call goes.
_LEADING = (
    "note_id", "id", "from_note_id", "to_note_id", "superseded_by", "attachment_id", "claim_id", "thread", "note",
    "ack", "repair", "change_id",
)  # fmt: skip


class Opened(NamedTuple):
    views: list[View]
    meanings: list[Meaning]
    failures: list[str]  # a sentence for each space that did not open


class _Task(NamedTuple):
    """Words from a space's list must not change a task of one's own that only resembles them."""

    text: str
    is_open: bool

    def __str__(self) -> str:
        return f"The task {self.text[:80]!r}"


_Sought = str | int | _Task


def name_of(target: Target) -> str:
    return target.space.name if target.space else OWN


def named(targets: Sequence[Target], name: str) -> Target:
    """One that does not exist and one that is out of reach get the same answer."""
    for target in targets:
        if look_alike(name_of(target), name):
            return target
    raise BrainError(
        "not_found",
        f"This connection reaches no space named {name[:60]!r}. Nothing was changed.",
        f"Use one of: {_names(targets)}." if targets[1:] else "It reaches none, so leave out space.",
    )


def located(
    brains: Brains, targets: Sequence[Target], chosen: Target | None, arguments: dict[str, Any], writes: bool
) -> tuple[Target, list[Target]]:
    """The brain, and for a read, the others that hold the same ids."""
    leading, following = _leading(arguments), _following(arguments)
    if not chosen and arguments.get("action", "add") != "add" and (text := arguments.get("text")):
        following.append(_Task(text, is_open=arguments["action"] != "reopen"))
    if not targets[1:] or not (leading or following):
        return chosen or targets[0], []
    holders, failure = _holders(brains, targets, [*leading, *following])
    if failure and not chosen and "change_id" in arguments:  # the brain that did not open has that number too
        raise failure
    fitting = [chosen] if chosen else list(targets)
    for each in leading:
        if held := holders[each]:
            if not (both := [target for target in fitting if target in held]):
                raise _apart(each, held, fitting[0])
            fitting = both
    if not (chosen or any(holders[each] for each in leading)):
        if failure and leading and not any(arguments.get(name) for name in ("thread", "note")):  # or a title
            raise failure
        fitting = [targets[0]]
    if writes and fitting[1:]:
        raise BrainError(
            "ambiguous",
            f"{leading[0]} exists in several places. Nothing was changed.",
            f"Repeat the call with space as one of: {_names(fitting)}.",
        )
    for each in following:
        if holders[each] and fitting[0] not in holders[each]:
            raise _apart(each, holders[each], fitting[0])
    return fitting[0], fitting[1:]


@contextmanager
def opened(brains: Brains, targets: Sequence[Target]) -> Iterator[Opened]:
    """A snapshot of each of these brains that opens."""
    found = Opened([], [], [])
    with ExitStack() as stack:
        for target in targets:
            try:
                home = stack.enter_context(brains.using(target.brain))
                if target.space:  # the first person's would wait for Trilium
                    home.check()
                found.views.append(stack.enter_context(home.store.view(target.caller)))
                found.meanings.append(home.meaning)
            except BrainError as error:
                found.failures.append(_closed(target, error).detail)
        yield found


def has_ids(arguments: dict[str, Any]) -> bool:
    return bool(_leading(arguments))


def _leading(arguments: dict[str, Any]) -> list[_Sought]:
    values = filter(None, map(arguments.get, _LEADING))
    return [each for value in values for each in (value if isinstance(value, list) else [value])]


def _following(arguments: dict[str, Any]) -> list[_Sought]:
    """These must lie where the call goes, and never take it there: a link must not publish a new note."""
    closure = arguments.get("closure")
    ids = [arguments.get("supersedes"), *(link.to_note_id for link in arguments.get("connect", ()))]
    return list(filter(None, [*ids, *((closure.thread, closure.note) if closure else ())]))


def _holders(
    brains: Brains, targets: Sequence[Target], ids: Sequence[_Sought]
) -> tuple[dict[_Sought, list[Target]], BrainError | None]:
    holders: dict[_Sought, list[Target]] = {each: [] for each in ids}
    failure = None
    for target in targets:
        try:
            # Straight to the store, so that a note in a space does not wait for the first person's Trilium.
            with brains.using(target.brain) as home, home.store.view(target.caller) as view:
                for each in filter(lambda each: _holds(view, each), holders):
                    holders[each].append(target)
        except BrainError as error:
            failure = failure or (_closed(target, error) if target.space else error)
    return holders, failure


def _holds(view: View, each: _Sought) -> bool:
    if isinstance(each, _Task):
        rows = tasks(view, status="open" if each.is_open else "done", query=each.text)["tasks"]
        return any(title_key(row["text"]) == title_key(each.text) for row in rows)
    if isinstance(each, int):  # every brain numbers its changes from 1
        change = During(change_id=each)
        return bool(view.log.count(change) or view.log.import_steps(change))
    return bool(
        view.entry(each)
        or view.conversations.get(each)
        or view.attachment_owner(each)
        or view.log.revisions(During(note_id=each), limit=1)  # deleted
    )


def _apart(each: _Sought, held: Sequence[Target], target: Target) -> BrainError:
    return BrainError(
        "across_spaces",
        f"{each} is in {place(name_of(held[0]))}, and the call is for {place(name_of(target))}. Nothing was changed.",
        "One call works in one place, and no relation leads out of it. "
        f"Pass space={compact(name_of(held[0]))} to work there, or keep to the notes of one place.",
    )


def _closed(target: Target, error: BrainError) -> Unavailable:
    """Without the cause's own words, which may name the server's folders."""
    return Unavailable(
        error.code if error.code == "database_unavailable" else "unavailable",
        f"The space {name_of(target)} is left out, since it did not open ({error.code}).",
        "Try again, and tell the server's owner if it lasts.",
    )


def _names(targets: Sequence[Target]) -> str:
    return ", ".join(map(name_of, targets))
