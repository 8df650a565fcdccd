"""Who may open the pages: a person, with a session cookie. A client's token counts for nothing here."""

import secrets
from collections.abc import Awaitable, Callable
from contextlib import closing
from dataclasses import replace
from functools import partial
from urllib.parse import parse_qsl, quote, unquote, urlsplit

from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.routing import Route

from app.forms import reading
from app.forms.bodies import UnreadableBody
from app.forms.once import once
from app.forms.reading import Fields, Form
from app.forms.refill import refilled
from app.forms.wording import Refusal
from app.http.addresses import Addresses
from app.links import FAREWELL, ROOT, within
from app.oauth.consent import error_page, failure_page, is_cross_site
from app.pages import rights, showings
from app.pages.people.farewell import farewell
from app.pages.session import FORGED, Session
from app.pages.sign_in import LARGEST_HELD, NOT_SENT, SignIn
from app.pages.visit import HEADERS, Admit, Audience, Frame, Handler, Leases, Visit, redirect
from app.pages.ways_back import address_of, ours, referrer
from app.people.faults import explained
from app.statuses import status_of
from app.toolkit.toolbox import Toolbox
from app.transfers.jobs import Jobs
from auth.errors import AuthError, DatabaseUnavailable, Misconfigured, StoreUnavailable
from auth.oauth.server import OAuthServer
from auth.sign_in.owner_sessions import csrf_token, is_csrf_token
from brain.caller import FIRST, OWNER
from brain.db.outcome import one_action
from brain.errors import BrainError, Unavailable

__all__ = ["ROOT", "Site"]

_LARGEST_FORM = 24 * 2**20  # the longest text, percent-encoded
_OF_ANOTHER = Refusal(
    "Nothing was changed: someone else was signed in when that form was filled in.",
    "They can sign in, go Back to it, and send it again.",
)


