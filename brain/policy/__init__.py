"""The rules of memory, as plain functions over a view or a transaction."""
