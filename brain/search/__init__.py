"""Finding passages: splitting notes, tokenising, indexing and ranking (docs/recall.md)."""

from importlib import import_module
from typing import TYPE_CHECKING

from brain.search.index import SearchIndex
from brain.search.provenance import Provenance
from brain.search.similarity import similar

__all__ = ["DEFAULT_MODEL", "DEFAULT_RERANKER", "Meaning", "Models", "Provenance", "SearchIndex", "similar"]

if TYPE_CHECKING:
    from brain.search.semantic.meaning import DEFAULT_MODEL, DEFAULT_RERANKER, Meaning, Models
else:

    def __getattr__(name: str) -> object:
        """Search by meaning is loaded when it is first named, which a hook never does."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module("brain.search.semantic.meaning"), name)
