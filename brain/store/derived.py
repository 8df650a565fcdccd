"""Text that the server writes about other notes, less whatever names a note that the reader may not know of."""

import re
from collections.abc import Callable
from dataclasses import replace

from brain.document import Block, blocks, list_items, splice
from brain.store.notes import Note

Known = Callable[[list[str]], set[str]]  # those of some note ids that may be named

SEAL_LABELS = ("seal", "sealPrev", "sealRecords")
_LOG_HEADINGS = ("Created", "Updated", "Deleted")
_LOG_ITEM = re.compile(r".* — (\w+)", re.DOTALL)
_GRAPH_NODE = re.compile(r"\s*(\w+)[\[(].*")
_GRAPH_EDGE = re.compile(r"\s*(\w+) --[^>]*>(?:\|[^|]*\|)? *(\w+)\s*")
_POINTER = re.compile(r"Split \d{4}-\d\d-\d\d — moved .* \[(\w+)\]\.", re.DOTALL)


def filtered(note: Note, known: Known, *, is_graph: bool = False) -> Note:
    if is_graph:
        return note.with_content(_graph(note.content, known))
    if note.kind == "log":
        labels = tuple(label for label in note.labels if label.name not in SEAL_LABELS)
        return replace(note, content=_log(note.content, known), labels=labels)
    html = note.content
    for block in reversed(hidden_pointers(note, known)):
        html = splice(html, block.start, block.end, "")
    return note.with_content(html)


def pointer_target(text: str) -> str | None:
    """The note that a paragraph left by `split` points at."""
    match = _POINTER.fullmatch(text) if text.startswith("Split ") else None
    return match and match[1]


def hidden_pointers(note: Note, known: Known) -> list[Block]:
    if not note.is_html or ">Split " not in note.content:
        return []
    pointers = [(block, target) for block in blocks(note.content) if (target := pointer_target(block.text))]
    allowed = known([target for _, target in pointers])
    return [block for block, target in pointers if target not in allowed]


def _log(html: str, known: Known) -> str:
    """Only what is recognised is kept: a count or a remark could tell of hidden notes too."""
    parts = []
    for block in blocks(html):
        if block.tag == "hr" or block.text in _LOG_HEADINGS or block.text.startswith("log · "):
            parts.append(block.html)
        elif block.tag == "ul":
            items = [
                (each, match[1])
                for each in list_items(block.html)
                if (match := _LOG_ITEM.fullmatch(each.text))
            ]
            allowed = known([note_id for _, note_id in items])
            kept = "".join(block.html[each.start : each.end] for each, note_id in items if note_id in allowed)
            parts += [f"<ul>{kept}</ul>"] if kept else []
    return "\n".join(parts)


def _graph(mermaid: str, known: Known) -> str:
    named = [
        (line, match.groups())
        for line in mermaid.splitlines()
        if (match := _GRAPH_NODE.fullmatch(line) or _GRAPH_EDGE.fullmatch(line))
    ]
    allowed = known([note_id for _, ids in named for note_id in ids])
    return "\n".join(["flowchart LR", *(line for line, ids in named if allowed.issuperset(ids))])
