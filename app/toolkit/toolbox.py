"""One call, from a name and raw arguments to a reply. Every transport comes through here."""

import hashlib
import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from typing import Any, Protocol

from app.people import routing
from app.people.brains import Brains
from app.people.targets import Target
from app.statuses import status_of
from app.toolkit import limits, spaces
from app.toolkit.arguments import validated
from app.toolkit.registry import Arguments, Tool
from app.toolkit.replies import Reply, advised, rendered, without_nulls
from app.tools.catalogue import TOOLS, with_raw_tools
from auth.people import finding_once
from brain import deferral
from brain.caller import ACCESS_LEVELS, FIRST, FULL, Caller, Grant
from brain.db.outcome import one_action
from brain.errors import BrainError, Unavailable
from brain.hints import REWRITING, joined, nearest
from brain.home import Home
from brain.policy.spaces import authors
from brain.store import Transaction, requests
from brain.store.access.rights import MORE_RIGHTS

__all__ = ["Reply", "Toolbox", "Tools"]


class Tools(Protocol):
    """What a transport needs. A hosted brain can stand in for the toolbox."""

    def knows(self, name: str) -> bool: ...

    def listing(self, caller: Caller) -> list[dict[str, Any]]: ...

    def writes(self, name: str, arguments: dict[str, Any]) -> bool: ...

    def call(self, caller: Caller, name: str, arguments: dict[str, Any]) -> Reply: ...

    def close(self) -> None: ...


