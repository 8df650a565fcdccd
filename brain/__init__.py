"""What memory is. Knows nothing of MCP, HTTP or the environment."""
