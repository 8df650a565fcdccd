"""The five areas: the brain's fixed notes, and how they are found or made."""

from typing import Literal, NamedTuple, NotRequired

from typing_extensions import TypedDict

from brain.caller import SYSTEM
from brain.document import escape
from brain.errors import BrainError, Unavailable
from brain.hints import REWRITING, needing
from brain.kinds import SINGLETONS
from brain.policy.core.icons import icon_class
from brain.policy.core.relations import Named
from brain.store import EVERYTHING, During, Entry, Note, Transaction, View, Where

ROOT_LABEL = "brainLlmRoot"
TRILIUM_ROOT = "root"


class Place(NamedTuple):
    parent: str | None
    title: str
    icon: str
    purpose: str
    type: str = "book"
    sections: tuple[str, ...] = ()
    on_demand: bool = False


class Config(TypedDict):
    """The ids of the fixed notes: in each area, by place name."""

    version: int
    root: str
    master: dict[str, str]
    llm: dict[str, str]
    memory: dict[str, str]
    knowledge: dict[str, str]
    insights: dict[str, str]


class Bootstrapped(TypedDict):
    status: Literal["initialized", "already_initialized"]
    root: Named
    children: list[Named]
    config: NotRequired[Config | None]
    singletonsHealed: NotRequired[list[str] | None]
    foldersHealed: NotRequired[list[str] | None]


def _singleton(parent: str, title: str, icon: str, purpose: str, *sections: str) -> Place:
    return Place(parent, title, icon, purpose, "text", sections)


PLACES = {
    "root": Place(None, "BrainLLM", "brain", "A memory that lasts across conversations."),
    "master": Place("root", "Master", "user", "Who the owner is, what they want and how they like things."),
    "biography": _singleton(
        "master", "Biography", "id-card", "Who the owner is.", "Overview", "Background", "Present"
    ),
    "goals": _singleton(
        "master", "Goals", "target-lock", "What the owner is working toward.", "Near-term", "Long-term"
    ),
    "preferences": _singleton(
        "master",
        "Preferences",
        "bxs-smile",
        "How the owner likes things done.",
        "Communication",
        "Working style",
        "Tools and stack",
    ),
    "llm": Place("root", "LLM", "bot", "The assistant's duties, rules and lessons."),
    "responsibilities": _singleton(
        "llm",
        "Responsibilities",
        "bxs-analyse",
        "What the assistant looks after.",
        "Core",
        "Current priorities",
    ),
    "protocols": _singleton(
        "llm", "Protocols", "shield-quarter", "Rules that the assistant works by.", "Operating"
    ),
    "selfcorrection": _singleton(
        "llm", "Self-correction", "bxs-adjust-alt", "Mistakes not to make again.", "Corrections"
    ),
    "diary": Place("llm", "Diary", "book-heart", "The assistant's own account of each day."),
    "memory": Place("root", "Memory", "been-here", "What happened, and what is still going on."),
    "sessions": Place("memory", "Sessions", "calendar", "A summary of each day's conversations."),
    "threads": Place("memory", "Threads", "git-branch", "Work that runs across conversations."),
    "inbox": Place("memory", "Inbox", "bxs-inbox", "Thoughts waiting to be filed.", on_demand=True),
    "knowledge": Place("root", "Knowledge", "library", "What is known, kept current."),
    "users": Place("knowledge", "Master", "user-circle", "Facts about the owner's life."),
    "domains": Place("knowledge", "Domains", "category", "Knowledge by subject."),
    "insights": Place("root", "Insights", "bulb", "What the brain knows about itself."),
    "logs": Place("insights", "Logs", "history", "What changed on each day."),
    "claims": Place("insights", "Claims", "check-shield", "Facts to check again.", "text", on_demand=True),
    "graph": Place("insights", "Graph", "network-chart", "", "mermaid", on_demand=True),
}
AREAS = tuple(name for name, spec in PLACES.items() if spec.parent == "root")


def place(view: View, name: str) -> str:
    """The id of a fixed note."""
    note_id = view.places().get(name)
    if note_id is None:
        raise Unavailable(
            "uninitialized",
            f"The brain has no {PLACES[name].title} note.",
            needing("bootstrap", "Call bootstrap() to make it."),
        )
    return note_id


def place_of(view: View, note_id: str) -> str | None:
    return next((name for name, each in view.places().items() if each == note_id), None)


def ensure_place(tx: Transaction, name: str) -> str:
    """The id of a fixed note, which is found by its title or made if need be."""
    if note_id := tx.places().get(name):
        return note_id
    # Fixed notes belong to no domain, so a limited caller could neither find nor make them.
    spec, system = PLACES[name], tx.system
    parent = ensure_place(tx, spec.parent) if spec.parent else TRILIUM_ROOT
    note_id = _existing(system, name, parent) or _create(system, name, parent).id
    tx.set_place(name, note_id)
    return note_id


