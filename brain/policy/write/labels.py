"""`label`: a note's labels, held to the values that the server can act on."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, NotRequired

from typing_extensions import TypedDict

from brain.clock import is_day
from brain.errors import BrainError
from brain.kinds import IMPORT_LABELS, KINDS, SEAL_LABELS, SEAL_WITHHELD, SINGLETONS, STATUSES
from brain.policy.core import domains, layout, namesakes
from brain.policy.core.bodies import Intake, refuse_unreadable
from brain.policy.core.icons import icon_class
from brain.policy.core.titles import clean_title
from brain.policy.core.values import needed
from brain.policy.projects.task_lists import TASKS_LABEL
from brain.policy.write import lifecycle, rename
from brain.store import Note, Transaction, Where
from brain.store.keys import title_key

_NAME = re.compile(r"[\w:]{1,100}")
_MOST_VALUE = 2_000
_CHOICES = {
    "status": STATUSES,
    "noteType": tuple(kind for kind in KINDS if kind not in SINGLETONS),
    "claimState": ("unverified", "holding", "broken"),
    "threadShape": ("dated", "collection"),
}
_DAYS = ("created", "updated", "closed", "verified")
_FLAGS = ("private", "archived", "mandate", "register")
_SERVERS_OWN = (*SEAL_LABELS, SEAL_WITHHELD, *IMPORT_LABELS, layout.ROOT_LABEL)
_OTHERS_IN_USE = (
    *("domain", "topic", "expires", "iconClass", "reviewed", "conflict", "gate", "scope", "interactive"),
    *("interval", "tasks", "handoff", "imported", "template", "inbox", "calendarRoot", "disableVersioning"),
)
# In Trilium these run a note as code, or publish it.
_TRILIUM_ACTS_ON = ("run", "customRequestHandler", "customResourceProvider", "widget", "appCss", "appTheme")


class Labelled(TypedDict):
    ok: bool
    noteId: str
    name: str
    action: Literal["set", "repaired", "removed", "not_found"]
    value: NotRequired[str | None]
    alsoPrivate: NotRequired[int | None]
    hint: NotRequired[str | None]


def label(
    tx: Transaction, *, note_id: str, name: str, value: str | None = None, remove: bool = False
) -> Labelled:
    note, name = tx.require(note_id), name.strip().removeprefix("#")
    if not _NAME.fullmatch(name):
        raise BrainError(
            "invalid_value", "That is not a label's name.", "Use letters, digits and underscores."
        )
    layout.refuse_container(tx, note, "labelled")
    refuse_unreadable(note)
    if name in ("archived", "closed", "expires", "status") and not remove:
        layout.refuse_structural(tx, note, "archived")
    _refuse_protected(note, name, remove)
    if name == TASKS_LABEL and not remove:  # everyone's tasks would go there
        domains.check_unconfined(tx, "the task list")
    receipt: Labelled = {
        "ok": True,
        "noteId": note.id,
        "name": name,
        "action": "repaired" if name == "noteType" else "set",
    }
    if name in _FLAGS and (value or "").strip().lower() in ("false", "no", "0"):
        remove = True
    if remove:
        kept = [
            each
            for each in note.values(name)
            if (name == "topic" and value and each not in (value, domains.subject_slug(value)))
            or (name == "alias" and value and title_key(each) != title_key(value))
        ]
        changed = note.with_labels(**{name: None}).with_values(name, kept)
        if len(changed.labels) == len(note.labels):
            return receipt | {"ok": False, "action": "not_found", "hint": _inherited(tx, note.id, name)}
        _save(tx, changed, name)
        return receipt | {"action": "removed", "hint": _inherited(tx, note.id, name)}
    value = Intake().text(value or "").strip()
    stored = _stored_value(tx, name, value)
    changed = _in_domain(tx, note, value) if name == "domain" else note.with_labels(**{name: stored})
    if name == "archived" and not note.archived and note.label("status") == "dormant":
        changed = lifecycle.archived(note, tx.today)
    if name == "private" and note.kind == "domain":
        receipt["alsoPrivate"] = _hide_members(tx, note) or None
    _save(tx, changed, name)
    return receipt | {"value": stored or None}


def add_topics(tx: Transaction, note_id: str, names: Sequence[str]) -> None:
    """Beside those that it has, which `label` would replace."""
    note = tx.require(note_id)
    layout.refuse_container(tx, note, "labelled")
    refuse_unreadable(note)
    slugs = [domains.slug_of(tx, clean_title(Intake().text(each), "tag")) for each in names]
    tx.save(note.with_values("topic", slugs))


def _save(tx: Transaction, note: Note, name: str) -> None:
    was_in_use = namesakes.is_in_use(tx, note.id)
    is_new = tx.save(note).version != note.version
    if is_new and (name in ("domain", "noteType") or not was_in_use):
        namesakes.refuse_twin(tx, note.id)
    elif is_new and name == "private":
        namesakes.refuse_twin(tx, note.id, same_privacy=True)


def _inherited(tx: Transaction, note_id: str, name: str) -> str | None:
    if name in ("private", "archived", "expires", "domain") and getattr(tx.entry(note_id), name, None):
        return f"The note still has {name} from the folder or thread that holds it."
    return None


def _in_domain(tx: Transaction, note: Note, name: str) -> Note:
    """The note under another domain. A folder's domain overrules the label, so one inside a domain moves."""
    slug = domains.slug_of(tx, name)
    domains.check_granted(tx, slug)
    holders = [
        entry for each in note.parents if (entry := tx.entry(each)) and entry.domain not in (None, slug)
    ]
    if holders and (note.kind != "information" or len(note.parents) > 1):
        raise BrainError(
            "protected_label",
            f"domain cannot be changed: the note has that of {holders[0].title}, which holds it.",
            "Change it there.",
        )
    if holders:
        book, _ = domains.ensure_domain(tx, name, tx.today)
        note = replace(note, parents=(book.id,), content=rename.with_domain_in_header(note, book.title))
    stays_private = any(each.private for each in holders) or (not holders and domains.is_private(tx, name))
    return note.with_labels(domain=slug, **({"private": ""} if stays_private else {}))


