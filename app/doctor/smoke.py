"""Read-only tool calls, as the smoke test of a deploy. What they return is never shown."""

import json
import re
from typing import Any

import httpx

from app import about
from app.doctor.findings import Failed, Findings, failure, passed, warning
from app.doctor.target import json_object, send_mcp

READ_ONLY_CALLS: dict[str, dict[str, Any]] = {"recall": {"query": "preferences", "limit": 1}, "health": {}}

_ABOUT_BACKUPS = re.compile("backup|off the machine|bucket")
_PROTOCOL = "2025-11-25"
_SEE_THE_LOG = "See the server's log, and run `brainllm doctor` on its machine."


def call_tools(http: httpx.Client, url: str, token: str) -> Findings:
    headers = {"Authorization": f"Bearer {token}", "Mcp-Protocol-Version": _PROTOCOL}

    def ask(method: str, **params: Any) -> Any:
        response = send_mcp(http, url, method, params, headers)
        if response.status_code == 401:
            raise Failed(
                "The server refuses the token.",
                "Set MCP_AUTH_TOKEN to the server's, and check that the proxy passes Authorization on.",
            )
        if "result" not in (body := json_object(response)):
            raise Failed(f"{method} got status {response.status_code} and no result.", _SEE_THE_LOG)
        return body["result"]

    client = {"name": f"{about.NAME}-doctor", "version": about.VERSION}
    try:
        server = ask("initialize", protocolVersion=_PROTOCOL, capabilities={}, clientInfo=client)[
            "serverInfo"
        ]
        tools = {tool["name"] for tool in ask("tools/list")["tools"]}
        yield passed(f"The token opens {server['name']} {server['version']}, with {len(tools)} tools.")
        for name in (name for name in READ_ONLY_CALLS if name in tools):
            result = ask("tools/call", name=name, arguments=READ_ONLY_CALLS[name])
            if result.get("isError"):
                problem = json.loads(result["content"][0]["text"])
                yield failure(f"`{name}` failed. {problem['detail']}", str(problem["hint"]))
            else:
                yield passed(f"`{name}` answers.")
                if name == "health":
                    flags = json.loads(result["content"][0]["text"]).get("flags", ())
                    yield from (warning(each, "") for each in flags if _ABOUT_BACKUPS.search(each))
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        raise Failed(f"The replies are not {about.TITLE}'s.", "Check where the proxy sends /mcp.") from error
