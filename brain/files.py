"""Files that are replaced whole or not at all."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

DRAFT_PREFIX = ".brainllm-draft-"


@contextmanager
def replacing(target: Path, *, durable: bool = True) -> Iterator[Path]:
    """Gives an empty file, mode 0600, that takes the target's place if the block ends well."""
    descriptor, name = tempfile.mkstemp(dir=target.parent, prefix=DRAFT_PREFIX)
    os.close(descriptor)
    draft = Path(name)
    try:
        yield draft
        if durable:
            with draft.open("rb+") as file:
                os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def write_whole(target: Path, data: bytes, *, durable: bool = True) -> None:
    with replacing(target, durable=durable) as draft:
        draft.write_bytes(data)
