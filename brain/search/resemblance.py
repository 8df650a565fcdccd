"""Notes that closely resemble one about to be created."""

from brain.store import Entry, View, Where


def similar(
    view: View, title: str, text: str, *, exclude_id: str | None = None, limit: int = 3
) -> list[Entry]:
    found = view.find(Where(title=title, records=False, typed=True))
    return [entry for entry in found if entry.id != exclude_id][:limit]
