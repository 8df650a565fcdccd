"""The one Jinja2 environment, and the headers that every page carries."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from starlette.responses import HTMLResponse

import public
from app import about
from app.forms.wording import plain, worded

PUBLIC_DIR = Path(public.__file__).parent
STATIC_DIR = PUBLIC_DIR / "static"

PAGE_HEADERS = {
    # No form-action: browsers apply it to every redirect after a POST, which breaks the return to a client.
    # No Cross-Origin-Opener-Policy either: it cuts a sign-in popup off from the window that opened it.
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self'; img-src 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Frame-Options": "DENY",
    "X-Content-Type-Options": "nosniff",
    # With no-referrer, browsers send "Origin: null" on our own forms.
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}

templates = Environment(
    loader=FileSystemLoader(PUBLIC_DIR / "templates", encoding="utf-8"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
templates.globals["about"] = about
templates.globals["stylesheets"] = sorted(each.name for each in (STATIC_DIR / "pages").glob("*.css"))
templates.filters.update(plain=plain, worded=worded)


def render_page(
    template: str, /, *, status: int = 200, headers: Mapping[str, str] | None = None, **context: Any
) -> HTMLResponse:
    body = templates.get_template(template).render(context)
    return HTMLResponse(body, status, {**PAGE_HEADERS, **(headers or {})})
