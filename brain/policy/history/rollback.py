"""Taking one change back, on every note that it touched, without harm to the changes that came after it."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from brain.caller import SYSTEM
from brain.document import escape
from brain.errors import BrainError
from brain.policy.core import layout, namesakes, records, relations
from brain.policy.history.diffs import between
from brain.policy.history.erase import held_by
from brain.policy.history.reversal import Conflict, reversed_note
from brain.policy.read.reader import body_of
from brain.policy.write import rename
from brain.policy.write.lifecycle import archived
from brain.store import During, Note, Revision, Transaction, View, Where
from brain.store.keys import title_key

# Labels that the server moves on by itself, and that are no one's work.
_BOOKKEEPING = ("updated", "reviewed", "archived", "closed", "status")


@dataclass(frozen=True)
class _Step:
    """What a change did to one note, from its first revision there to its last."""

    revision: Revision  # the last
    before: Note | None
    after: Note | None


def roll_back(tx: Transaction, revisions: list[Revision]) -> list[str]:
    """Gives the ids of the notes that it changed. A conflict raises, and the caller must then drop the work."""
    change = revisions[0]
    # Only the system can tell that a change has parts which the caller cannot see.
    if tx.system.log.count(During(change_id=change.change_id)) != len(revisions):
        raise _conflict(change, "this connection cannot undo all of that change")
    by_note: dict[str, list[Revision]] = {}
    for each in reversed(revisions):
        by_note.setdefault(each.note_id, []).append(each)
    steps = [_step(tx, each[0], each[-1]) for each in by_note.values()]
    # As the system, here and for `changed`: the undo may hide or reveal a note.
    was = {note_id: tx.system.get(note_id) for note_id in by_note}
    members = {note.id: rename.members(tx, note) for note in was.values() if note and note.kind == "domain"}
    # A domain gives up a name before another comes back under it, and takes one back once that is free.
    renames = [each for each in steps if _former_slug(each)]
    waiting = [each for each in renames if _name_is_taken(tx, each)]
    _revert_all(tx, [each for each in renames if each not in waiting])
    # A folder comes back before what it holds, and was deleted after it.
    for step in reversed([each for each in steps if each.after is None]):
        _restore(tx, step)
    _revert_all(tx, [each for each in steps if each not in renames])
    _remove(tx, [step for step in steps if step.before is None and step.after and was[step.after.id]])
    for step in waiting:
        if _name_is_taken(tx, step, but=by_note):
            raise _conflict(step.revision, "other notes are now filed under its former name")
    _revert_all(tx, waiting)
    changed = [step for step in steps if was[step.revision.note_id] != tx.system.get(step.revision.note_id)]
    for step in changed:
        old, note = was[step.revision.note_id], tx.get(step.revision.note_id)
        if old and note and old.id in members and old.title != note.title:
            rename.carry(tx, members[note.id], note)  # those that joined the domain after its rename
    for step in changed:
        _refuse_twin(tx, step, was[step.revision.note_id])
        if step.after or not renames:  # a rename took the domain from the past of what it displaced
            _refuse_exposure(tx, step, was)
    return [step.revision.note_id for step in changed]


def _conflict(revision: Revision, why: str) -> BrainError:
    hint = "Undo the later change first."
    return BrainError("undo_conflict", why, hint, noteId=revision.note_id, title=revision.title)


def _step(tx: Transaction, first: Revision, last: Revision) -> _Step:
    def state(version: int) -> Note:
        # The caller must be able to see the state, but it is restored whole, with its hidden parts.
        seen, note = (each.log.note_at(last.note_id, version) for each in (tx, tx.system))
        if seen is None or note is None:
            raise _conflict(last, "its earlier state is not available")
        slug = note.label("domain")
        return note.with_labels(domain=tx.current_slug(slug, after_change=last.change_id)) if slug else note

    if last.note_id in (tx.state("erased") or ()):
        raise _conflict(last, "it was erased for good")
    if last.kind == "log" and last.client_id == SYSTEM.id:
        raise _conflict(last, "the server keeps each day's log")
    before = None if first.action == "created" else state(first.version - (first.action == "updated"))
    after = None if last.action == "deleted" else state(last.version)
    if tx.caller.grant.limited and before and after:
        others_block = last.kind in ("session", "diary") and last.client_id != tx.caller.id
        related = {each.target for each in set(before.relations) ^ set(after.relations)}
        # A target that the system sees and the caller does not is hidden, not gone.
        if others_block or any(tx.system.entry(each) and not tx.entry(each) for each in related):
            raise _conflict(last, "this connection cannot undo all of that change")
    return _Step(last, before, after)


def _restore(tx: Transaction, step: _Step) -> None:
    # As the system: a note that is back but hidden must not be overwritten.
    if step.before and not tx.system.entry(step.before.id):
        if step.before.parents and not any(map(tx.entry, step.before.parents)):
            raise _conflict(step.revision, "the folder that held it is gone")
        tx.save(step.before)


def _revert_all(tx: Transaction, steps: list[_Step]) -> None:
    for step in steps:
        if step.after and (current := tx.get(step.after.id)):
            _revert(tx, step, step.after, current)
        elif step.after and step.before:
            raise _conflict(step.revision, "it has been deleted since")


def _revert(tx: Transaction, step: _Step, after: Note, current: Note) -> None:
    revision, before = step.revision, step.before
    if before:
        whole = tx.system.require(current.id)  # or its hidden parts would be lost
        try:
            note = reversed_note(before, after, whole)
        except Conflict as conflict:
            raise _conflict(revision, str(conflict)) from conflict
        if _facts(note) != _facts(whole) and _was_repeated(tx, revision, _facts(before) ^ _facts(after)):
            raise _conflict(revision, "someone made the same change again since")
        if note.parents != whole.parents and not any(map(tx.entry, note.parents)):
            raise _conflict(revision, "the folder that held it is gone")
        if revision.client_id == SYSTEM.id and note.kind == "thread" and note != whole:
            note = note.with_labels(updated=tx.today)  # or the next sweep would put it away again
        tx.save_whole(note)
    if current.is_record and (before is None or before.content != after.content):
        _retract(tx, revision)


def _facts(note: Note) -> set[object]:
    return {note.title, *note.relations, *(each for each in note.labels if each.name != "updated")}


def _was_repeated(tx: Transaction, revision: Revision, facts: set[object]) -> bool:
    """Whether a label, relation or title that looks like this change's is by now another's."""
    # As the system: a later change counts even if the caller cannot see it.
    for later in _in_force(tx, During(note_id=revision.note_id, after_change=revision.change_id)):
        before, after = (tx.system.log.note_at(later.note_id, later.version - back) for back in (1, 0))
        if before and after and facts & (_facts(before) ^ _facts(after)):
            return True
    return False


def _in_force(tx: Transaction, during: During) -> Iterator[Revision]:
    """Revisions that were not undone, and are no undo themselves."""
    log, own = tx.system.log, tx.journal.change_ids.values()  # hidden work needs protecting too
    for each in log.revisions(during):
        if (
            each.change_id not in own
            and not log.undone_by(each.change_id)
            and not log.targets(each.change_id)
        ):
            yield each


def _retract(tx: Transaction, revision: Revision) -> None:
    deed = "the retraction that {} made" if tx.log.targets(revision.change_id) else "what {} added"
    what = f"{deed.format(revision.client)} at {tx.clock.stamp(revision.at)} (change {revision.change_id})"
    html = f"<p><strong>Retracted:</strong> {escape(what)} no longer stands.</p>"
    identity = records.default_identity(tx.caller, "undo")
    records.append_block(tx, tx.require(revision.note_id), identity, html, tx.today)


def _remove(tx: Transaction, created: list[_Step]) -> None:
    """Deletes what the change made. Records and fixed notes stay, and so does a domain that serves others."""
    steps = {
        step.after.id: step
        for step in created
        if step.after and not step.after.is_record and not layout.place_of(tx, step.after.id)
    }
    obstacles = {note_id: _obstacle(tx, step, steps) for note_id, step in steps.items()}
    for book in [each for each, step in steps.items() if step.revision.kind == "domain"]:
        pair = [
            book,
            *(each.id for each in tx.find(Where(archived=None, ids=steps, parent=book, kinds=["sources"]))),
        ]
        if len(steps) > len(pair) and any(obstacles[each] for each in pair):
            steps = {note_id: step for note_id, step in steps.items() if note_id not in pair}
    for note_id, step in reversed(steps.items()):
        if why := obstacles[note_id]:
            raise _conflict(step.revision, why)
        # As the system: deleting it would orphan hidden children too.
        if tx.system.count(Where(archived=None, parent=note_id)):  # its records, which have been retracted
            note = tx.require(note_id)
            tx.save(note if note.archived else archived(note, tx.today))
        else:
            tx.delete(note_id)


def _obstacle(tx: Transaction, step: _Step, doomed: Collection[str]) -> str | None:
    """The later work that deleting a note would take with it."""
    system, change_id = tx.system, step.revision.change_id  # later work counts, hidden or not
    note = system.require(step.revision.note_id)
    if step.after is None or _work(note) != _work(step.after):
        return "it has been edited since it was created"
    if any(e.source not in doomed and relations.is_meaningful(e.name) for e in system.edges(target=note.id)):
        return "other notes now relate to it"
    for child in system.find(Where(archived=None, parent=note.id)):
        written = During(note_id=child.id, after_change=change_id, edited=True)
        if child.id not in doomed and (not child.is_record or any(_in_force(tx, written))):
            return "it now holds other notes"
    return None


def _work(note: Note) -> object:
    labels = {each for each in note.labels if each.name not in _BOOKKEEPING or each.value == "eternal"}
    edges = {each for each in note.relations if relations.is_meaningful(each.name)}
    return note.title, note.parents, note.attachments, body_of(note), labels, edges


def _former_slug(step: _Step) -> str | None:
    """Of a domain that the change renamed."""
    old, new = (note.label("domain") if note else None for note in (step.before, step.after))
    return old if step.revision.kind == "domain" and new and old != new else None


def _name_is_taken(tx: Transaction, rename: _Step, but: Collection[str] = ()) -> bool:
    """A domain's clients follow it back to its old name, and would see what has been filed there since."""
    # As the system: the hidden notes are the very ones that would be exposed.
    filed = [
        e.id for e in tx.system.find(Where(archived=None, domain=_former_slug(rename))) if e.id not in but
    ]
    return bool(filed) and not any(_stood_then(tx.system, each, rename.revision.change_id) for each in filed)


