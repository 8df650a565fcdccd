"""Rows written as `a | b | c`."""

import re

_PIPE = re.compile(r"(?<!\\)\|")
_OPEN_WIKILINK = re.compile(r"\[\[[^][]++\Z")


def _rejoined(cells: list[str]) -> list[str]:
    joined: list[list[str]] = []
    in_code = in_link = False
    for cell in cells:
        if not (in_code or (in_link and "]]" in cell)):
            joined.append([])
        joined[-1].append(cell)
        in_code ^= cell.count("`") % 2 == 1
        in_link = bool(_OPEN_WIKILINK.search(cell))
    return ["|".join(parts) for parts in joined]


def split_row(row: str, width: int | None = None) -> list[str]:
    """The cells of a row. `\\|` is a pipe in a cell, as is one in code or a wikilink if that fits `width`."""
    cells = _PIPE.split(row.strip())
    if len(cells) > 1 and not cells[0]:
        del cells[0]
    if len(cells) > 1 and not cells[-1]:
        del cells[-1]
    if width is not None and len(cells) > width and len(rejoined := _rejoined(cells)) == width:
        cells = rejoined
    return [cell.strip().replace("\\|", "|") for cell in cells]


def join_row(cells: list[str]) -> str:
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"
