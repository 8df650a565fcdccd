"""`label`: a note's labels, held to the values that the server can act on."""

import re

from brain.clock import is_day
from brain.errors import BrainError
from brain.kinds import KINDS, SINGLETONS, STATUSES
from brain.policy import domains, layout, lifecycle
from brain.policy.bodies import Intake, refuse_unreadable
from brain.policy.icons import icon_class
from brain.policy.values import Receipt, needed
from brain.store import Note, Transaction
from brain.store.derived import SEAL_LABELS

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
_SERVERS_OWN = (*SEAL_LABELS, layout.ROOT_LABEL)
_OTHERS_IN_USE = (
    *("domain", "topic", "expires", "iconClass", "reviewed", "conflict", "gate", "scope", "interactive"),
    *("interval", "tasks", "handoff", "imported", "template", "inbox", "calendarRoot", "disableVersioning"),
)
# In Trilium these run a note as code, or publish it.
_TRILIUM_ACTS_ON = ("run", "customRequestHandler", "customResourceProvider", "widget", "appCss", "appTheme")


def label(
    tx: Transaction, *, note_id: str, name: str, value: str | None = None, remove: bool = False
) -> Receipt:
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
    receipt: Receipt = {"ok": True, "noteId": note.id, "name": name}
    if name in _FLAGS and (value or "").strip().lower() in ("false", "no", "0"):
        remove = True
    if remove:
        kept = [
            each
            for each in note.values(name)
            if name == "topic" and value and each != domains.subject_slug(value)
        ]
        changed = note.with_labels(**{name: None}).with_values(name, kept)
        if len(changed.labels) == len(note.labels):
            return receipt | {"ok": False, "action": "not_found"}
        tx.save(changed)
        return receipt | {"action": "removed"}
    stored = _stored_value(tx, name, Intake().text(value or "").strip())
    tx.save(note.with_labels(**{name: stored}))
    return receipt | {"action": "repaired" if name == "noteType" else "set", "value": stored or None}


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
