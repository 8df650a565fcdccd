"""Coding agents' transcripts and folders. Hooks load this at every turn, so it needs only the standard library."""
