"""Mixed writes that can be checked afterwards. `make soak` sets BRAINLLM_SOAK for the long forms."""

import os
import re
from collections import Counter
from itertools import count

from brain.caller import SYSTEM
from brain.store import EVERYTHING, Where
from tests.support.brain import IDENTITY

SOAK = bool(os.environ.get("BRAINLLM_SOAK"))
_MARK = re.compile(r"mark(\d+)end")


class Ledger:
    """Every write carries a mark of its own."""

    def __init__(self, shared):
        self.shared = shared  # ids of notes that everyone appends to
        self.acknowledged = set()
        self.refused = set()  # with the word that nothing was changed
        self._numbers = count()

    def next_write(self, chance):
        number = next(self._numbers)
        mark, note = f"mark{number}end", chance.choice(self.shared)
        link = [{"relation": "supports", "toNoteId": note}]
        return number, *chance.choice(
            [
                ("revise", {"noteId": note, "body": mark}),
                ("revise", {"noteId": note, "section": "Log", "mode": "append", "body": mark}),
                (
                    "remember",
                    {
                        "kind": "information",
                        "domain": f"D{number % 40}",
                        "title": f"N{number}",
                        "body": mark,
                        "connect": link,
                    },
                ),
                ("remember", {"kind": "thought", "title": f"T{number}", "body": mark}),
                ("diary", {"body": mark, "identity": IDENTITY}),
                ("attach", {"noteId": note, "title": mark, "content": f"file {number}"}),
            ][: 6 if number % 8 == 0 else 5]
        )

    def check(self, home):
        """Each acknowledged write is there once, and any other is there whole or not at all."""
        marks = Counter()
        with home.store.view(SYSTEM) as view:
            for entry, content in view.bodies(EVERYTHING):
                marks.update(map(int, _MARK.findall(content)))
                if entry.kind == "domain" or entry.id in self.shared or re.fullmatch(r"N\d+", entry.title):
                    self._check_whole(view, view.require(entry.id))
            assert not view.label_values("conflict")
        assert self.acknowledged <= marks.keys() and set(marks.values()) <= {1}
        assert not (stored := self.refused & marks.keys()), f"These were refused, and yet stored: {stored}"
        assert home.disagreements() == []

    def _check_whole(self, view, note):
        if note.id in self.shared:
            for each in note.attachments:
                assert (
                    each.id in note.content
                    and view.blob(each.digest) == f"file {_MARK.match(each.title)[1]}".encode()
                )
            assert note.content.count("attachmentId") == len(note.attachments)
        elif note.kind == "domain":
            assert view.count(Where(parent=note.id, kinds=["sources"])) == 1
        else:
            assert note.kind == "information" and [each.name for each in note.relations] == ["supports"]
