"""The floor: the SDK's own server, with one tool that does nothing."""

from mcp.server.mcpserver import MCPServer

server = MCPServer("bare")


@server.tool(structured_output=False)
async def nothing() -> str:
    return "{}"


server.run()
