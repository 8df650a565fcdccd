"""The SQL of search: its tables, its reads and the embeddings file. `brain.search` has the rules."""
