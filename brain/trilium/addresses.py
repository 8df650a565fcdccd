"""Addresses that Trilium would take for its own, and cut the host from.

On each save it drops what stands between `href="` and `#root`, or between `src="` and `/api/images/` or
`/api/attachments/`, even in prose and code. So a body travels with those spelled in an equivalent way.

In a link that spelling outlasts an edit in Trilium. In code it does not, and Trilium then cuts the host.
"""

import re

from brain.store import Note

_LINK = re.compile(r'(<a\s[^<>]*?href="[^"])([^"]*)')
_HREF = re.compile(r'(?<=href=")([^"])([^"]*)')
_SRC = re.compile(r'(?<=src=")()([^"]+)')
_SPELLINGS = (
    (_LINK, "#root", "#%72oot"),  # unlike an entity, this outlasts an edit in Trilium's editor
    (_HREF, "#root", "&#35;root"),
    (_SRC, "/api/images/", "&#47;api/images/"),
    (_SRC, "/api/attachments/", "&#47;api/attachments/"),
)


def as_sent(note: Note) -> str:
    content = note.content
    for pattern, typed, escaped in _SPELLINGS if note.type == "text" else ():
        content = _replaced(content, pattern, typed, escaped)
    return content


def as_typed(content: str, note_type: str) -> str:
    for pattern, typed, escaped in _SPELLINGS if note_type == "text" else ():
        content = _replaced(content, pattern, escaped, typed)
    return content


def _replaced(html: str, pattern: re.Pattern[str], old: str, new: str) -> str:
    return pattern.sub(lambda found: found[1] + found[2].replace(old, new), html) if old in html else html
