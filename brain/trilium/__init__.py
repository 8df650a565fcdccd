"""Trilium as the brain's home, with SQLite as an indexed copy (docs/trilium.md)."""
