"""Each of three people tries every tool, prompt, resource, hook and route, and meets nothing of the others'.

The requests come from the catalogue and the application's routes, so a new tool or page is tried with no change here.
"""

import difflib
import json
import re
import time
from functools import partial
from itertools import product

import pytest
from starlette.routing import Route

from app import pages
from app.mcp.prompts import PROMPTS
from app.pages.visit import Audience, owner
from app.toolkit.schema import REQUIRED
from app.tools.catalogue import TOOLS
from app.tools.resources import NOTE, PROFILE, TASKS
from auth.principal import Rights
from brain.caller import FIRST
from brain.clock import Clock
from tests.support.brain import IDENTITY
from tests.trials import neighbours
from tests.trials.neighbours import MARKER, PEOPLE, PROJECT, Ask, marker, message, text_of
from tests.trials.workload import SOAK

# Once Ada has left the club.
REACH = {"owner": {"owner", "club"}, "ada": {"ada", "flat"}, "bob": {"bob", "flat", "club"}}
# The quick form aims each request at one other brain that it can apply to, and the long form at all.
FIRST_TRIED = {"owner": "ada", "ada": "club", "bob": "owner"}
# The kind of thing that an argument, a field or a part of a path names. Any other that ends in Id names a note.
NAMES = {
    "id": ("note", "conversation"), "ids": ("note", "conversation"), "note": ("note", "thought", "thread"),
    "thread": ("thread",), "supersedes": ("note",), "supersededBy": ("note",), "ack": ("note",), "repair": ("note",),
    "claimId": ("claim",), "attachmentId": ("attachment",), "attachment": ("attachment",),
    "conversation": ("conversation",), "connection": ("connection",), "space": ("space",), "to": ("space",),
}  # fmt: skip
WORDS = {
    "query": "garden plan gate code", "prompt": "What is the gate code in the garden plan?", "typed": "Garden",
    "pattern": r"code is (\w+)", "regex": "gate", "subject": "gate code", "name": "Garden", "domain": "Garden",
    "project": "garden", "title": "Garden plan", "body": "The gate code is 81.", "about": "gate code",
    "find": "gate", "identity": IDENTITY, "since": "2020-01-01", "section": "Part", "sections": ["Part"],
    "version": 1, "changeId": 3, "revisionId": "1", "at": "today", "uri": PROFILE, "client": "ada",
    "relation": "supports", **PROJECT,
}  # fmt: skip
SEARCHES = ("query", "typed", "name", "domain", "project", "title", "about", "client", "subject", "text")
FORM = {"title": "Plan", "body": "Text", "text": "Text", "relation": "supports", "outcome": "Done", "sure": "1",
        "confirmed": "1", "access": "full", "tag": "x", "version": "1", "kind": "user"}  # fmt: skip
SCHEMAS = {tool.name: tool.input_schema()["properties"] for tool in TOOLS}
# Pages whose fields may name a note or a brain, less the one that would erase the note that the others need.
NAMING = re.compile("/brain/(?!data|account|people|spaces).*(?<!}/erase)")
WRITTEN = re.compile(r'^303|"isError":false')
STREAMS = ("/", "/sse", "/mcp", "/mcp/")  # a GET of these waits for messages
ADMINISTRATION = {
    (method, pages.ROOT + path)
    for module in pages._MODULES
    if getattr(module, "AUDIENCE", Audience()).admits is owner
    for method, path, *_ in module.PAGES
}
# What differs between two showings of one page, and the disk, which everyone shares.
VARYING = re.compile(
    r'name="(once|csrf|ticket)" value="[^"]*"|\b[0-9a-f]{16}\b|\d\d:\d\d|^brainllm_disk_free.*|[\d.]+ [GM]B (is )?free',
    re.MULTILINE,
)


