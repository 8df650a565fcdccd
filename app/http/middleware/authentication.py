"""The credential gate, in two halves: `Identify` wraps the whole app, `RequireCredential` each private route."""

import time
from dataclasses import replace

from anyio import to_thread
from starlette.requests import HTTPConnection
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app.http.addresses import Addresses
from app.http.refusal import refusal
from app.modes import MODE_HEADER, chosen_mode
from auth.errors import BadChoice, StoreUnavailable
from auth.gatekeeper import Gatekeeper
from auth.oauth.resource import SCOPE, resource_metadata_url
from auth.principal import Principal, Rights
from brain.caller import Caller

ANONYMOUS = Principal("anonymous", "anonymous", Rights())

SLOW_SECONDS = 1.0
_PRINCIPAL = "brainllm.principal"
_CALLER = "brainllm.caller"


def principal_of(scope: Scope) -> Principal | None:
    principal: Principal | None = scope.get(_PRINCIPAL)
    return principal


def caller_of(scope: Scope) -> Caller:
    """The caller of a request that has passed `RequireCredential`."""
    caller: Caller = scope[_CALLER]
    return caller


class Identify:
    """Notes who holds the request's bearer token, if anyone. With no gatekeeper, everyone is let in."""

    def __init__(self, app: ASGIApp, gatekeeper: Gatekeeper | None, addresses: Addresses) -> None:
        self._app = app
        self._gatekeeper = gatekeeper
        self._addresses = addresses

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        respond = self._app
        if scope["type"] == "http":
            try:
                scope[_PRINCIPAL] = await self._identify(HTTPConnection(scope))
            except StoreUnavailable as error:
                # Not 401: the client would throw away a token that is still good.
                respond = refusal(503, error.code, error.detail, error.hint, {"Retry-After": "5"})
        if self._gatekeeper and (principal := principal_of(scope)):
            receive = _while_unchanged(self._gatekeeper, principal, receive)
        await respond(scope, receive, send)

    async def _identify(self, request: HTTPConnection) -> Principal | None:
        if self._gatekeeper is None:
            return ANONYMOUS
        if not (token := _bearer_token(request)):
            return None
        return await to_thread.run_sync(
            self._gatekeeper.identify, token, self._addresses.public_origin(request)
        )


class RequireCredential:
    """Answers 401 to a request that `Identify` did not recognise, without reading its body."""

    def __init__(self, app: ASGIApp, addresses: Addresses, *, oauth: bool) -> None:
        self._app = app
        self._addresses = addresses
        self._oauth = oauth

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request, principal = HTTPConnection(scope), principal_of(scope)
        respond = self._admit(request, principal) if principal else self._challenge(request)
        await respond(scope, receive, send)

    def _admit(self, request: HTTPConnection, principal: Principal) -> ASGIApp:
        try:
            asked = chosen_mode(request.headers.get(MODE_HEADER))
        except BadChoice as error:
            return refusal(400, "invalid_value", f"{MODE_HEADER}: {error.detail}", error.hint)
        grant = replace(
            principal.rights, mode=principal.rights.mode or asked
        )  # the owner's choice comes first
        origin = self._addresses.public_origin(request)
        request.scope[_CALLER] = Caller(
            principal.id, principal.name, grant, origin, principal.credential, principal.person
        )
        return self._app

    def _challenge(self, request: HTTPConnection) -> Response:
        parameters = ['realm="brainllm"']
        code, detail = "unauthorized", "The request has no bearer token."
        hint = "Send the header `Authorization: Bearer TOKEN`"
        if _bearer_token(request):
            code, detail = "invalid_token", "The bearer token is wrong, expired or revoked."
            parameters.append('error="invalid_token"')
        if self._oauth:
            url = resource_metadata_url(self._addresses.public_origin(request), request.scope["path"])
            parameters += [f'scope="{SCOPE}"', f'resource_metadata="{url}"']
            hint += ", or sign in through OAuth"
        return refusal(401, code, detail, f"{hint}.", {"WWW-Authenticate": f"Bearer {', '.join(parameters)}"})


def _while_unchanged(gatekeeper: Gatekeeper, principal: Principal, receive: Receive) -> Receive:
    """A slow body counts as cut off if its credential was revoked or changed while it arrived."""
    began = time.monotonic()

    async def checked() -> Message:
        message = await receive()
        is_last = message["type"] == "http.request" and not message.get("more_body")
        if is_last and time.monotonic() - began > SLOW_SECONDS:
            found = await to_thread.run_sync(gatekeeper.find, principal.id)
            if not found or found.rights != principal.rights:
                return {"type": "http.disconnect"}
        return message

    return checked


def _bearer_token(request: HTTPConnection) -> str:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""
