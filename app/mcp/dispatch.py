"""Prompts and resources get their data from tools, so they have the same rights, and work with a hosted brain."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from anyio import to_thread
from mcp import MCPError, types
from mcp.server.context import ServerRequestContext

from app.mcp.runner import ToolRunner
from brain.caller import Caller
from brain.errors import BrainError

Context = ServerRequestContext[Any, Any]


@dataclass(frozen=True)
class Dispatcher:
    """Outside `tools/call`, a refusal is an error of the protocol."""

    runner: ToolRunner
    caller_of: Callable[[Context], Caller]

    async def tools(self, context: Context) -> list[dict[str, Any]]:
        try:
            return await to_thread.run_sync(self.runner.toolbox.listing, self.caller_of(context))
        except BrainError as error:  # a hosted brain that does not answer
            raise MCPError(code=types.INTERNAL_ERROR, message=f"{error.detail} {error.hint}") from None

    async def call(self, context: Context, tool: str, arguments: dict[str, Any]) -> Any:
        reply = await self.runner.call(self.caller_of(context), tool, arguments)
        result = json.loads(reply.text)
        if reply.error:
            code = types.INVALID_PARAMS if reply.status < 500 else types.INTERNAL_ERROR
            raise MCPError(code=code, message=f"{result['detail']} {result['hint']}", data=arguments)
        return result
