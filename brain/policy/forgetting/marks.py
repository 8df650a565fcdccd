"""The label that keeps forgotten text out of searches of the past. It is part of the change, so undo lifts it.

It holds digests of passages, and no name.
"""

from brain.kinds import FORGOTTEN
from brain.policy.forgetting import cuts
from brain.policy.forgetting.names import Names
from brain.search import chunks
from brain.search.past import edits
from brain.store import Entry, Note, View, Where


def digests_for(content: str, is_html: bool, names: Names) -> set[str]:
    """Of the texts that have a name, for `less_forgotten`, and of the indexed passages that go with them."""
    found = {short(chunks.digest_of(text)) for text in cuts.texts(content, is_html) if names.are_in(text)}
    rest = cuts.without(content, is_html, cuts.cuts(content, is_html, names.are_in))
    before, after = (
        {
            (each.section, edits.digest(each))
            for block in chunks.passage_blocks(text, is_html)
            for each in block.passages
        }
        for text in (content, rest)
    )
    return found | {short(digest) for _, digest in before - after}


def forgotten_in(note: Note) -> set[str]:
    return {each for value in note.values(FORGOTTEN) for each in value.split()}


def is_forgotten(view: View, entry: Entry) -> bool:
    """Whether it was archived for a name, alone or with the note that holds it."""
    return bool(entry.archived) and not view.count(
        Where(archived=True, ids=[entry.id], without_forgotten=True)
    )


def less_forgotten(earlier: str, note: Note) -> str:
    """An earlier body of this note, without what has been forgotten since."""
    if not (digests := forgotten_in(note)):
        return earlier
    found = cuts.cuts(earlier, note.is_html, lambda text: short(chunks.digest_of(text)) in digests)
    return cuts.without(earlier, note.is_html, found)


def short(digest: int) -> str:
    return f"{digest & 0xFFFFFFFF:08x}"
