"""A refusal at the HTTP level, in the shape of a tool's error."""

from collections.abc import Mapping

from starlette.responses import JSONResponse


def refusal(
    status: int, code: str, detail: str, hint: str, headers: Mapping[str, str] | None = None
) -> JSONResponse:
    return JSONResponse({"error": code, "detail": detail, "hint": hint}, status, headers)
