"""The live vault: a folder under Git that is kept in step with the brain."""