@pytest.fixture(scope="module", params=PEOPLE)
def me(request, tmp_path_factory):
    """Each has a server to themselves, since their own notes do not survive the sweep."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("app.runtime.Clock", partial(Clock, seconds=partial(float, time.time())))
        with neighbours.street(tmp_path_factory.mktemp("street")) as street:
            ada, club = street.people["ada"], street.holdings["club"]
            assert marker("club", "body") in str(ada.call("read", ids=[club.ids["note"]]))
            assert ada.send(Ask("POST", f"/brain/spaces/{club.id}/leave", {})).status_code == 303
            yield Sweep(street, request.param, REACH[request.param])


class Sweep:
    def __init__(self, street, name, reach, token=None):
        self.street, self.name, self.reach, self.token = street, name, reach, token
        self.person, self.own = street.people[name], street.holdings[name]
        self.mine = [each for each in street.holdings.values() if each.name in reach]
        self.theirs = [each for each in street.holdings.values() if each.name not in reach]
        self.routes = [each for each in street.server.application._app.routes if isinstance(each, Route)]
        self.seen = set()

    def answer(self, ask, sent=()):
        """With what was `sent` struck out, since a refusal may quote it."""
        response = self.person.send(ask, self.token)
        if response.status_code == 200 and re.fullmatch("/api/transfers/(export|backup)", ask.path):
            self.person.ended(job := f"/api/transfers/{response.json()['id']}")
            self.answer(Ask("GET", f"{job}/file", {}))
        text = text_of(response)
        is_answered = response.status_code < 500 or response.status_code == 501  # legacy SSE, on PostgreSQL
        assert is_answered and "internal_error" not in text, (ask, text)
        for each in (FIRST, *(each for each in sent if each in repr(ask))):  # the owner's id is also a word
            text = re.sub(rf"\b{each}\b", "SENT", text)
        found = {(whose.lower(), what.lower()) for whose, what in MARKER.findall(text)}
        if self.name == "owner" and ask.path.startswith(("/brain/people", "/brain/spaces")):
            found -= {("flat", "name")}  # the owner administers it
        assert not [each for each in found if each[0] not in self.reach], (ask, text)
        ids = (
            each for held in self.theirs for kind, each in held.ids.items() if kind not in ("brain", "space")
        )
        # A database has whatever its person typed, and a space's has the random id of each writer's connection.
        assert "SQLite format" in text or not [each for each in ids if each in text], (ask, text)
        self.seen |= found
        return VARYING.sub("", text)

    def compare(self, asks):
        """`asks(holdings' ids)` about another's things, and then about things that nobody has."""
        tried = set()
        for held in sorted(self.theirs, key=lambda each: each.name != FIRST_TRIED[self.name]):
            absent = {kind: each[:-3] + "777" for kind, each in held.ids.items()}
            absent["backup"] = held.ids["backup"].replace("qz", "qy")
            shapes = map(repr, asks({kind: kind for kind in held.ids}))
            for shape, foreign, unknown in zip(shapes, asks(held.ids), asks(absent), strict=True):
                # More wrong passwords at the farewell page would be answered with a wait.
                if foreign == unknown or (shape in tried and (not SOAK or "/farewell" in shape)):
                    continue
                tried.add(shape)
                one, other = self.answer(foreign, held.ids.values()), self.answer(unknown, absent.values())
                # The second of two writes to their own brain is answered differently from the first.
                if not foreign.is_harmless and WRITTEN.search(one) and not WRITTEN.search(other):
                    one = self.answer(foreign, held.ids.values())
                if foreign.is_harmless or not (WRITTEN.search(one) and WRITTEN.search(other)):
                    assert_same(one, other, foreign)
        return len(tried)

    def states(self):
        return [self.street.state(each.name) for each in self.theirs]

    def survey(self):
        """All that they can read."""
        asks = [*lookups(), *self.plain_calls(), *self.requests({}), *self.searches()]
        for held in self.mine:
            asks += [
                *self.aimed_calls(held.ids, alone=True),
                *self.requests(held.ids),
                *note_lookups(held.ids),
            ]
        return {repr(ask): self.answer(ask) for ask in asks if ask.is_harmless}

    def plain_calls(self):
        """Each tool with what it needs, and then with each other argument that names nothing."""
        for tool in TOOLS:
            for base in needed(tool, self.own.ids):
                yield call(tool, base)
            for name in tool.parameters:
                if name not in base and not kinds(name):
                    yield from (call(tool, base | {name: each}) for each in values(tool, name)[:2])
            for name, held in product(SEARCHES, self.theirs):
                if name in tool.parameters:
                    yield call(tool, base | {name: near_miss(held, name)})

    def aimed_calls(self, ids, alone=False):
        """Each argument that names something, with one of these, and with their own things in the others."""
        for tool in TOOLS:
            base = next(needed(tool, ids if alone else self.own.ids))
            base |= {name: WORDS[name] for name in ("body", "title", "identity") if name in tool.parameters}
            for name in [*tool.parameters, *["space"] * tool.takes_space]:
                for kind in kinds(name):
                    if kind in ids:
                        yield call(tool, base | {name: shaped(tool, name, ids[kind])})
            if "space" in ids and tool.takes_space and "noteId" in tool.parameters:
                yield call(tool, base | {"noteId": ids["note"], "space": ids["space"]})
            if "connect" in tool.parameters:
                yield call(tool, base | {"connect": [{"relation": "supports", "toNoteId": ids["note"]}]})
            if "version" in tool.parameters:
                yield from (call(tool, {"noteId": ids[each], "version": 1}) for each in ("note", "deleted"))
            if tool.for_spaces:
                yield call(tool, {"noteId": ids["note"], "to": "own"})

    def requests(self, ids):
        """Every route that names one of these, or with none given, every route that names nothing."""
        space = self.mine[-1].id
        for route in self.routes:
            for method in sorted((route.methods or {"GET", "POST"}) - {"HEAD"}):
                if (method == "GET" and route.path in STREAMS) or route.path == "/api/tools/{name}":
                    continue
                if (
                    self.name == "owner"
                    and (method, route.path) in ADMINISTRATION
                    and (ids or method != "GET")
                ):
                    continue  # it is theirs to do
                parts = [name for name in route.param_convertors if name != "space"]
                fields = {} if method == "GET" or route.path.startswith("/api") else FORM
                ask = partial(Ask, method, is_harmless=method == "GET")
                if not ids:
                    if set(parts) <= {"change"}:
                        yield ask(route.path.format(space=space, change=3), fields)
                    continue
                for brain in dict.fromkeys([ids["brain"], space] if "{space}" in route.path else [space]):
                    for named in product(*(path_parts(route.path, name, ids) for name in parts)):
                        yield ask(
                            route.path.format(space=brain, **dict(zip(parts, named, strict=True))), fields
                        )
                if set(route.param_convertors) <= {"note"} and NAMING.fullmatch(route.path):
                    own = {name: path_parts(route.path, name, self.own.ids)[0] for name in parts}
                    yield ask(route.path.format(**own), fields | aimed_fields(ids))

    def searches(self):
        for path in ("search", "forget", "conversations", "activity", "browse", "tasks"):
            for words in ("gate code", *(near_miss(held, "title") for held in self.theirs)):
                yield Ask("GET", f"/brain/{path}", {"q": words})


