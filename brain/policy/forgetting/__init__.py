"""Forgetting everything about someone or something: finding each mention, removing it, and erasing it for good."""
