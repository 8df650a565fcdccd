"""All SQL for conversations, which have tables of their own and are not notes."""
