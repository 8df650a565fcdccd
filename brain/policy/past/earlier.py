"""The brain with its notes' text as it stood at the end of a day."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache

from brain.clock import add_days
from brain.document import splice
from brain.policy.core import markup
from brain.policy.forgetting import marks
from brain.policy.past.timeline import Timeline
from brain.search.text.passages import Passage
from brain.store import LIVE, Entry, View, Where
from brain.store.where import Condition

_DAY = re.compile(r"\d{4}-\d\d-\d\d")


class Earlier(View):
    """Titles, labels and rights are today's. A note that was made later is not there."""

    def __init__(self, view: View, day: str) -> None:
        vars(self).update(vars(view))
        self.day = self.today = day
        self.timeline = cache(lambda note_id: Timeline(view, note_id))
        self.changed_text = cache(self._changed_text)
        self._view = view

    def narrowed(self, where: Where) -> Where:
        in_use_on = self.day if where.archived is False else None
        archived = None if in_use_on else where.archived
        return replace(where, archived=archived, in_use_on=in_use_on, created_before=add_days(self.day, 1))

    def bodies(self, where: Where = LIVE) -> Iterator[tuple[Entry, str]]:
        for entry, content in super().bodies(where):
            earlier = self.changed_text(entry)
            yield entry, content if earlier is None else earlier

    def marked(self, entry: Entry, passage: Passage) -> Passage:
        """With the days between which it held, if it has gone since."""
        timeline = self.timeline(entry.id)
        row = timeline.standing(passage, self.day) if passage.text else None
        return timeline.marked(row, passage) if row else passage

    def _changed_text(self, entry: Entry) -> str | None:
        """None if it is the same today. Empty if the note has been hidden from this caller since."""
        version = self.past.version_on(entry.id, self.day)
        if version is None and not self.past.edited([entry.id]):
            return None
        if version is not None and self.past.was_hidden_since(entry.id, version):
            return ""
        now = self._view.require(entry.id)
        note = now if version is None else self.log.note_at(entry.id, version)
        if note is None or note.protected or note.type != now.type:
            return ""
        html = note.content if version is None else marks.less_forgotten(note.content, now)
        # A note that was imported whole has no versions from before, only dated addenda.
        for heading in reversed(markup.addenda(html) if note.is_html else []):
            if (written := _DAY.search(heading.text)) and written[0] > self.day:
                html = splice(html, heading.start, heading.end, "")
        return None if html == now.content else html

    def _condition(self, where: Where) -> Condition:
        return super()._condition(self.narrowed(where))
