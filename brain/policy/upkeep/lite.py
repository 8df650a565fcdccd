"""The checks that are cheap enough for every conversation's start."""

from collections.abc import Iterator

from brain.policy.upkeep.finding import Finding
from brain.policy.upkeep.reviews import CONFLICT
from brain.store import Entry, View, Where

_KIND_IN_PLACE = {
    "users": "user",
    "threads": "thread",
    "domains": "domain",
    "sessions": "session",
    "diary": "diary",
    "logs": "log",
    "claims": "claim",
    "inbox": "thought",
}
_KIND_IN_KIND = {"domain": "information", "thread": "threadEntry"}


def lite_findings(view: View) -> list[Finding]:
    return [*_conflicts(view), *_untyped(view)]


def _conflicts(view: View) -> Iterator[Finding]:
    for entry in view.find(Where(archived=None, has_label=CONFLICT)):
        yield Finding(
            "conflict",
            entry.id,
            entry.title,
            "It was changed in two places at once, and both texts were kept. Read it and settle them.",
            f'maintain(ack=["{entry.id}"]) once it is settled',
        )


def _untyped(view: View) -> Iterator[Finding]:
    """Notes filed among typed ones without a kind. The owner's folders and files are left alone."""
    places = view.places()
    fixed = set(places.values())
    expected = {places[name]: kind for name, kind in _KIND_IN_PLACE.items() if name in places}
    loose = [e for e in view.find(Where(typed=False)) if e.id not in fixed and e.type == "text" and e.parent]
    if not loose:
        return
    holders = view.find(Where(ids={entry.parent or "" for entry in loose}, kinds=list(_KIND_IN_KIND)))
    expected |= {holder.id: _KIND_IN_KIND[holder.kind or ""] for holder in holders}
    for entry in loose:
        if (kind := expected.get(entry.parent or "")) and not _is_folder(view, entry):
            yield Finding(
                "untyped",
                entry.id,
                entry.title,
                "It has no kind, so listings by kind leave it out.",
                f'label(noteId="{entry.id}", name="noteType", value="{kind}")',
            )


def _is_folder(view: View, entry: Entry) -> bool:
    return view.count(Where(archived=None, parent=entry.id)) > 0
