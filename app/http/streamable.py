"""MCP over streamable HTTP, and the server that both HTTP transports run."""

from typing import Any, cast

from mcp.server.context import CallNext, HandlerResult
from mcp.server.lowlevel import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.types import SERVER_INFO_META_KEY
from starlette.requests import Request

from app.http.addresses import Addresses
from app.http.icons import advertised_icons
from app.http.middleware.authentication import caller_of
from app.mcp.runner import ToolRunner
from app.mcp.server import Context, build_mcp_server

MAX_MCP_BODY_BYTES = 50 * 1024 * 1024


def streamable_transport(server: Server[Any]) -> StreamableHTTPSessionManager:
    # With no session, none goes stale at a restart. With JSON replies, a disconnect cancels no call.
    return StreamableHTTPSessionManager(
        server, stateless=True, json_response=True, max_request_body_size=MAX_MCP_BODY_BYTES
    )


def http_mcp_server(runner: ToolRunner, addresses: Addresses) -> Server[Any]:
    async def advertise_icons(ctx: Context, call_next: CallNext) -> HandlerResult:
        """Their URLs depend on the request. Only the greeting names them, since every result repeats the rest."""
        result = await call_next(ctx)
        if ctx.method in ("initialize", "server/discover") and isinstance(result, dict):
            info = result.get("serverInfo") or result["_meta"][SERVER_INFO_META_KEY]
            info["icons"] = advertised_icons(addresses.public_origin(_request(ctx)))
        return result

    server = build_mcp_server(runner, lambda context: caller_of(_request(context).scope))
    server.middleware.append(advertise_icons)
    return server


def _request(context: Context) -> Request:
    return cast(Request, context.request)