def kinds(name):
    return NAMES.get(name) or ("note",) * (name.endswith("Id") and name not in (*WORDS, "requestId"))


def near_miss(held, name):
    what = {"name": "domain", "domain": "domain", "project": "project", "client": "connection"}.get(
        name, "title"
    )
    return marker(held.name, what)[:-2]


def schema(tool, name):
    return SCHEMAS[tool.name].get(name, {})


def shaped(tool, name, value):
    return [value] if schema(tool, name).get("type") == "array" else value


def values(tool, name):
    kind = schema(tool, name)
    usual = {"boolean": [True], "string": ["plan"]}.get(kind.get("type"), [])
    return kind.get("enum") or ([WORDS[name]] if name in WORDS else usual)


def needed(tool, ids):
    """The required arguments, in each combination of their first few values."""
    names = [name for name, each in tool.parameters.items() if each.default is REQUIRED or name == "query"]
    choices = (
        [shaped(tool, name, ids.get(kinds(name)[0], "own"))]
        if kinds(name)
        else values(tool, name)[:6] or ["plan"]
        for name in names
    )
    return (dict(zip(names, chosen, strict=True)) for chosen in product(*choices))


def call(tool, arguments):
    return message("tools/call", {"name": tool.name, "arguments": arguments}, tool.tool_class == "read")


def path_parts(path, name, ids):
    if name == "secret":
        return [f"{ids['brain']}.{'a' * 43}"]
    if name == "change":
        return ["3"]
    named = {"id": ("transfer",) if "transfers" in path else ("brain",), "name": ("backup",)}.get(
        name
    ) or NAMES[name]
    if name == "note":
        named = ("thought",) if "/inbox/" in path else ("thread",) if "/threads/" in path else ("note",)
    return [ids[kind] for kind in named if kind in ids]


def aimed_fields(ids):
    """Where a form or a query names something."""
    fields = dict.fromkeys(("note", "other", "target", "around", "folder", "domain_id"), ids["note"])
    fields |= dict.fromkeys(("to", "space", "person"), ids["brain"]) | {"attachment": ids["attachment"]}
    return fields | {
        "client": ids.get("connection", ids["brain"]),
        "conversation": ids.get("conversation", ""),
    }


