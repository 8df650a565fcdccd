"""Reads the bodies of endpoints that anyone may call, within a size and a time."""

import asyncio
from collections.abc import AsyncGenerator

from starlette.requests import ClientDisconnect, Request

from auth.errors import AuthError

MAX_BYTES = 32 * 1024
MAX_SECONDS = 10.0
FORM_TYPE = "application/x-www-form-urlencoded"


class UnreadableBody(AuthError):
    def __init__(self, status: int, detail: str, hint: str) -> None:
        super().__init__(detail, hint)
        self.status = status


async def stream_body(request: Request, most: int, too_large: UnreadableBody) -> AsyncGenerator[bytes, None]:
    declared = request.headers.get("content-length", "")
    if declared.isdecimal() and int(declared) > most:
        raise too_large
    deadline = asyncio.get_running_loop().time() + MAX_SECONDS * (1 + most // 2**20)
    chunks, size = request.stream(), 0
    while True:
        try:
            async with asyncio.timeout_at(deadline):
                chunk = await anext(chunks, None)
        except (TimeoutError, ClientDisconnect) as error:
            raise UnreadableBody(408, "The request did not arrive whole.", "Send it again.") from error
        if chunk is None:
            return
        if (size := size + len(chunk)) > most:
            raise too_large
        yield chunk


async def read_body(request: Request, most: int = MAX_BYTES) -> bytes:
    too_large = UnreadableBody(413, "The request is too large.", f"Send at most {most} bytes.")
    return b"".join([chunk async for chunk in stream_body(request, most, too_large)])


async def read_form(request: Request, most: int = MAX_BYTES) -> str:
    """The form, still URL-encoded."""
    if request.headers.get("content-type", "").partition(";")[0].strip().lower() != FORM_TYPE:
        raise UnreadableBody(400, "The request is not a form.", f"Send it as {FORM_TYPE}.")
    return (await read_body(request, most)).decode("utf-8", "replace")
