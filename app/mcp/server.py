"""The toolbox as an MCP server, the same on every transport."""

import json
from collections.abc import Callable
from typing import Any

from mcp import MCPError, types
from mcp.server.context import CallNext, HandlerResult
from mcp.server.lowlevel import Server
from pydantic import ValidationError

from app import about
from app.mcp.dispatch import Context, Dispatcher
from app.mcp.prompts import Prompts
from app.mcp.resources import Resources
from app.mcp.runner import ToolRunner
from app.toolkit.replies import compact
from app.tools.files import ATTACH
from brain.caller import Caller

__all__ = ["Context", "build_mcp_server"]

_MOST_VALUES = 100  # of a completion, by the protocol


def build_mcp_server(runner: ToolRunner, caller_of: Callable[[Context], Caller]) -> Server[Any]:
    dispatcher = Dispatcher(runner, caller_of)
    prompts, resources = Prompts(dispatcher), Resources(dispatcher)

    async def list_tools(
        context: Context, _params: types.PaginatedRequestParams | None
    ) -> types.ListToolsResult:
        return types.ListToolsResult.model_validate({"tools": await dispatcher.tools(context)})

    async def call_tool(context: Context, params: types.CallToolRequestParams) -> types.CallToolResult:
        reply = await runner.call(caller_of(context), params.name, params.arguments or {})
        return types.CallToolResult(
            content=_blocks(params.name, reply.text),
            # Only where it is needed: Claude Code hides the text when there is structured content.
            structured_content=json.loads(reply.text) if reply.is_structured else None,
            is_error=reply.error is not None,
        )

    async def complete(context: Context, params: types.CompleteRequestParams) -> types.CompleteResult:
        owner = prompts if isinstance(params.ref, types.PromptReference) else resources
        values = await owner.completions(context, params.argument)
        return types.CompleteResult(
            completion=types.Completion(values=values[:_MOST_VALUES], has_more=len(values) > _MOST_VALUES)
        )

    async def report_faults(ctx: Context, call_next: CallNext) -> HandlerResult:
        try:
            return await call_next(ctx)
        except (MCPError, ValidationError):
            raise  # The client's mistake, which the SDK explains to it.
        except Exception as error:  # noqa: BLE001 - reported, then answered without its text
            runner.report_fault(error)
            raise MCPError(
                code=types.INTERNAL_ERROR, message="Internal error; see the server's log."
            ) from None

    server: Server[Any] = Server(
        about.NAME,
        version=about.VERSION,
        title=about.TITLE,
        description=about.DESCRIPTION,
        instructions=about.INSTRUCTIONS,
        # No argument travels in a header. Without this, the SDK lists every tool on each call to find out.
        get_tool_input_schema=lambda _name: None,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
        on_list_prompts=prompts.listed,
        on_get_prompt=prompts.get,
        on_list_resources=resources.listed,
        on_list_resource_templates=resources.templates,
        on_read_resource=resources.read,
        on_completion=complete,
    )
    # This also drops the SDK's OpenTelemetry middleware: there is no telemetry.
    server.middleware = [report_faults]
    return server


def _blocks(tool: str, text: str) -> list[types.ContentBlock]:
    """A picture leaves the JSON here, so that one from a hosted brain does too."""
    if tool != ATTACH.name or "image" not in (result := json.loads(text)):
        return [types.TextContent(type="text", text=text)]
    image = types.ImageContent(
        type="image", data=result["image"].pop("data"), mime_type=result["image"]["mime"]
    )
    return [types.TextContent(type="text", text=compact(result)), image]
