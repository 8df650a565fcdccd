"""The links in notes' text, and the names that they find a note by. Both are derived, and can be rebuilt."""
