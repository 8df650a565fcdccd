"""Quality and speed, measured over MCP. `make bench` runs both; docs/benchmarks.md has the method."""
