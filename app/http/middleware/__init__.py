"""The ASGI wrappers that every request passes through, one for each concern."""
