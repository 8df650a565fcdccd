"""The page at an invitation's link, where a person chooses their password and codes."""

from functools import partial

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response

from app.forms import reading
from app.forms.once import browser_secret, once
from app.forms.reading import Fields
from app.http.addresses import Addresses
from app.links import INVITATIONS, ROOT
from app.oauth.consent import error_page
from app.pages.enrolment import offer, zones
from app.pages.session import FORGED, with_nonce, with_session
from app.pages.visit import HEADERS, redirect
from app.people.faults import explained
from app.people.naming import zone_named
from app.templating import render_page
from auth.errors import AuthError, BadChoice, BadRequest, DatabaseUnavailable
from auth.oauth.server import OAuthServer
from auth.sign_in import passwords
from auth.sign_in.owner_sessions import csrf_token, is_csrf_token
from auth.sign_in.totp import seed_from
from brain.db.outcome import one_action

_COOKIE = "brainllm_invitation"


class InvitationPage:
    def __init__(self, addresses: Addresses) -> None:
        self._addresses = addresses

    async def serve(self, request: Request, oauth: OAuthServer) -> Response:
        await run_in_threadpool(oauth.check_ready)
        try:
            response = await self._answer(request, oauth)
        except BadRequest as error:
            response = error_page(404, "This invitation cannot be used", error, ROOT)
        response.headers["Referrer-Policy"] = "strict-origin"  # the address is a credential
        return response

    async def _answer(self, request: Request, oauth: OAuthServer) -> Response:
        if request.method != "POST":
            return await run_in_threadpool(self._form, request, oauth, Fields())
        form, nonce = await reading.read(request), request.cookies.get(_COOKIE)
        if not (nonce and is_csrf_token(form.fields.get("csrf", ""), nonce)):
            return await run_in_threadpool(self._form, request, oauth, form.fields, FORGED, 403)
        act = partial(run_in_threadpool, self._accept, request, oauth, form.fields, nonce)
        return await once(oauth, nonce, request.scope["path"], form, act)

    @one_action()
    @explained(DatabaseUnavailable)
    def _accept(self, request: Request, oauth: OAuthServer, fields: Fields, nonce: str) -> Response:
        secret, password, code = (
            request.path_params["secret"],
            fields.get("new_password", ""),
            fields.get("new_code", ""),
        )
        oauth.enrolment.invited(secret)  # first, so that a dead link costs no hash
        # Where the owner uses codes, so does everyone: each account is a way into the spaces.
        seed = seed_from(nonce + secret) if code.strip() or oauth.sign_in.needs_code else None
        try:
            passwords.check_new(password, fields.get("repeated_password", ""))
            zone = zone_named(fields["zone"]) if fields.get("zone") else None
            accepted = oauth.enrolment.accept(
                secret, password, seed, code, zone, self._addresses.client_address(request)
            )
        except BadChoice as error:
            return self._form(request, oauth, fields, error, 400)
        response = redirect(ROOT)
        response.delete_cookie(_COOKIE, path=INVITATIONS)  # with the link, it would give the seed
        return with_session(response, oauth.sessions.begin(accepted), request, self._addresses)

    def _form(
        self,
        request: Request,
        oauth: OAuthServer,
        fields: Fields,
        error: AuthError | None = None,
        status: int = 200,
    ) -> Response:
        secret, nonce = request.path_params["secret"], browser_secret(request, _COOKIE)
        account = oauth.enrolment.invited(secret)
        zone = person.zone if (person := oauth.people.find(account.id)) else None
        page = render_page(
            "pages/invitation.html",
            status=status,
            headers=HEADERS,
            csrf=csrf_token(nonce),
            name=account.name,
            # It outlasts a reload, as on coming back from the app, and whoever else opens the link sees another.
            offer=offer(seed_from(nonce + secret), account.name, self._addresses.public_origin(request)),
            needs_code=oauth.sign_in.needs_code,
            shortest=passwords.MIN_LENGTH,
            zones=zones(zone),
            zone=fields.get("zone", zone or ""),
            error=error,
        )
        return with_nonce(page, _COOKIE, nonce, INVITATIONS)
