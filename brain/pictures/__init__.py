"""A picture, or a page of a PDF, scaled down for a model or a preview. Only a capped process decodes it."""

import threading
from typing import NamedTuple

from brain.capped import run_capped
from brain.errors import BrainError

# Claude scales down whatever is longer, and refuses over 2,000 pixels in a conversation with many pictures.
SIDE = 1568
# As base64 it stays under the 1 MiB that Claude Desktop allows a result.
MAX_BYTES = 700_000
MAX_PIXELS = 50_000_000
MAX_JPEG_PIXELS = 200_000_000  # a JPEG is decoded at a fraction of its size
_SECONDS = 30
_MEGABYTES = 1024
_turns = threading.Semaphore(2)


class Picture(NamedTuple):
    data: bytes
    mime: str
    width: int
    height: int
    pages: int  # or frames, in the file


def scaled(data: bytes, *, side: int = SIDE, page: int = 1) -> Picture:
    """An upright, opaque JPEG or PNG without metadata, at most `side` pixels each way. Raises `BrainError`."""
    try:
        with _turns:
            picture: Picture = run_capped(
                "brain.pictures.decoding:fitted", data, side, page, seconds=_SECONDS, megabytes=_MEGABYTES
            )
    except BrainError as error:
        error.hint = error.hint or "The file is kept. Ask the user for another copy, as a JPEG or PNG."
        raise
    return picture