def discover(tx: Transaction) -> None:
    """Notes which fixed notes an adopted or restored brain already has. Makes none."""
    for name, spec in PLACES.items():
        known = tx.places()
        parent = known.get(spec.parent) if spec.parent else TRILIUM_ROOT
        # As the server, since the places hold for every caller, whatever this one sees.
        if name not in known and parent and (note_id := _existing(tx.system, name, parent)):
            tx.set_place(name, note_id)


def is_whole(view: View) -> bool:
    known = view.places()
    return all(name in known or spec.on_demand for name, spec in PLACES.items())


def is_untouched(view: View) -> bool:
    """Whether the store holds at most the empty tree that it made for itself."""
    written = view.log.revisions(During(without_client_id=SYSTEM.id), limit=1)
    fixed = set(view.places().values())
    return not written and all(entry.id in fixed and entry.version == 1 for entry in view.find(EVERYTHING))


def mend(tx: Transaction) -> list[str]:
    """Makes the fixed notes that are missing, and returns their place names."""
    discover(tx)
    known = tx.places()
    missing = [name for name, spec in PLACES.items() if name not in known and not spec.on_demand]
    for name in missing:
        ensure_place(tx, name)
    return missing


def bootstrap(tx: Transaction) -> Bootstrapped:
    made = mend(tx)
    if "root" in made:
        return initialized(tx)
    return initialized(tx) | {
        "status": "already_initialized",
        "config": None,
        "singletonsHealed": [name for name in made if name in SINGLETONS] or None,
        "foldersHealed": [PLACES[name].title for name in made if name not in SINGLETONS] or None,
    }


def initialized(view: View) -> Bootstrapped:
    ids = view.places()
    root: Named = {"id": ids["root"], "title": view.require(ids["root"]).title}
    children: list[Named] = [{"id": ids[name], "title": PLACES[name].title} for name in AREAS]
    return {"status": "initialized", "root": root, "children": children, "config": _config(ids)}


def folders_above(view: View, note: Note) -> list[Entry]:
    """From the area down."""
    folders: list[Entry] = []
    seen = {view.places().get("root")}
    parent = note.parents[0] if note.parents else None
    while parent and parent not in seen and (entry := view.entry(parent)):
        seen.add(parent)
        folders.insert(0, entry)
        parent = entry.parent
    return folders


def location(view: View, note: Note) -> str:
    """Such as "Knowledge/Domains/Garden"."""
    return "/".join(each.title for each in folders_above(view, note))


def refuse_structural(view: View, note: Note, verb: str) -> None:
    """Fixed notes are never archived, deleted, split or resolved."""
    if place_of(view, note.id):
        hint = (
            needing(f"revise {REWRITING}", "Change its text with revise(noteId).")
            if note.kind in SINGLETONS
            else "Choose a note inside it."
        )
        raise BrainError(
            "protected_note", f"{note.title} is part of the brain's structure and cannot be {verb}.", hint
        )


def refuse_container(view: View, note: Note, verb: str) -> None:
    """Of the fixed notes, only singletons can be edited."""
    if note.kind not in SINGLETONS:
        refuse_structural(view, note, verb)


def skeleton(name: str) -> str:
    spec = PLACES[name]
    if spec.type == "mermaid":
        return "flowchart LR"
    return "\n".join(
        [f"<p><em>{escape(spec.purpose)}</em></p>", *(f"<h2>{each}</h2>" for each in spec.sections)]
    )


def _existing(system: View, name: str, parent: str) -> str | None:
    choices = [Where(archived=None, parent=parent, title=PLACES[name].title, typed=False)]
    if name == "root":
        choices = [Where(archived=None, has_label=ROOT_LABEL)]
    elif name in SINGLETONS:
        choices.insert(0, Where(archived=None, kinds=[name]))
    return next((entry.id for where in choices for entry in system.find(where, limit=1)), None)


def _create(system: Transaction, name: str, parent: str) -> Note:
    spec = PLACES[name]
    labels = [("iconClass", icon_class(spec.icon))]
    if name == "root":
        labels.insert(0, (ROOT_LABEL, ""))
    elif name in SINGLETONS:
        labels.insert(0, ("noteType", name))
    return system.create(parent, spec.title, skeleton(name), labels, type=spec.type)


def _config(ids: dict[str, str]) -> Config:
    def area(parent: str) -> dict[str, str]:
        inside = (name for name, spec in PLACES.items() if spec.parent == parent and not spec.on_demand)
        return {"root": ids[parent], **{"master" if name == "users" else name: ids[name] for name in inside}}

    return {
        "version": 10,
        "root": ids["root"],
        "master": area("master"),
        "llm": area("llm"),
        "memory": area("memory"),
        "knowledge": area("knowledge"),
        "insights": area("insights"),
    }