class Site:
    def __init__(
        self, oauth: OAuthServer | None, toolbox: Toolbox, jobs: Jobs, addresses: Addresses, *, bearer: bool
    ) -> None:
        self.frame = Frame()
        self._oauth = oauth
        self._toolbox = Toolbox(toolbox.brains)  # a person has every core tool, whatever the mode
        self._jobs = jobs
        self._addresses = addresses
        self._bearer = bearer
        self._sign_in = SignIn(addresses, self._visit, self._hand_back)
        self._shown: list[tuple[Route, Audience, Handler]] = []

    def own_routes(self) -> list[Route]:
        return [
            *self._sign_in.routes(self._guarded),
            Route(
                FAREWELL,
                self._guarded(partial(farewell, self._toolbox.brains, self._addresses)),
                methods=["GET", "POST"],
            ),
            *self.routes(Audience(), "GET", "/", lambda visit: redirect(visit.link())),
        ]

    def routes(
        self, audience: Audience, method: str, path: str, page: Handler, files: int | Admit = 0
    ) -> list[Route]:
        """A page's address in one's own brain, and its address in a space."""
        page = rights.checked(method, page)

        async def serve(request: Request, oauth: OAuthServer) -> Response:
            if not (session := await run_in_threadpool(self._sign_in.session, request, oauth)):
                return await self._sign_in.ask(request, oauth, LARGEST_HELD if callable(files) else files)
            own = await run_in_threadpool(self._visit, request, session)
            try:
                visit = await run_in_threadpool(own.at, request.path_params, audience)
                if method == "GET":
                    return await run_in_threadpool(_show, request, page if visit else _missing, visit or own)
                return await self._submit(request, visit or own, audience, page, files if visit else 0)
            finally:
                await run_in_threadpool(own.leases.close)

        roots = [ROOT]
        if audience.in_spaces:
            roots.append(within("{space}", ROOT))
            self.frame.in_spaces.update(path.split("/")[1:2])
        routes = [Route(root + path, self._guarded(serve), methods=[method]) for root in roots]
        if method == "GET":
            self._shown += [(route, audience, page) for route in routes]
        return routes

    async def _submit(
        self, request: Request, visit: Visit, audience: Audience, page: Handler, files: int | Admit
    ) -> Response:
        form, unread, oauth = Form(Fields()), None, visit.session.oauth
        try:
            size = int(request.headers.get("content-length", 0))
            room = await run_in_threadpool(files, visit, size) if callable(files) else (files, None)
            form = await reading.read(request, _LARGEST_FORM, *room)
        except (UnreadableBody, BrainError) as error:
            unread = error
        with closing(form):
            # A body can take minutes, in which its sender may have lost the session, a space or a right.
            if not (session := await run_in_threadpool(self._sign_in.session, request, oauth)):
                return await run_in_threadpool(self._sign_in.hold, request, oauth, form)
            own = replace(await run_in_threadpool(self._visit, request, session), leases=visit.leases)
            there = await run_in_threadpool(own.at, request.path_params, audience)
            visit, page = (there, page) if there else (own, _missing)
            if unread:
                status = unread.status if isinstance(unread, UnreadableBody) else status_of(unread)
                refusal, visit = Refusal(unread.detail, unread.hint), replace(visit, here=referrer(request))
                return await run_in_threadpool(self._hand_back, visit, "", refusal, status)
            visit = replace(visit, fields=form.fields, uploads=form.files, here=ours(form.fields.get("here")))
            action = quote(request.scope["path"])
            # A person comes here too, by signing in again in another tab.
            if not is_csrf_token(form.fields.get("csrf", ""), session.token):
                return await run_in_threadpool(self._hand_back, visit, action, NOT_SENT, 403)
            act = partial(run_in_threadpool, self._act, page, visit, action)
            return await once(oauth, session.token, action, form, act)

    def dead_end(self, request: Request, error: Exception) -> Response:
        """For an unknown address or a wrong method anywhere on the server."""
        assert isinstance(error, HTTPException)
        if not (_is_browser(request) or f"{request.scope['path']}/".startswith(f"{ROOT}/")):
            return PlainTextResponse(error.detail, error.status_code, error.headers)
        if error.status_code == 404:
            heading, why = (
                "Not found",
                AuthError("There is no page at this address.", "Check how it is spelt."),
            )
        else:
            heading = "That did not work"
            why = AuthError("This address cannot be used in that way.", "Nothing was changed.")
        response = error_page(error.status_code, heading, why, ROOT if self._oauth else "/")
        response.headers.update(error.headers or {})
        return response

    def _visit(self, request: Request, session: Session) -> Visit:
        targets = self._toolbox.brains.targets(replace(OWNER, person=session.person))
        return Visit(
            self._toolbox,
            self._jobs,
            session.oauth.roster.of(session.person),
            self._bearer,
            self._addresses.public_origin(request),
            csrf_token(session.token),
            request.path_params,
            request.query_params,
            _is_browser(request),
            self.frame,
            here=address_of(request),
            showing=secrets.token_hex(8),
            session=session,
            targets=targets,
            target=targets[0],
            leases=Leases(self._toolbox.brains),
        )

    def _act(self, page: Handler, visit: Visit, action: str) -> Response:
        try:
            with one_action(), explained(DatabaseUnavailable):
                return showings.noting(visit, page(visit))
        except BrainError as error:
            response = self._hand_back(visit, action, error, status_of(error))
            if error.code == "erase_unfinished":  # a repeat finishes it
                response.headers["Retry-After"] = "5"
            return response

    def _hand_back(self, visit: Visit, action: str, error: BrainError, status: int) -> Response:
        """The page that a form was on, with what was typed in it. Failing that, a page with the text alone."""
        typed, here = visit.fields, urlsplit(visit.here)
        if error is NOT_SENT and typed.get("signed_in", FIRST) != visit.person.id:
            return replace(visit, here="").page("problem", 403, error=_OF_ANOTHER)
        for route, audience, page in self._shown if visit.here and status < 500 else ():
            if found := route.path_regex.match(unquote(here.path)):
                if (there := visit.at(found.groupdict(), audience)) is None:
                    break
                query = Fields([each for each in parse_qsl(here.query, True) if each[0] != "done"])
                earlier = replace(there, fields=query, refusal=error, sent=typed)
                try:
                    shown = page(earlier)
                except BrainError:
                    break  # as when its note has gone, which is most likely the refusal too
                if not isinstance(shown, HTMLResponse):
                    break
                html = refilled(bytes(shown.body).decode(), action, typed, as_seen=status != 409)
                return HTMLResponse(html, status, HEADERS)
        return replace(visit, sent=typed).page("problem", status, error=error)

    def _guarded(
        self, serve: Callable[[Request, OAuthServer], Awaitable[Response]]
    ) -> Callable[[Request], Awaitable[Response]]:
        async def endpoint(request: Request) -> Response:
            if self._oauth is None:
                off = AuthError("They need an owner password.", "Set `BRAINLLM_OWNER_PASSWORD` and restart.")
                return error_page(404, "The owner's pages are off", off, "/")
            if request.method == "POST" and is_cross_site(request, self._addresses.public_origin(request)):
                return error_page(403, "That did not work", FORGED, ROOT)
            try:
                return await serve(request, self._oauth)
            except Misconfigured as error:
                return error_page(503, "Sign-in is misconfigured", error, ROOT)
            except StoreUnavailable as error:
                return failure_page("Not available just now", error, ROOT)
            except UnreadableBody as error:
                return error_page(error.status, "That did not work", error, ROOT)
            except BrainError as error:  # as for a person who was disabled just now
                return failure_page("That did not work", error, ROOT)

        return endpoint


def _show(request: Request, page: Handler, visit: Visit) -> Response:
    try:
        return page(showings.placed(request, visit))
    except BrainError as error:
        if error.code == "not_found" and page is not _missing and (there := _holder(visit)):
            return redirect(there.link("notes", visit.path["note"]))
        return replace(visit, here="").page("problem", status_of(error), error=error)


def _holder(visit: Visit) -> Visit | None:
    """Another of the person's brains that has the note. Only for its own page: a form must not change brains."""
    is_note = urlsplit(visit.here).path == visit.link("notes", visit.path.get("note", ""))
    for each in visit.everywhere if is_note else ():
        try:
            if each.target != visit.target and each.home.read(
                each.caller, lambda v: v.entry(visit.path["note"])
            ):
                return each
        except Unavailable as error:  # a broken brain's own pages say why
            if error.code == "database_unavailable":
                raise
    return None


def _missing(_visit: Visit) -> Response:
    raise BrainError("not_found", "There is no page at this address.", "Check how it is spelt.")


def _is_browser(request: Request) -> bool:
    return "text/html" in request.headers.get("accept", "")
