"""The three things that hooks ask of a brain, on this machine or at a URL."""

import json
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import replace
from datetime import tzinfo
from functools import cached_property
from typing import TYPE_CHECKING, Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from app.environment import SettingsError, data_dir, machine_zone
from brain.caller import FIRST, Caller
from brain.clock import Clock
from brain.errors import BrainError, Unavailable
from brain.transcript import Project, Transcript, storable

if TYPE_CHECKING:
    from app.mcp.hosted import HostedTools
    from app.people.targets import Target
    from app.storage import Storage
    from brain.home import Home
    from brain.store import View

HOOKS = Caller("cli", "hooks")
_OF_ONE_CALL = (
    "forbidden",
    "invalid_value",
    "too_large",
    "internal_error",
)  # others would meet the next call too
_WITHOUT_RIGHTS = "Give the token more rights under Connections, or turn capture off."


class LocalBrain:
    """Works on the database alone: it starts no model, and waits for neither Trilium nor the vault."""

    def __init__(self, values: Mapping[str, str], user: str | None, problems: list[BrainError]) -> None:
        """`problems` gains those that do not end the run."""
        from app.storage import chosen

        self._values, self._problems = values, problems
        self._storage = chosen(data_dir(values), values.get("BRAINLLM_DATABASE_URL"))
        own, *self._spaces = _targets(self._storage, user)
        self._person, self._caller = own.person, own.caller
        self.name = "local" if own.brain == FIRST else own.brain

    def briefing(self, project: Project, agent: str, session: str) -> str:
        from app.tools.hooks import brief

        self._home.expire_conversations(briefly=True)
        with ExitStack() as stack:
            return brief(self._home, self._caller, project, agent, session, self._space_views(stack))

    def cues(
        self, prompt: str, project: Project, agent: str, session: str, shown: list[str]
    ) -> tuple[str, list[str]]:
        from brain.policy.cues.choice import cues
        from brain.store.keys import conversation_id

        with ExitStack() as stack:
            if (view := self._view(stack, self._person.id, self._caller, self._person.zone)) is None:
                return "", []
            current, spaces = conversation_id(agent, session), self._space_views(stack)
            found = cues(view, prompt=prompt, project=project, session=current, shown=shown, spaces=spaces)
        return found["text"], found["shown"]

    def keep(self, transcript: Transcript) -> None:
        from app.tools.hooks import keep

        keep(self._home, self._caller, transcript)
        self._home.expire_conversations(briefly=True)

    @cached_property
    def _home(self) -> "Home":
        """It is never started, and so has nothing to finish when the process ends."""
        from app.runtime import open_home
        from app.settings import read_settings

        settings = read_settings(None, self._values).model_copy(update={"vault_dir": None})
        return open_home(settings, self._person.id)

    def _space_views(self, stack: ExitStack) -> list["View"]:
        views = []
        for space in self._spaces:
            try:
                views.append(self._view(stack, space.brain, space.caller))
            except BrainError as error:  # their own memory still serves
                detail = f"The space {space.caller.space} was left out. {error.detail}"
                self._problems.append(Unavailable(error.code, detail, error.hint))
        return [each for each in views if each is not None]

    def _view(self, stack: ExitStack, brain: str, caller: Caller, zone: str | None = None) -> "View | None":
        from brain.glance import glance

        if not self._storage.exists(brain):
            return None
        clock = Clock(self._zone(zone))
        return stack.enter_context(glance(self._storage.database(brain, upgrade=False), clock, caller))

    def _zone(self, own: str | None) -> tzinfo:
        name = own or self._values.get("BRAINLLM_TZ")
        try:
            return ZoneInfo(name) if name else machine_zone()
        except (ZoneInfoNotFoundError, OSError, ValueError) as error:
            hint = "Set it to an IANA time zone, such as Europe/Berlin."
            raise SettingsError(f"BRAINLLM_TZ is not valid ({name!r}).", hint) from error


def _targets(storage: "Storage", user: str | None) -> list["Target"]:
    """As they are now: one who is disabled or removed is refused."""
    from app.people.faults import explained
    from app.people.naming import person_named
    from app.people.targets import targets_of
    from auth.people import People

    people = People(storage.sign_ins)
    with explained():
        person = people.find(FIRST) if user is None else person_named(people, user)
    return targets_of(replace(HOOKS, person=person.id if person else FIRST), person)


class HostedBrain:
    def __init__(self, url: str, token: str | None, problems: list[BrainError]) -> None:
        from app.mcp.hosted import hosted_origin

        self.name, self._token, self._problems = hosted_origin(url), token, problems

    def briefing(self, project: Project, agent: str, session: str) -> str:
        found = self._call("hook_session_start", **project._asdict(), source=agent, session=session)
        return str(found.get("text", ""))

    def cues(
        self, prompt: str, project: Project, agent: str, session: str, shown: list[str]
    ) -> tuple[str, list[str]]:
        found = self._call(
            "hook_prompt",
            prompt=storable(prompt),
            **project._asdict(),
            source=agent,
            session=session,
            shown=shown,
        )
        return found.get("text", ""), found.get("shown", [])

    def keep(self, transcript: Transcript) -> None:
        messages = [
            {
                "id": each.id,
                "speaker": each.speaker,
                "text": storable(each.text),
                "at": each.at and str(each.at),
            }
            for each in transcript.messages
        ]
        self._call(
            "hook_stop",
            source=transcript.source,
            session=transcript.id,
            messages=messages,
            abandoned=list(transcript.abandoned),
            title=transcript.title and storable(transcript.title)[:2000],
            isCopied=transcript.is_copied,
            **(transcript.project._asdict() if transcript.project else {}),
        )

    def _call(self, tool: str, **arguments: object) -> dict[str, Any]:
        reply = self._tools.call(HOOKS, tool, arguments)
        found: dict[str, Any] = json.loads(reply.text)
        if reply.error == "unknown_tool":
            raise Unavailable("old_server", f"{self.name} does not know the hooks.", "Upgrade that server.")
        if reply.error:
            kind = BrainError if reply.error in _OF_ONE_CALL else Unavailable
            hint = _WITHOUT_RIGHTS if reply.error == "forbidden" else found["hint"]
            raise kind(reply.error, found["detail"], hint)
        for detail in found.get("unavailable", ()):
            self._problems.append(Unavailable("unavailable", detail, "Tell the server's owner if it lasts."))
        return found

    @cached_property
    def _tools(self) -> "HostedTools":
        from app.mcp.hosted import HostedTools

        if self._token and not (self._token.isascii() and self._token.isprintable()):
            raise SettingsError(
                "The token is not valid.", "Set it to printable ASCII, which a header can carry."
            )
        return HostedTools(self.name, self._token)


Brain = LocalBrain | HostedBrain