def _hide_members(tx: Transaction, book: Note) -> int:
    """Notes outside a domain's folder do not inherit its privacy, so each gets the label."""
    members = rename.members(tx, book)
    inside = {book.id, *members}
    outside = [e for e in tx.find(Where(archived=None, ids=members, private=False)) if e.parent not in inside]
    for entry in outside:
        tx.save(tx.require(entry.id).with_labels(private=""))
    return len(outside)


def is_reserved(name: str) -> bool:
    """Whether this server or Trilium gives a label a meaning, so that another tool's field must not become it."""
    ours = (*_CHOICES, *_DAYS, *_FLAGS, *_SERVERS_OWN, *_OTHERS_IN_USE)
    return name in ours or is_active_in_trilium(name)


def is_active_in_trilium(name: str) -> bool:
    return name.lower().startswith("share") or name.lower() in map(str.lower, _TRILIUM_ACTS_ON)


def _refuse_protected(note: Note, name: str, remove: bool) -> None:
    rules = {
        "the server keeps it": name in _SERVERS_OWN,
        "a note keeps its kind": name == "noteType" and note.kind is not None,
        "every note has an icon": name == "iconClass" and remove,
        "a record keeps its day": name == "created" and (note.is_record or note.kind == "log"),
        "it follows the domain's title": name == "domain" and note.kind in ("domain", "sources"),
        "Trilium would run or publish the note": is_active_in_trilium(name) and not remove,
    }
    if reason := next((reason for reason, applies in rules.items() if applies), None):
        raise BrainError(
            "protected_label", f"{name} cannot be changed: {reason}.", "Leave this label as it is."
        )


def _stored_value(tx: Transaction, name: str, value: str) -> str:
    if name in _FLAGS:
        return ""
    if name in ("domain", "topic"):
        return domains.slug_of(tx, needed(value, "value", name))
    if name == "iconClass":
        return icon_class(value)
    if name == "expires":
        return lifecycle.expiry_day(value, tx.today)
    if name in _CHOICES and value not in _CHOICES[name]:
        raise _invalid(name, f"Use one of: {', '.join(_CHOICES[name])}.")
    if name in _DAYS and not is_day(value):
        raise _invalid(name, "Write it as YYYY-MM-DD.")
    if len(value) > _MOST_VALUE:
        raise _invalid(name, f"Keep it within {_MOST_VALUE} characters, or put it in the body.")
    return value


def _invalid(name: str, hint: str) -> BrainError:
    return BrainError("invalid_value", f"{name} cannot have that value.", hint)
