"""The Snowball stemmers."""

import threading
import zlib
from functools import cache

import Stemmer

_lock = threading.Lock()  # a stemmer has state


def stem(language: str, word: str) -> str:
    with _lock:
        return str(_stemmer(language).stemWord(word))


def stamped(format: int) -> int:
    """An index's format under this release of Snowball, since another may give other stems."""
    return zlib.crc32(f"{format} {Stemmer.version()}".encode())


@cache
def _stemmer(language: str) -> Stemmer.Stemmer:
    return Stemmer.Stemmer(language, maxCacheSize=0)
