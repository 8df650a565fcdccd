"""How much of a document is read. docs/files.md states these.

Pages and unpacked size are checked before any text is taken.
"""

from brain.errors import BrainError

PAGES = 5_000
CHARACTERS = 15_000_000
UNPACKED = 20 * 2**20  # bytes of XML in a DOCX, and of an HTML file
SECONDS = 300
MEGABYTES = 1024


def refuse_past(most: int, count: int, unit: str) -> None:
    if count > most:
        raise BrainError("too_large", f"It has more than {most:,} {unit}.", "")
