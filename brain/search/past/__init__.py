"""Text that notes no longer hold: what an edit replaced, and whether a question asks for it."""
