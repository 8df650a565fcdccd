"""Who may open the pages: the owner, with a session cookie. A client's token counts for nothing here."""

import secrets
from collections.abc import Awaitable, Callable, Mapping
from urllib.parse import parse_qsl

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from app.http.addresses import Addresses
from app.links import ROOT, link
from app.oauth.bodies import UnreadableBody, read_form
from app.oauth.consent import error_page, is_cross_site
from app.pages.visit import HEADERS, Visit, redirect
from app.statuses import status_of
from app.templating import render_page
from app.toolkit.toolbox import Toolbox
from auth.errors import AuthError, Misconfigured, StoreUnavailable, TooManyAttempts, WrongCredentials
from auth.oauth.server import OAuthServer
from auth.sign_in.owner_sessions import SESSION_SECONDS, csrf_token, is_csrf_token
from brain.errors import BrainError

__all__ = ["ROOT", "Site"]

SESSION_COOKIE = "brainllm_session"
SIGN_IN_COOKIE = "brainllm_sign_in"
_LARGEST_FORM = 24 * 2**20  # the longest text, percent-encoded
_LARGEST_RETURNED = 2**20
_FORGED = AuthError(
    "This form did not come from this page, or the page is too old.", "Reload it and try again."
)


class Site:
    def __init__(
        self, oauth: OAuthServer | None, toolbox: Toolbox, addresses: Addresses, *, bearer: bool
    ) -> None:
        self._oauth = oauth
        self._toolbox = Toolbox(toolbox.home)  # the owner has every core tool, whatever the mode
        self._addresses = addresses
        self._bearer = bearer

    def own_routes(self) -> list[Route]:
        return [
            Route(f"{ROOT}/sign-in", self._guarded(self._sign_in), methods=["GET", "POST"]),
            Route(f"{ROOT}/sign-out", self._guarded(self._sign_out), methods=["POST"]),
            self.route("GET", "/", lambda _visit: redirect(ROOT)),
        ]

    def route(self, method: str, path: str, page: Callable[[Visit], Response]) -> Route:
        async def serve(request: Request, oauth: OAuthServer) -> Response:
            session = request.cookies.get(SESSION_COOKIE, "")
            is_open = await run_in_threadpool(oauth.sessions.is_open, session) if session else False
            if not is_open:
                return await self._to_sign_in(request, oauth)
            fields = dict(request.query_params)
            if method == "POST":
                fields = await _form(request, _LARGEST_FORM)
            origin, csrf = self._addresses.public_origin(request), csrf_token(session)
            is_browser = "text/html" in request.headers.get("accept", "")
            visit = Visit(
                self._toolbox,
                oauth.roster,
                self._bearer,
                origin,
                csrf,
                request.path_params,
                fields,
                is_browser,
            )
            typed = fields if method == "POST" else {}
            try:
                # The owner comes here too, by signing in again in another tab.
                if method == "POST" and not is_csrf_token(fields.get("csrf", ""), session):
                    raise BrainError("forbidden", _FORGED.detail, _FORGED.hint)
                return await run_in_threadpool(page, visit)
            except BrainError as error:
                return visit.page("problem", status_of(error), error=error, typed=typed)

        return Route(ROOT + path, self._guarded(serve), methods=[method])

    def _guarded(
        self, serve: Callable[[Request, OAuthServer], Awaitable[Response]]
    ) -> Callable[[Request], Awaitable[Response]]:
        async def endpoint(request: Request) -> Response:
            if self._oauth is None:
                off = AuthError("They need an owner password.", "Set `BRAINLLM_OWNER_PASSWORD` and restart.")
                return error_page(404, "The owner's pages are off", off)
            if request.method == "POST" and is_cross_site(request, self._addresses.public_origin(request)):
                return error_page(403, "That did not work", _FORGED)
            try:
                return await serve(request, self._oauth)
            except Misconfigured as error:
                return error_page(503, "Sign-in is misconfigured", error)
            except StoreUnavailable as error:
                return error_page(503, "Sign-in is unavailable", error)
            except UnreadableBody as error:
                return error_page(error.status, "That did not work", error)

        return endpoint

    async def _to_sign_in(self, request: Request, oauth: OAuthServer) -> Response:
        if request.method != "POST":
            wanted = request.scope["path"] + (f"?{request.url.query}" if request.url.query else "")
            return redirect(link("sign-in", next=wanted if wanted != ROOT else None))
        ended = AuthError("Your session has ended, and nothing was changed.", "Sign in again.")
        typed = await _form(request, _LARGEST_RETURNED)
        return self._sign_in_form(request, oauth, ROOT, ended, 401, typed)

    async def _sign_in(self, request: Request, oauth: OAuthServer) -> Response:
        await run_in_threadpool(oauth.check_ready)
        if request.method != "POST":
            return self._sign_in_form(request, oauth, request.query_params.get("next", ROOT))
        form, nonce = await _form(request), request.cookies.get(SIGN_IN_COOKIE)
        wanted = form.get("next", ROOT)
        if not (nonce and is_csrf_token(form.get("csrf", ""), nonce)):
            return self._sign_in_form(request, oauth, wanted, _FORGED, 403)
        attempt = form.get("password", ""), form.get("code", ""), self._addresses.client_address(request)
        try:
            session = await run_in_threadpool(oauth.sessions.open, *attempt)
        except WrongCredentials as error:
            return self._sign_in_form(request, oauth, wanted, error, 401)
        except TooManyAttempts as error:
            response = self._sign_in_form(request, oauth, wanted, error, 429)
            response.headers["Retry-After"] = str(error.retry_after)
            return response
        is_ours = (
            wanted.startswith(f"{ROOT}/") and wanted.isascii() and wanted.isprintable() and ".." not in wanted
        )
        return self._with_cookie(request, redirect(wanted if is_ours else ROOT), SESSION_COOKIE, session)

    async def _sign_out(self, request: Request, oauth: OAuthServer) -> Response:
        session = request.cookies.get(SESSION_COOKIE, "")
        if session and not is_csrf_token((await _form(request)).get("csrf", ""), session):
            return error_page(403, "That did not work", _FORGED)
        if session:
            await run_in_threadpool(oauth.sessions.close, session)
        response = redirect(link("sign-in"))
        response.delete_cookie(SESSION_COOKIE, path=ROOT)
        return response

    def _sign_in_form(
        self,
        request: Request,
        oauth: OAuthServer,
        wanted: str,
        error: AuthError | None = None,
        status: int = 200,
        typed: Mapping[str, str] | None = None,
    ) -> Response:
        nonce = request.cookies.get(SIGN_IN_COOKIE, "")
        nonce = nonce if nonce.isascii() and nonce.isalnum() else secrets.token_hex()
        page = render_page(
            "pages/sign_in.html",
            status=status,
            headers=HEADERS,
            csrf=csrf_token(nonce),
            next=wanted[:2000],
            needs_code=oauth.sign_in.needs_code,
            error=error,
            typed=typed or {},
        )
        return self._with_cookie(request, page, SIGN_IN_COOKIE, nonce)

    def _with_cookie(self, request: Request, response: Response, name: str, value: str) -> Response:
        # An owner who comes by loopback, as through an SSH tunnel, has no TLS whatever the public URL says.
        origin = request.headers.get("origin") or self._addresses.public_origin(request)
        secure = name == SESSION_COOKIE and origin.startswith("https://")
        response.set_cookie(
            name, value, SESSION_SECONDS, path=ROOT, secure=secure, httponly=True, samesite="lax"
        )
        return response


async def _form(request: Request, *most: int) -> dict[str, str]:
    return dict(parse_qsl(await read_form(request, *most), keep_blank_values=True))
