"""Keeps other websites' scripts out, DNS rebinding included, and gives allowed ones CORS."""

from collections.abc import Collection

from starlette.middleware.cors import CORSMiddleware
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Receive, Scope, Send

from app.http.addresses import Addresses
from app.http.refusal import refusal
from app.origins import LOOPBACK_HOSTS, parse_origin
from app.settings import Settings


def allowed_origins(settings: Settings, port: int) -> frozenset[str]:
    """Never from the Host header: after DNS rebinding, Host and Origin both name the attacker."""
    loopback = (parse_origin(f"http://{host}:{port}") for host in LOOPBACK_HOSTS)
    return frozenset(filter(None, (settings.public_url, *loopback, *settings.allowed_origins)))


class OriginGuard:
    """Paths under `form_paths` take posts from our own pages under any name, so each needs its own CSRF check."""

    def __init__(
        self, app: ASGIApp, allowed: Collection[str], form_paths: tuple[str, ...], addresses: Addresses
    ) -> None:
        self._allowed = allowed
        self._form_paths = form_paths
        self._addresses = addresses
        self._app = CORSMiddleware(
            app,
            allow_origins=allowed,
            allow_methods=("GET", "POST", "DELETE"),
            allow_headers=("*",),
            allow_private_network=True,
            expose_headers=("WWW-Authenticate", "Retry-After", "Mcp-Protocol-Version"),
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        respond: ASGIApp = self._app
        if scope["type"] == "http" and not self._admits(HTTPConnection(scope)):
            respond = refusal(
                403,
                "origin_not_allowed",
                "Requests from this web origin are not allowed.",
                "Add the exact origin to BRAINLLM_ALLOWED_ORIGINS, or set BRAINLLM_PUBLIC_URL if it is this server's.",
            )
        await respond(scope, receive, send)

    def _admits(self, request: HTTPConnection) -> bool:
        match request.headers.getlist("origin"):
            case []:
                return True
            case [origin] if origin in self._allowed:
                return True
            case [origin] if request.scope["path"].startswith(self._form_paths):
                return origin == self._addresses.public_origin(request)
        return False
