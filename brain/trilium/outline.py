"""The outline of a brain: its tree, and the notes that `start` reports on or that a label hides.

Trilium can list it in a fraction of the time that it needs for every note, and it shows each move and deletion.

A change to any other label waits for the full listing, and so is missing from that `start`'s
`changesSinceLastSession`.
"""

from collections.abc import Collection, Mapping

from brain.policy.projects.task_lists import TASKS_LABEL
from brain.policy.upkeep.reviews import CONFLICT
from brain.store import View, Where

_LABELS = ("archived", "private", "expires", TASKS_LABEL, CONFLICT)
_KINDS = ("thread", "thought", "session")

QUERY = " OR ".join(
    ["note.childrenCount > 0", *(f"#{name}" for name in _LABELS), *(f"#noteType='{kind}'" for kind in _KINDS)]
)


def fits(view: View, children: Mapping[str, Collection[str]]) -> bool:
    """Whether the copy has the outline that Trilium listed. `children` has a key for each note in the listing."""
    choices = [
        Where(archived=None, kinds=_KINDS),
        *(Where(archived=None, has_label=name) for name in _LABELS),
    ]
    if any(entry.id not in children for where in choices for entry in view.find(where)):
        return False
    return view.children() == {parent: set(held) for parent, held in children.items() if held}
