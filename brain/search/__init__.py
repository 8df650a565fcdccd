"""Finding passages: splitting notes, tokenising, indexing and ranking."""

from brain.search.index import SearchIndex
from brain.search.resemblance import similar

__all__ = ["SearchIndex", "similar"]
