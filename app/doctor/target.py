"""The server under examination, and requests to it whose failures name their fix."""

import ssl
from dataclasses import dataclass
from typing import Any, Self

import httpx

from app.doctor.findings import Failed
from app.origins import LOOPBACK_HOSTS, parse_origin

# Claude waits this long for discovery, registration and tokens.
TIMEOUT_SECONDS = 10


@dataclass(frozen=True)
class Target:
    origin: str
    path: str

    @classmethod
    def parse(cls, url: str) -> Self:
        scheme, separator, rest = url.strip().partition("://")
        authority, slash, path = rest.partition("/")
        origin = parse_origin(scheme + separator + authority)
        try:
            if origin and httpx.URL(f"{origin}/{path}").scheme in ("http", "https"):
                return cls(origin, slash + path)
        except (httpx.InvalidURL, UnicodeError):
            pass  # Explained below, with the other ways of not being a URL.
        raise Failed("That is not a server's URL.", "Give it whole, such as https://brain.example.com/mcp.")

    @property
    def url(self) -> str:
        return self.origin + self.path

    @property
    def host(self) -> str:
        return httpx.URL(self.origin).host

    @property
    def is_loopback(self) -> bool:
        return self.host in (host.strip("[]") for host in LOOPBACK_HOSTS)

    @property
    def is_encrypted(self) -> bool:
        return self.origin.startswith("https://")


def send(http: httpx.Client, method: str, url: str, **options: Any) -> httpx.Response:
    try:
        response = http.request(method, url, timeout=TIMEOUT_SECONDS, **options)
    except httpx.TimeoutException as error:
        raise Failed(
            f"{url} did not answer within {TIMEOUT_SECONDS} s, which is as long as Claude waits.",
            "Check that no firewall drops the port, and that the host does not put the server to sleep.",
        ) from error
    except httpx.HTTPError as error:
        if _is_about_tls(error):
            raise Failed(
                f"TLS with {url} failed: {error}",
                "Have the proxy serve an unexpired certificate for this name from a public authority, "
                "with its whole chain.",
            ) from error
        raise Failed(
            f"{url} cannot be reached: {error}",
            "Check that the server and its proxy run, and the port is open.",
        ) from error
    if response.has_redirect_location:
        raise Failed(
            f"{url} redirects to {response.headers['location']}, and a client drops its token on the way.",
            "Use the final URL, or remove the redirect from the proxy.",
        )
    return response


def send_mcp(
    http: httpx.Client, url: str, method: str, params: dict[str, Any], headers: dict[str, str]
) -> httpx.Response:
    message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
    return send(
        http, "POST", url, json=message, headers={"Accept": "application/json, text/event-stream", **headers}
    )


def json_object(response: httpx.Response) -> dict[str, Any]:
    """The body if it is a JSON object, else an empty one: a proxy may answer anything."""
    try:
        body = response.json()
    except ValueError:
        return {}
    return body if isinstance(body, dict) else {}


def _is_about_tls(error: BaseException | None) -> bool:
    return error is not None and (
        isinstance(error, ssl.SSLError) or _is_about_tls(error.__cause__ or error.__context__)
    )
