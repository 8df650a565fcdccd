"""The ways to find a note: Browse, search, the archive and the graph."""
