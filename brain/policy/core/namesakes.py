"""Notes that share a title: which of them a text may join, and which may not both be in use.

A title is unique within a kind and a domain. A client may still repeat the title of a note that it cannot see.
"""

import re
from dataclasses import replace
from itertools import chain, count

from brain.errors import BrainError
from brain.policy.core import domains
from brain.store import During, Entry, Note, View, Where

_FILED_BY_TITLE = ("user", "thread", "claim", "information")


def namesakes(
    view: View,
    kind: str,
    title: str,
    domain: str | None,
    *,
    must_exist: bool = False,
    by_alias: bool = False,
    archived: bool = False,
) -> list[Entry]:
    """The notes that a text with this title may be added to, the best first.

    No client sees one of them that would not see a new note in `domain`. With no domain named, a note in any
    will do, unless a client limited to it chose the title, perhaps to catch what others write. `must_exist` is
    for a call that can only mean an existing note.
    """
    same = Where(kinds=[kind], archived=archived, unexpired_on=view.today)
    same = replace(same, alias=title) if by_alias else replace(same, title=title)
    book = domains.find_domain(view, domain) if domain else None
    slug = domains.slug_of(view, domain) if domain else None
    if kind == "information":
        found = view.find(replace(same, parent=book.id)) if book else []
        # The owner may have moved it into a folder of their own. Older brains gave many domains one slug.
        if book and slug == domains.subject_slug(book.title):
            found += view.find(replace(same, domain=slug))
    elif domain:
        closed = domains.is_private(view, domain)
        found = [
            e for e in view.find(same) if e.domain == slug or (not e.domain and (e.private or not closed))
        ]
    else:
        found = [
            e
            for e in view.find(same)
            if (must_exist and not by_alias) or not e.domain or not _was_planted(view, e, by_alias)
        ]
    return sorted(dict.fromkeys(found), key=lambda each: (each.domain != slug, not each.private))


def namesake(
    view: View, kind: str, title: str, domain: str | None, *, but: str | None = None, must_exist: bool = False
) -> Note | None:
    """The one of `namesakes` to add to."""
    found = [each for each in namesakes(view, kind, title, domain, must_exist=must_exist) if each.id != but]
    refuse_several_domains(found, domain)
    return view.require(found[0].id) if found else None


def refuse_several_domains(found: list[Entry], domain: str | None) -> None:
    homes = sorted({each.domain or "" for each in found})
    if not domain and len(homes) > 1 and all(homes):
        raise BrainError(
            "ambiguous",
            f"{found[0].title} exists in several domains. Nothing was changed.",
            f"Give domain as one of: {', '.join(homes)}. Or use the note's id.",
            matches=[{"id": each.id, "domain": each.domain} for each in found],
        )


def respellings(
    view: View, kind: str, title: str, domain: str | None, *, is_file_name: bool = False
) -> list[Entry]:
    """The namesakes if one title is a file's name, as bike-repairs is for Bike Repairs."""
    words = re.split(r"(?<=\w)[-_ ](?=\w)", title)
    found = [
        entry
        for other in {mark.join(words) for mark in " -_"} - {title}
        for entry in namesakes(view, kind, other, domain)
        if (is_file_name and " " not in title)
        or (" " not in entry.title and view.require(entry.id).has("imported"))
    ]
    return sorted(found, key=lambda each: (each.created_at, each.id))


def known_as(view: View, kind: str, alias: str, domain: str | None, *, but: str | None = None) -> Note | None:
    """The note to add to when none has this title. Unlike a title, an alias may be that of several."""
    found = namesakes(view, kind, alias, domain, by_alias=True) or respellings(view, kind, alias, domain)
    if len(found := [each for each in found if each.id != but]) > 1:
        raise BrainError(
            "ambiguous",
            f"{alias} is an alias of several notes. Nothing was changed.",
            "Repeat with the title of the one that you mean.",
            matches=[{"id": each.id, "title": each.title, "domain": each.domain} for each in found[:20]],
        )
    return view.require(found[0].id) if found else None


def destination(view: View, reference: str, source: Note, kind: str | None = None) -> Note | None:
    """The note, by id or title, that takes text out of `source`. Of several, the one filed most like it."""
    if note := view.get(reference):
        return note
    [origin] = view.find(Where(archived=None, ids=[source.id]))
    found = view.find(Where(kinds=[kind] if kind else None, title=reference, unexpired_on=view.today))
    near = [each for each in found if each.domain in (None, origin.domain)]
    chosen = near or [each for each in found if not _was_planted(view, each)]
    if found and not near and len({each.domain for each in chosen}) != 1:
        raise BrainError(
            "ambiguous",
            f"{found[0].title} is in another domain, which other clients may read. Nothing was changed.",
            "Give the id of the note that you mean.",
            matches=[{"id": each.id, "domain": each.domain} for each in found],
        )
    chosen.sort(key=lambda each: (each.private < origin.private, each.domain != origin.domain))
    return view.require(chosen[0].id) if chosen else None


def free_title(view: View, parent: str, title: str) -> str:
    """For a note that the server names, in a folder where a person may have used that title."""
    titles = chain([title], (f"{title} {number}" for number in count(2)))
    return next(each for each in titles if not view.count(Where(parent=parent, title=each)))


def _was_planted(view: View, entry: Entry, by_alias: bool = False) -> bool:
    if len(view.caller.grant.domains or ()) == 1:
        return False
    titled = view.log.revisions(During(note_id=entry.id, title=entry.title), newest_first=False, limit=1)
    authors = view.log.revisions(During(note_id=entry.id)) if by_alias else titled  # any may have given it
    return any(each.confined and each.client_id != view.caller.id for each in authors)


def twins(view: View, note: Note, title: str) -> list[Entry]:
    """The notes in use that one of this title, filed as `note` is, would be confused with."""
    entry = view.entry(note.id)
    if entry is None or note.is_record or note.kind in ("thought", "log"):
        return []
    same = Where(title=title, unexpired_on=view.today)
    if note.kind == "domain":
        books = Where(kinds=["domain"])
        found = view.find(replace(books, title=title))
        found += view.find(replace(books, domain=entry.domain)) if entry.domain else []
    elif note.kind in _FILED_BY_TITLE:
        found = [each for each in view.find(replace(same, kinds=[note.kind])) if each.domain == entry.domain]
    else:
        found = [each for parent in note.parents for each in view.find(replace(same, parent=parent))]
    return [each for each in found if each.id != note.id]


def is_in_use(view: View, note_id: str) -> bool:
    return bool(view.count(Where(ids=[note_id], unexpired_on=view.today)))


def refuse_twin(view: View, note_id: str, *, same_privacy: bool = False) -> None:
    """Call it after a save that may have brought a note back into use, or among other notes."""
    for entry in view.find(Where(ids=[note_id], unexpired_on=view.today)):
        for twin in twins(view, view.require(note_id), entry.title):
            if twin.private == entry.private or not same_privacy:
                raise taken(twin, "Rename or archive one of the two first.")


def taken(twin: Entry, hint: str = "Choose another title, or merge the two.") -> BrainError:
    return BrainError(
        "already_exists", f"{twin.title} already exists. Nothing was changed.", hint, noteId=twin.id
    )