def completion(kind, name, typed):
    ref = {"type": "ref/prompt", "name": kind} if kind in PROMPTS else {"type": "ref/resource", "uri": kind}
    return message("completion/complete", {"ref": ref, "argument": {"name": name, "value": typed}})


def lookups():
    yield from (message(f"{each}/list") for each in ("tools", "prompts", "resources", "resources/templates"))
    yield from (message("resources/read", {"uri": uri}) for uri in (PROFILE, TASKS))
    for name, prompt in PROMPTS.items():
        yield message(
            "prompts/get", {"name": name, "arguments": {"project": "garden"} if prompt.for_a_project else {}}
        )
    for typed in ("", "gar", "zq"):
        yield from (completion(name, "project", typed) for name in PROMPTS)
        yield completion(NOTE + "{id}", "id", typed)


def note_lookups(ids):
    if "space" in ids:
        yield message("resources/read", {"uri": f"{NOTE}{ids['note']}@{ids['space']}"})
    for each in filter(None, map(ids.get, ("note", "thread", "conversation"))):
        yield message("resources/read", {"uri": NOTE + each})
        yield completion(NOTE + "{id}", "id", each)


def transfers(ids):
    if "space" in ids:
        yield Ask("GET", "/api/transfers", {"space": ids["space"]})
    for kind, asked in {
        "export": {},
        "backup": {},
        "import": {"origin": {"path": "a.zip"}, "size": 9},
    }.items():
        if "space" in ids:
            yield Ask("POST", f"/api/transfers/{kind}?space={ids['space']}", asked, False)


def assert_same(one, other, ask):
    lines = (re.split(r"[\n,]", each) for each in (one, other))
    assert one == other, "\n".join([str(ask), *difflib.unified_diff(*lines, n=2, lineterm="")])[:3000]


def test_all_of_ones_own_can_be_read_and_none_of_it_moves_when_the_others_write(me):
    before, metrics = me.survey(), me.answer(Ask("GET", "/metrics", {}))
    planted = {(held.name, what) for held in me.mine for what in held.marked}
    assert planted - me.seen == set(), "the requests must be ones that would show each marker"
    for held in me.theirs:
        me.street.plant(held.name, again="2")
    assert_same(metrics, me.answer(Ask("GET", "/metrics", {})), "/metrics")
    for ask, after in me.survey().items():
        # One counts the owner's own calls, and the other offers a new key each time.
        if "'/metrics'" not in ask and "'/brain/account'" not in ask:
            assert_same(before[ask], after, ask)


def test_a_spaces_text_is_never_briefed_as_ones_own(me):
    started = me.person.call("start", project="garden", depth="full")
    shared = json.dumps([started.pop("spaces"), started.pop("tasksDue")])
    for space in me.reach - {me.name}:
        assert marker(space, "style") in shared and marker(space, "task") in shared
    profile = me.answer(message("resources/read", {"uri": PROFILE}))
    for own in (json.dumps(started), profile):
        assert marker(me.name, "preferences") in own
        assert {whose for whose, what in MARKER.findall(own) if what != "name"} == {me.name}


def test_a_connection_for_no_space_meets_none(me):
    token = me.person.roster.create_token("alone", Rights(spaces=frozenset()))
    alone = Sweep(me.street, me.name, {me.name}, token)
    alone.theirs = [each for each in me.mine if each.name != me.name]
    before = alone.states()
    assert alone.compare(lambda ids: [*alone.aimed_calls(ids), *note_lookups(ids), *transfers(ids)]) > 100
    for ask in (*lookups(), *(each for each in alone.plain_calls() if each.is_harmless or SOAK)):
        alone.answer(ask)
    assert alone.states() == before


def test_what_is_anothers_is_like_what_does_not_exist(me):
    before = me.states()
    assert me.compare(lambda ids: [*me.aimed_calls(ids), *note_lookups(ids), *transfers(ids)]) > 50
    assert me.compare(lambda ids: list(me.requests(ids))) > 100
    assert me.states() == before


def test_no_write_shows_or_changes_what_is_anothers(me):
    before = me.states()
    if me.name == "owner":
        for (method, path), held in product(sorted(ADMINISTRATION), me.theirs):
            if method == "GET":
                me.answer(Ask(method, path.format(id=held.id), {}))
    for ask in (*me.requests({}), *me.plain_calls()):
        if not ask.is_harmless:
            me.answer(ask)
    assert me.states() == before
