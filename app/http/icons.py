"""The product's mark: its routes, and how MCP clients are told about it."""

from collections.abc import Awaitable, Callable
from typing import Any

from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Route

from app.templating import PUBLIC_DIR

# File name: media type, and the sizes that it is advertised with.
ICONS = {
    "icon.png": ("image/png", "512x512"),
    "icon.svg": ("image/svg+xml", "any"),
    "icon-128.png": ("image/png", "128x128"),
    "icon-48.png": ("image/png", "48x48"),
    "icon-192.png": ("image/png", None),
    "apple-touch-icon.png": ("image/png", None),
    "favicon.ico": ("image/x-icon", None),
}
ICON_PATHS = tuple(f"/{name}" for name in ICONS)


def icon_routes() -> list[Route]:
    return [Route(f"/{name}", _serving(name, media_type)) for name, (media_type, _) in ICONS.items()]


def advertised_icons(origin: str) -> list[dict[str, Any]]:
    return [
        {"src": f"{origin}/{name}", "mimeType": media_type, "sizes": [sizes]}
        for name, (media_type, sizes) in ICONS.items()
        if sizes
    ]


def _serving(name: str, media_type: str) -> Callable[[Request], Awaitable[Response]]:
    async def serve(_request: Request) -> Response:
        headers = {"Cache-Control": "public, max-age=86400"}
        return FileResponse(PUBLIC_DIR / "icons" / name, media_type=media_type, headers=headers)

    return serve