class Toolbox:
    def __init__(self, brains: Brains, mode: str = "core", origin: str = "") -> None:
        self.brains = brains
        self._mode = mode
        self._origin = origin
        self.tools = {tool.name: tool for tool in (with_raw_tools() if mode == "full" else TOOLS)}

    def close(self) -> None:
        self.brains.close()

    def knows(self, name: str) -> bool:
        return name in self.tools

    def listing(self, caller: Caller) -> list[dict[str, Any]]:
        lean = self._mode_of(caller) == "lean"
        targets = self.brains.targets(caller)
        return [
            spaces.with_space(tool, tool.listing(lean=lean, grant=caller.grant), targets)
            for name, tool in self.tools.items()
            if self._lists(caller, name, has_spaces=bool(targets[1:]))
        ]

    def writes(self, name: str, arguments: dict[str, Any]) -> bool:
        """Whether the call belongs in the writers' queue."""
        tool = self.tools.get(name)
        if tool is None or tool.tool_class == "read":
            return False
        try:
            return not (tool.only_reads and tool.only_reads(_checked(tool, spaces.split(tool, arguments)[1])))
        except BrainError:
            return False  # `call` explains the mistake.

    def call(self, caller: Caller, name: str, arguments: dict[str, Any]) -> Reply:
        """Never raises: a mistake or a failure is a reply."""
        try:
            with finding_once(), one_action():
                self.brains.admit(caller)
                result = self.run(caller, name, arguments)
            if isinstance(result, str):
                return Reply(result, is_bare=True)
            asked_for_more = arguments.get("maxChars") not in (None, "", "null")
            text = rendered(result, asked_for_more=asked_for_more)
            return Reply(text, is_structured=self.tools[name].research)
        except BrainError as error:
            return Reply(
                rendered(self._advised(caller, error.as_reply())), error.code, status=status_of(error)
            )
        except Exception as error:  # noqa: BLE001 - handed on as the reply's fault
            failure = Unavailable(
                "internal_error",
                f"The server failed unexpectedly ({type(error).__name__}).",
                "Read the note before you repeat a write, and tell the owner: the server's log says where.",
            )
            return Reply.refusing(failure, error)

    def run(self, caller: Caller, name: str, given: dict[str, Any]) -> Any:
        """The result as data. Raises `BrainError`."""
        targets = self.brains.targets(caller)
        tool = self._tool(caller, name)
        space, given = spaces.split(tool, given)
        chosen = routing.named(targets, space) if space else None
        if chosen and chosen.space and not tool.takes_space:
            raise spaces.personal(tool)
        arguments = _checked(tool, given, caller.grant)
        if tool.spans:
            target = targets[0] if tool.personal else chosen or targets[0]
            reach, also = [chosen] if chosen else targets, list[Target]()
        else:
            reach = targets if tool.takes_space else targets[:1]
            writes = not _only_reads(caller.grant, tool, arguments)
            target, also = routing.located(self.brains, reach, chosen, arguments, writes)
        try:
            result = self._run_among(target, reach, tool, given, arguments)
        except BrainError as error:
            is_placed = chosen or tool.spans or not tool.takes_space or arguments.keys() & {"note_id", "id"}
            if not tool.for_spaces:  # its refusal may be of either end
                spaces.place_error(error, target, targets, by_default=not is_placed)
            raise
        if tool.spans or tool.for_spaces:
            return result
        if reach[1:] and isinstance(result, dict):
            named = (
                result.get("noteId"),
                result.get("id"),
                arguments.get("note_id"),
                arguments.get("supersedes"),
            )
            ids = list(dict.fromkeys(each for each in named if isinstance(each, str)))
            by_default = not (chosen or routing.has_ids(arguments))
            self._tell_of_others(result, target, reach, ids, writes=writes, by_default=by_default)
        return spaces.placed(result, target, also)

    def run_in(self, target: Target, name: str, given: dict[str, Any]) -> Any:
        """In that brain alone."""
        tool = self._tool(target.caller, name)
        if target.space and (tool.personal or tool.raw):
            raise spaces.personal(tool)
        return self._run_among(target, [target], tool, given, _checked(tool, given, target.caller.grant))

    def _tell_of_others(
        self, result: dict[str, Any], target: Target, reach: list[Target], ids: list[str], **how: bool
    ) -> None:
        with routing.opened(self.brains, reach if ids else [target]) as opened:
            for view in (each for each in opened.views if each.caller == target.caller):
                if hints := list(spaces.elsewhere(view, opened.views, ids, **how)):
                    result["hint"] = joined(result.get("hint"), *hints)

    def _run_among(
        self, target: Target, reach: list[Target], tool: Tool, given: dict[str, Any], arguments: Arguments
    ) -> Any:
        # A member who may only read a space may still copy from it.
        only_reads = _only_reads((reach[0] if tool.for_spaces else target).caller.grant, tool, arguments)
        others = [each for each in reach if tool.spans and each.space and each != target]
        with self.brains.using(target.brain) as home, routing.opened(self.brains, others) as opened:
            around = {"target": target, "targets": reach, "spaces": opened.views, "meanings": opened.meanings}
            result = self._run(
                home, target.caller, around | {"brains": self.brains}, tool, given, arguments, only_reads
            )
            if target.space and not (tool.spans or tool.for_spaces) and isinstance(result, dict):
                result |= _origin(home, target.caller, result.get("noteId") or result.get("id"), only_reads)
        return result | {"unavailable": opened.failures} if opened.failures else result

    def _run(
        self,
        home: Home,
        caller: Caller,
        around: Mapping[str, object],
        tool: Tool,
        given: dict[str, Any],
        arguments: Arguments,
        only_reads: bool,
    ) -> Any:
        name, lean, origin = tool.name, self._mode_of(caller) == "lean", caller.origin or self._origin

        def handle(tx: Transaction | None) -> Any:
            at_hand = {"view": tx, "tx": tx, "home": home, "caller": caller, "lean": lean, "origin": origin}
            supplied = (
                home.ageing if each == "ageing" else {**at_hand, **around}[each] for each in tool.supplied
            )
            result = tool.handler(*supplied, **{k: v for k, v in arguments.items() if k != "request_id"})
            return self._advised(
                caller, result
            )  # now, since a receipt that is kept for a retry is plain JSON

        if not {"view", "tx"} & set(tool.supplied):
            return handle(None)
        if only_reads:
            return home.read(
                caller, lambda view: handle(home.store.read_only(view)), tool=name, purpose=tool.purpose
            )
        result = deferral.run(
            partial(home.write, caller, name, purpose=tool.purpose),
            lambda tx: _once(tx, given, arguments.get("request_id"), handle),
        )
        if tool.afterwards:
            tool.afterwards(home, caller, arguments, result)
        return result

    def _mode_of(self, caller: Caller) -> str:
        return caller.grant.mode or self._mode

    def _lists(self, caller: Caller, name: str, *, has_spaces: bool = False) -> bool:
        tool = self.tools.get(name)
        if tool is None or tool.hidden or not _allows(caller.grant, tool):
            return False
        if (tool.for_spaces and not has_spaces) or (tool.raw and caller.person != FIRST):
            return False
        if tool.research:
            return caller.grant.research
        return {"lean": tool.lean is not None, "core": not tool.raw, "full": True}[self._mode_of(caller)]

    def _tool(self, caller: Caller, name: str) -> Tool:
        """A client's own mode only shortens its list, but the server's lean mode refuses the other tools."""
        tool = self.tools.get(name)
        if tool and tool.raw and caller.person != FIRST:
            raise BrainError("unknown_tool", f"There is no tool {name!a}.", "Use the listed tools.")
        if tool and (
            self._mode != "lean" or caller.grant.mode or tool.lean is not None or tool.hidden or tool.research
        ):
            return tool
        if any(tool.name == name for tool in with_raw_tools()):
            hint = "This server's BRAINLLM_MODE leaves it out. Use the listed tools."
        else:
            close = nearest(name, [each for each in self.tools if self._lists(caller, each)])
            hint = f"Did you mean {close}?" if close else "Use the listed tools."
        raise BrainError("unknown_tool", f"There is no tool {name[:60]!a}.", hint)

    def _advised(self, caller: Caller, result: Any) -> Any:
        rewrites = caller.grant.access == "full"
        return advised(result, lambda need: rewrites if need == REWRITING else self._lists(caller, need))