def _refuse_exposure(tx: Transaction, step: _Step, was: dict[str, Note | None]) -> None:
    """No text gains readers through an undo, unless they could read it before the change."""
    system, change = tx.system, step.revision  # it is about other readers, not about the caller
    old, note = was[change.note_id], system.get(change.note_id)
    if note is None:
        return
    # A change that also touched the note's holder gives it back the readers that it had.
    if step.before and was.keys().isdisjoint(note.parents) and _brings_back(old, note):
        [earlier] = system.log.revisions(During(note_id=note.id, version=step.before.version))
        if all(_has_new_readers(system, each) for each in (earlier, change)):
            raise _conflict(change, "it would show earlier text to clients that could not read it then")
    if old and (old.has("private") > note.has("private") or _is_refiled(tx, old, note, change)):
        later = During(after_change=change.change_id, edited=True, without_client_id=change.client_id)
        held = set(held_by(system, note.id))
        for each in _in_force(tx, later):
            if each.note_id in held and each.client_id != SYSTEM.id and _has_new_readers(system, each):
                raise _conflict(change, "it would show others' later text to clients that cannot read it now")


def _brings_back(old: Note | None, note: Note) -> bool:
    if old is None or old.title != note.title or set(note.attachments) - set(old.attachments):
        return True
    return not note.is_record and bool(between(old, note, 0).added)


