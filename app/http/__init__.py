"""The HTTP server. Each concern is one ASGI wrapper, and `application` stacks them."""