def _checked(tool: Tool, given: dict[str, Any], grant: Grant = FULL) -> Arguments:
    limits.check_total(given)
    arguments = validated(tool.parameters, given, tool.choices(grant))
    limits.check_each(tool.parameters, arguments)
    return arguments


def _origin(home: Home, caller: Caller, note_id: object, only_reads: bool) -> dict[str, object]:
    found: Mapping[str, object] = {}
    # A write is saved by now, so it must not be reported as failed.
    with suppress(*() if only_reads else (Unavailable,)), home.store.view(caller) as view:
        found = authors.origin(view, note_id) if isinstance(note_id, str) else {}
    return {**found, "caution": authors.CAUTION if only_reads else None}


def _allows(grant: Grant, tool: Tool) -> bool:
    if tool.raw:
        return grant.access == "full" and not grant.limited
    return ACCESS_LEVELS.index(grant.access) >= ACCESS_LEVELS.index(tool.access)


def _only_reads(grant: Grant, tool: Tool, arguments: Arguments) -> bool:
    """Whether the call can run on a snapshot. Refuses what the grant rules out before any work is done."""
    reads = tool.tool_class == "read" or bool(tool.only_reads and tool.only_reads(arguments))
    if grant.access == "read" and tool.least_access == "read" and tool.only_reads is None:
        reads = True
    if not _allows(grant, tool) or (grant.access == "read" and not reads):
        raise BrainError(
            "forbidden",
            f"This connection's rights do not allow that use of {tool.name}.",
            MORE_RIGHTS,
        )
    return reads


def _once(
    tx: Transaction, given: dict[str, Any], request_id: str | None, handle: Callable[[Transaction], Any]
) -> Any:
    if not request_id:
        return handle(tx)
    sent = json.dumps([tx.journal.tool, without_nulls(given)], sort_keys=True)
    fingerprint = hashlib.sha256(sent.encode()).hexdigest()
    if (earlier := requests.earlier_receipt(tx, request_id, fingerprint)) is not None:
        return earlier
    tx.journal.request_id = request_id
    receipt = handle(tx)
    if tx.journal.request_id:  # a handler clears it if its receipt must not be stored
        requests.keep_receipt(tx, request_id, fingerprint, receipt)
    return receipt
