"""What the server writes into a new note, which answers nothing. Brains keep these lines, so remove none."""

import re

from brain.kinds import SINGLETONS
from brain.store import Entry

_REMARKS = (
    "Who the owner is.",
    "What the owner is working toward.",
    "How the owner likes things done.",
    "What the assistant looks after.",
    "Rules that the assistant works by.",
    "Mistakes not to make again.",
    "❇️ found, ✅ used",
    "A description of how to check. The server never runs it.",
)
_DOMAIN_REMARK = re.compile(r"What is known about \*\*.+\*\*\.")
_HEADING = re.compile(
    "Overview|Background|Present|Near-term|Long-term|Communication|Working style|Tools and stack|Core"
    r"|Current priorities|Operating|Corrections|Verifications|Last updated - [-\d]{10}"
)
_STAMP = re.compile(r"\bAddendum [—–-] [-:\d]+|\b(Withdrawn|Recovered|Reopened|Last updated) [—-] [-\d]{10}")


def unstamped(section: str) -> str:
    """The day in one of the server's headings says when text was written, and is no word of it."""
    return _STAMP.sub(r"\1", section)


def is_remark(markdown: str) -> bool:
    """The server's remarks are whole paragraphs in italics."""
    inner = markdown[1:-1]
    return markdown == f"*{inner}*" and (inner in _REMARKS or bool(_DOMAIN_REMARK.fullmatch(inner)))


def is_template_heading(title: str) -> bool:
    return bool(_HEADING.fullmatch(title))


def is_scaffold(entry: Entry) -> bool:
    """Whether the server makes such a note unasked, so that it says nothing until someone writes in it."""
    return entry.kind in ("domain", "sources", *SINGLETONS)