def _is_refiled(view: View, old: Note, note: Note, change: Revision) -> bool:
    """Not by a domain's rename, which its clients follow."""
    slug = view.current_slug(old.label("domain") or "", after_change=change.change_id)
    return (old.parents, slug) != (note.parents, note.label("domain") or "")


def _has_new_readers(view: View, then: Revision) -> bool:
    now = view.entry(then.note_id)
    return now is not None and (now.private < then.private or now.domain not in (None, then.domain))


def _refuse_twin(tx: Transaction, step: _Step, was: Note | None) -> None:
    note = tx.get(step.revision.note_id)
    if note is None or not namesakes.is_in_use(tx, note.id) or (was and _filing(was) == _filing(note)):
        return
    for twin in namesakes.twins(tx, note, note.title):
        if not _stood_then(tx, twin.id, step.revision.change_id):
            raise _conflict(step.revision, f"another note is now called {twin.title} [{twin.id}]")


def _filing(note: Note) -> object:
    labels = map(note.label, ("archived", "expires", "domain", "noteType", "private"))
    return title_key(note.title), note.parents, *labels


def _stood_then(view: View, note_id: str, change_id: int) -> bool:
    """Whether a twin was filed as it is now just before the change, so that the undo makes no new pair."""
    then = view.log.revisions(During(note_id=note_id, through_change=change_id - 1), limit=1)
    note = view.log.note_at(note_id, then[0].version) if then and then[0].action != "deleted" else None
    if note and note.has("domain"):
        note = note.with_labels(domain=then[0].domain)
    return note is not None and _filing(note) == _filing(view.require(note_id))
