"""What a note of some kinds has on its own page, besides what every note has."""

from typing import Any

from app.pages.visit import Visit
from brain.store import Note, View


def context(visit: Visit, view: View, note: Note) -> dict[str, Any]:
    """Laid over the page's own, so it can replace `can_add`, `body` or `children`. None hides the last two.

    `above` and `below` name templates that stand before and after the text.
    """
    return {}
