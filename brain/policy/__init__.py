"""The rules of memory: where a note goes, what form it has, and how it ages."""
