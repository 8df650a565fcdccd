"""What a copy holds: a tar file with a manifest, and each file whole or as the blocks that differ from a full copy."""

import hashlib
import io
import json
import re
import shutil
import tarfile
import zlib
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from brain.errors import Unavailable

FORMAT = 1
MANIFEST = "manifest.json"
BLOCK = 4096  # SQLite's page
DAMAGE = (tarfile.TarError, zlib.error, EOFError, ValueError, KeyError)
_DIGEST = 12  # bytes for each block
_LONGEST_RUN = 256  # blocks
_RUN = re.compile(r"(.+)\.blocks/(\d{1,12})")


@dataclass(frozen=True)
class Scan:
    sha256: str
    blocks: bytes  # their digests, in order

    @property
    def count(self) -> int:
        return len(self.blocks) // _DIGEST

    def changed(self, earlier: bytes) -> list[int] | None:
        """The blocks that differ. None if the file must go whole, since it is new or has shrunk."""
        if not earlier or len(earlier) > len(self.blocks):
            return None
        spans = (slice(at, at + _DIGEST) for at in range(0, len(self.blocks), _DIGEST))
        return [number for number, span in enumerate(spans) if self.blocks[span] != earlier[span]]


def scan(file: Path) -> Scan:
    whole, blocks = hashlib.sha256(), bytearray()
    with file.open("rb") as source:
        for block in iter(partial(source.read, BLOCK), b""):
            whole.update(block)
            blocks += hashlib.sha256(block).digest()[:_DIGEST]
    return Scan(whole.hexdigest(), bytes(blocks))


def pack(
    folder: Path, scans: Mapping[str, Scan], changed: Mapping[str, list[int] | None], target: Path
) -> None:
    """A file that has no list of blocks in `changed` goes whole."""
    with tarfile.open(target, "w:gz", compresslevel=4) as tar:

        def add(name: str, size: int, source: io.BufferedIOBase) -> None:
            member = tarfile.TarInfo(name)
            member.size, member.mode = size, 0o600
            tar.addfile(member, source)

        manifest = json.dumps({"format": FORMAT, "sha256": {name: scans[name].sha256 for name in scans}})
        add(MANIFEST, len(manifest), io.BytesIO(manifest.encode()))
        for name in scans:
            with (folder / name).open("rb") as source:
                if (blocks := changed.get(name)) is None:
                    add(name, (folder / name).stat().st_size, source)
                for first, count in _runs(blocks or []):
                    source.seek(first * BLOCK)
                    run = source.read(count * BLOCK)
                    add(f"{name}.blocks/{first}", len(run), io.BytesIO(run))


def unpack(file: Path, folder: Path, known: Collection[str]) -> list[str]:
    """Over what `folder` holds. Returns the files of the copy, once each is checked. Damage raises one of DAMAGE."""
    with tarfile.open(file, "r|gz") as tar:
        digests: dict[str, str] = {}
        for member in tar:
            if (source := tar.extractfile(member)) is None:
                raise ValueError("it holds something other than files")
            if member.name == MANIFEST:
                manifest = json.load(source)
                if manifest["format"] > FORMAT or not manifest["sha256"].keys() <= set(known):
                    raise Unavailable(
                        "newer_backup",
                        "The copy was written by a newer release.",
                        "Upgrade brainllm. Nothing was changed.",
                    )
                digests = manifest["sha256"]
                continue
            run = _RUN.fullmatch(member.name)
            if (name := run[1] if run else member.name) not in digests:
                raise ValueError("it holds a file that its manifest lacks")
            with (folder / name).open("r+b" if run else "wb") as target:
                target.seek(int(run[2]) * BLOCK if run else 0)
                shutil.copyfileobj(source, target)
    for name, digest in digests.items():
        with (folder / name).open("rb") as made:
            if hashlib.file_digest(made, "sha256").hexdigest() != digest:
                raise ValueError(f"{name} does not match its checksum")
    return list(digests)


def _runs(blocks: list[int]) -> Iterator[tuple[int, int]]:
    """The first block and the length of each."""
    first = 0
    for at, block in enumerate(blocks, 1):
        if at == len(blocks) or blocks[at] != block + 1 or at - first == _LONGEST_RUN:
            yield blocks[first], at - first
            first = at
