"""Discovery, registration, token and revocation endpoints."""

from collections.abc import Awaitable, Callable

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from app import about
from app.forms.bodies import UnreadableBody, read_body, read_form
from app.oauth.consent import ConsentPage
from app.oauth.domain_names import Titles
from app.statuses import status_of
from auth.errors import AuthError, Misconfigured, StoreUnavailable
from auth.oauth import resource
from auth.oauth.protocol import Reply
from auth.oauth.server import OAuthServer


def oauth_routes(
    server: OAuthServer,
    public_origin: Callable[[Request], str],
    client_address: Callable[[Request], str],
    titles: Callable[[str], Titles] = lambda _person: {},
) -> list[Route]:
    async def describe_resource(request: Request) -> Reply:
        path = request.scope["path"].removeprefix(resource.RESOURCE_METADATA_PATH) or "/mcp"
        return Reply(200, resource.resource_metadata(public_origin(request), path, about.TITLE))

    async def describe_server(request: Request) -> Reply:
        documents = server.documents is not None
        return Reply(200, resource.server_metadata(public_origin(request), client_documents=documents))

    async def register(request: Request) -> Reply:
        return await run_in_threadpool(server.register, await read_body(request), client_address(request))

    async def token(request: Request) -> Reply:
        form, authorization = await read_form(request), request.headers.get("authorization")
        return await run_in_threadpool(server.exchange, form, authorization, public_origin(request))

    async def revoke(request: Request) -> Reply:
        form, authorization = await read_form(request), request.headers.get("authorization")
        return await run_in_threadpool(server.revoke, form, authorization, public_origin(request))

    consent = ConsentPage(server, public_origin, client_address, titles)
    return [
        *(
            _json_route("GET", resource.RESOURCE_METADATA_PATH + suffix, describe_resource)
            for suffix in ("", *resource.RESOURCE_PATHS)
        ),
        *(
            _json_route("GET", resource.SERVER_METADATA_PATH + suffix, describe_server)
            for suffix in ("", "/mcp")
        ),
        Route("/authorize", consent.authorize, methods=["GET", "POST"]),
        _json_route("POST", "/register", register),
        _json_route("POST", "/token", token),
        _json_route("POST", "/revoke", revoke),
    ]


def _json_route(method: str, path: str, handle: Callable[[Request], Awaitable[Reply]]) -> Route:
    async def endpoint(request: Request) -> Response:
        try:
            reply = await handle(request)
        except UnreadableBody as error:
            reply = _failure(error.status, "invalid_request", error)
        except (Misconfigured, StoreUnavailable) as error:
            # Never invalid_grant: the client would throw away a refresh token that is still good.
            status = 503 if isinstance(error, Misconfigured) else status_of(error)
            reply = _failure(status, "temporarily_unavailable", error)
        return JSONResponse(reply.body, reply.status, {**reply.headers, "Cache-Control": "no-store"})

    return Route(path, endpoint, methods=[method], name=handle.__name__)


def _failure(status: int, code: str, error: AuthError) -> Reply:
    return Reply(status, {"error": code, "error_description": f"{error.detail} {error.hint}"})
