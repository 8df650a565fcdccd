"""Conversations: what was said, by whom and when, kept as it was said."""
