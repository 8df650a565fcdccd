"""A hosted brain's tools, through its plain API, for `--url`."""

import json
import re
from typing import Any
from urllib.parse import urlsplit

import httpx

from app.connect import client_headers
from app.origins import parse_origin
from app.toolkit.replies import Reply
from brain.caller import Caller, ClientMode
from brain.errors import BrainError, Unavailable

_TIMEOUT = httpx.Timeout(180, connect=10)
_NAME = re.compile(r"[a-z_]{1,60}")


def hosted_origin(url: str) -> str:
    origin = parse_origin(url.strip().rstrip("/").removesuffix("/mcp"))
    if origin is None or urlsplit(origin).scheme not in ("http", "https"):
        raise BrainError(
            "invalid_value", "--url is not a server's address.", "Give one such as https://brain.example.com."
        )
    return origin


class HostedTools:
    """The caller is whoever the token says, so the one that is passed in counts for nothing."""

    def __init__(self, url: str, token: str | None, mode: ClientMode | None = None) -> None:
        self._origin = hosted_origin(url)
        self._http = httpx.Client(
            base_url=f"{self._origin}/api/", headers=client_headers(token, mode), timeout=_TIMEOUT
        )
        self._reads: dict[str, bool] = {}

    def close(self) -> None:
        self._http.close()

    def knows(self, name: str) -> bool:
        return name in self._reads

    def writes(self, name: str, arguments: dict[str, Any]) -> bool:
        return not self._reads.get(name)

    def listing(self, caller: Caller) -> list[dict[str, Any]]:
        response = self._request("GET", "openapi.json?results=false")
        try:
            operations = [each["post"] for each in response.json()["paths"].values()]
        except (ValueError, KeyError, TypeError) as error:
            raise self._refusal(response) from error
        self._reads = {each["operationId"]: each["x-annotations"]["readOnlyHint"] for each in operations}
        return [
            {
                "name": each["operationId"],
                "title": each["summary"],
                "description": each["description"],
                "inputSchema": each["requestBody"]["content"]["application/json"]["schema"],
                "annotations": each["x-annotations"],
                **({"_meta": each["x-meta"]} if "x-meta" in each else {}),
            }
            for each in operations
        ]

    def call(self, caller: Caller, name: str, arguments: dict[str, Any]) -> Reply:
        try:
            if not _NAME.fullmatch(name):
                raise BrainError("unknown_tool", f"There is no tool {name[:60]!a}.", "Use the listed tools.")
            response = self._request("POST", f"tools/{name}", json.dumps(arguments))
            if response.status_code != 200 or "html" in response.headers.get("content-type", ""):
                raise self._refusal(response)
        except BrainError as error:
            return Reply.refusing(error)
        return Reply(response.text)

    def _request(self, method: str, route: str, body: str | bytes | None = None) -> httpx.Response:
        try:
            return self._http.request(
                method, route, content=body, headers={"Content-Type": "application/json"}
            )
        except httpx.HTTPError as error:
            sent = body is not None and not isinstance(error, httpx.ConnectError | httpx.ConnectTimeout)
            hint = (
                "The call may have arrived: read before you repeat a write."
                if sent
                else "Check --url, and that the server runs."
            )
            raise Unavailable(
                "server_unreachable", f"{self._origin} does not answer ({type(error).__name__}).", hint
            ) from error

    def _refusal(self, response: httpx.Response) -> BrainError:
        try:
            said = response.json()
            error = BrainError(said.pop("error"), said.pop("detail"), said.pop("hint"))
        except (ValueError, KeyError, TypeError, AttributeError):
            detail = f"{self._origin} answered {response.status_code}, and not as a brain does."
            return Unavailable("server_unreachable", detail, f"Run `brainllm doctor {self._origin}/mcp`.")
        error.facts = said
        if response.status_code == 401:
            error.hint = "Set MCP_AUTH_TOKEN to a token of that server."
        return error
