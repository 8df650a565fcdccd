"""Compression that `zlib.decompress` undoes."""

import zlib

_SHORT = 2**13  # bytes


def packed(text: str, level: int) -> bytes:
    data = text.encode()
    # For a short text, clearing zlib's usual 256 kB of tables takes longer than the work itself.
    packer = zlib.compressobj(level, wbits=13, memLevel=5) if len(data) < _SHORT else zlib.compressobj(level)
    return packer.compress(data) + packer.flush()
