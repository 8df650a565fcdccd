"""Attached documents in `recall`, and reading them by page."""
