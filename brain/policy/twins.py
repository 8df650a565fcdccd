"""Day notes that two devices made for one day, each before it knew of the other's."""

from itertools import pairwise

from brain.document import merge
from brain.policy import markup, records, seals
from brain.store import Note, Transaction, Where


def merge_twins(tx: Transaction, note_id: str) -> None:
    """Every device keeps the same one, the oldest, so all of them can do this at once."""
    note = tx.get(note_id)
    day = note and note.label("created")
    if note is None or not day or not (note.is_record or note.kind == "log"):
        return
    parent = note.parents[0] if note.kind == "threadEntry" else None
    where = Where(archived=None, kinds=[note.kind or ""], created=day, parent=parent, title=note.title)
    kept, *others = sorted(tx.find(where), key=lambda entry: (entry.created_at, entry.id))
    for other in others:
        survivor, twin = tx.require(kept.id), tx.require(other.id)
        if (
            survivor.protected
            or twin.protected
            or twin.attachments
            or tx.count(Where(archived=None, parent=twin.id))
        ):
            continue
        survivor = survivor.with_content(_joined(survivor, twin))
        for relation in twin.relations:
            survivor = survivor.with_relation(relation.name, relation.target)
        if twin.has("seal") and not survivor.has("seal"):
            survivor = survivor.with_labels(**{n: twin.label(n) for n in ("seal", "sealPrev", "sealRecords")})
        tx.save(survivor)
        for edge in tx.edges(target=twin.id):
            tx.save(tx.require(edge.source).with_relation(edge.name, survivor.id))
        tx.delete(twin.id)
        seals.replace_record(tx, day, twin.id)


def _joined(survivor: Note, twin: Note) -> str:
    if survivor.kind == "log":
        return merge("", survivor.content, twin.content).html
    rest = markup.split_header(twin.content)[1]
    timed = records.timed_blocks(rest)
    starts = [0, *(block.start for block in timed), len(rest)]
    pieces = (rest[start:end].strip() for start, end in pairwise(starts))
    new = (piece for piece in pieces if piece != "<p></p>" and piece not in survivor.content)
    return markup.joined(survivor.content, *new)
