"""One note from two that were changed apart: here, and by a person elsewhere. No text is lost."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import TypeVar

from brain.document import merge
from brain.kinds import (
    FORGOTTEN,
    IMPORTED_COPY,
    IMPORTED_FILE,
    IMPORTED_PROPERTY,
    SEAL,
    SEAL_LABELS,
    SEAL_WITHHELD,
)
from brain.policy.sync import twins
from brain.policy.upkeep.reviews import CONFLICT
from brain.store import Attachment, Label, Note

T = TypeVar("T", bound=Hashable)

_REPEATABLE = ("topic", "alias", FORGOTTEN, SEAL_WITHHELD, IMPORTED_FILE, IMPORTED_COPY, IMPORTED_PROPERTY)


def reconciled(base: Note, ours: Note, theirs: Note, *, flag_merges: bool) -> Note:
    """Where only one value can stand, the person's does. `flag_merges` flags even texts that merged cleanly."""
    content, clashed = _content(base, ours, theirs)
    both_wrote = len({base.content, ours.content, theirs.content}) == 3
    both_named = len({base.title, ours.title, theirs.title}) == 3
    note = replace(
        ours,
        title=_either(base.title, ours.title, theirs.title),
        content=content,
        parents=_items(base.parents, ours.parents, theirs.parents) or theirs.parents,
        type=_either(base.type, ours.type, theirs.type),
        mime=_either(base.mime, ours.mime, theirs.mime),
        labels=_labels(base.labels, ours.labels, theirs.labels),
        relations=_items(base.relations, ours.relations, theirs.relations),
        attachments=_attachments(base, ours, theirs),
        protected=theirs.protected,
    )
    if ours.has(SEAL) and theirs.has(SEAL):  # its labels hold only together
        was, mine, other = (tuple(map(each.label, SEAL_LABELS)) for each in (base, ours, theirs))
        is_half_sent = all(each in known for each, *known in zip(other, was, mine, strict=True))
        sealed = mine if is_half_sent else other
        note = note.with_labels(**dict(zip(SEAL_LABELS, sealed, strict=True)))
    return flagged(note) if clashed or both_named or (flag_merges and both_wrote) else note


def flagged(note: Note) -> Note:
    """For `maintain` to report."""
    return note.with_labels(**{CONFLICT: ""})


def _content(base: Note, ours: Note, theirs: Note) -> tuple[str, bool]:
    if len({base.content, ours.content, theirs.content}) < 3:
        return _either(base.content, ours.content, theirs.content), False
    if not (ours.is_html and theirs.is_html):
        return f"{theirs.content}\n\n{ours.content}", True
    if ours.is_record and ours.content.startswith(base.content) and theirs.content.startswith(base.content):
        added = ours.content.removeprefix(base.content)
        if not twins.pieces(added)[
            0
        ]:  # whole blocks. Theirs come first, since other devices may have sealed them
            return twins.appended(theirs.content, added), False
    merged = merge(base.content, ours.content, theirs.content)
    return merged.html, merged.conflicted


def _either(base: T, ours: T, theirs: T) -> T:
    return ours if theirs == base else theirs


def _items(base: Sequence[T], ours: Sequence[T], theirs: Sequence[T]) -> tuple[T, ...]:
    was, mine, other = Counter(base), Counter(ours), Counter(theirs)
    wanted = Counter({item: _either(was[item], mine[item], other[item]) for item in mine | other})
    kept = []
    for item in (*ours, *theirs):
        if wanted[item]:
            wanted[item] -= 1
            kept.append(item)
    return tuple(kept)


def _labels(base: Sequence[Label], ours: Sequence[Label], theirs: Sequence[Label]) -> tuple[Label, ...]:
    def single(labels: Sequence[Label]) -> dict[str, Label]:
        counts = Counter(label.name for label in labels)
        return {each.name: each for each in labels if counts[each.name] == 1 and each.name not in _REPEATABLE}

    mine, other = single(ours), single(theirs)
    merged = _items(base, ours, theirs)
    overruled = {
        mine[name]
        for name in mine.keys() & other.keys()
        if mine[name] != other[name] and other[name] in merged
    }
    return tuple(label for label in merged if label not in overruled)


def _attachments(base: Note, ours: Note, theirs: Note) -> tuple[Attachment, ...]:
    was, mine, other = ({each.id: each for each in note.attachments} for note in (base, ours, theirs))
    chosen = []
    for key in mine | other:
        before, one, two = was.get(key), mine.get(key), other.get(key)
        if one and two:
            # Field by field, since an update reaches Trilium in two requests.
            chosen.append(Attachment._make(map(_either, before or two, one, two)))
        elif (only := one or two) and only != before:
            chosen.append(only)
    return tuple(chosen)
