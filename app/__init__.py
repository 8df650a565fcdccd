"""How the brain is reached: settings, the command line, MCP and HTTP."""
