"""Runs the synchronous tools for an async server: off the event loop, never cut short, and logged."""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import anyio

from app.logs import UNKNOWN, elapsed_ms, log, log_fault
from app.tools.toolbox import Reply, Tools
from brain.caller import Caller

READER_THREADS = 8


class ToolRunner:
    def __init__(self, toolbox: Tools, on_fault: Callable[[], None] = lambda: None) -> None:
        self.toolbox = toolbox
        self.calls_in_flight = 0
        self._on_fault = on_fault
        self._readers = ThreadPoolExecutor(READER_THREADS, "brainllm-read")
        # The store takes one write at a time. Waiting in this queue keeps arrival order and holds no thread.
        self._writer = ThreadPoolExecutor(1, "brainllm-write")

    async def call(self, caller: Caller, name: str, arguments: dict[str, Any]) -> Reply:
        pool = self._writer if self.toolbox.writes(name, arguments) else self._readers
        work = asyncio.wrap_future(pool.submit(self._run, caller, name, arguments, time.perf_counter()))
        self.calls_in_flight += 1
        work.add_done_callback(self._finished)
        # The scope holds off the SDK's cancellation, and the shield uvicorn's.
        with anyio.CancelScope(shield=True):
            reply = await asyncio.shield(work)
        return reply  # noqa: RET504 - to mypy, the scope might swallow an error and fall through

    def report_fault(self, error: Exception, **fields: str) -> None:
        log_fault(error, **fields)
        self._on_fault()

    def close(self) -> None:
        """Finish every call that was accepted, then close the brain."""
        self._writer.shutdown()
        self._readers.shutdown()
        self.toolbox.close()

    def _finished(self, _work: object) -> None:
        self.calls_in_flight -= 1

    def _run(self, caller: Caller, name: str, arguments: dict[str, Any], started: float) -> Reply:
        reply = self.toolbox.call(caller, name, arguments)
        tool = name if self.toolbox.knows(name) else UNKNOWN
        if reply.fault is not None:
            self.report_fault(reply.fault, tool=tool)
        log("tool", tool=tool, status=reply.error or "ok", duration_ms=elapsed_ms(started))
        return reply
