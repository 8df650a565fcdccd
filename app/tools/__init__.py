"""The tools: each is declared once, and MCP, the HTTP API, the CLI and the reference derive from that."""
