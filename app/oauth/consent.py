"""The page where a person approves a client.

Anyone can open it, so it lists domains and spaces only to someone who is signed in to the pages or has given their
password. Being signed in to the pages never approves a client by itself.
"""

from collections.abc import Callable, Mapping
from functools import partial
from urllib.parse import urlsplit

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response

from app.forms import reading
from app.forms.bodies import UnreadableBody
from app.forms.once import browser_secret, once
from app.forms.reading import Fields
from app.forms.wording import plain
from app.oauth.choices import RightsForm
from app.oauth.domain_names import Titles
from app.statuses import status_of
from app.templating import PAGE_HEADERS, render_page
from auth.errors import (
    AuthError,
    BadChoice,
    BadRequest,
    Misconfigured,
    StoreUnavailable,
    TooManyAttempts,
    WrongCredentials,
)
from auth.names import look_alike
from auth.oauth import redirects
from auth.oauth.protocol import Reply
from auth.oauth.server import START_AGAIN, Consent, OAuthServer
from auth.sign_in.verifier import Holder
from brain.caller import FIRST
from brain.errors import BrainError

# The query travels on inside the form, whose size is bounded too.
MAX_QUERY_LENGTH = 8 * 1024
CONSENT_PATH = "/authorize"
# The session's own cookie stays under the pages. This one only has its person's domains and spaces listed here.
WITNESS_COOKIE = "brainllm_signed_in"
_COOKIE = "brainllm_consent"
_RUN_OUT = AuthError("Your sign-in has run out.", "Enter the password again.")


class ConsentPage:
    def __init__(
        self,
        server: OAuthServer,
        public_origin: Callable[[Request], str],
        client_address: Callable[[Request], str],
        titles: Callable[[str], Titles],
    ) -> None:
        self._server = server
        self._public_origin = public_origin
        self._client_address = client_address
        self._titles = titles

    async def authorize(self, request: Request) -> Response:
        try:
            return await (self._submit(request) if request.method == "POST" else self._show(request))
        except Misconfigured as error:
            return error_page(503, "Sign-in is misconfigured", error)
        except StoreUnavailable as error:
            return failure_page("Sign-in is unavailable", error)
        except UnreadableBody as error:
            return error_page(error.status, "This request cannot be used", error)
        except BadRequest as error:
            return error_page(400, "This request cannot be used", error)

    async def _show(self, request: Request) -> Response:
        query = request.scope["query_string"].decode("utf-8", "replace")
        if len(query) > MAX_QUERY_LENGTH:
            raise BadRequest("The app's request is too long.", START_AGAIN)
        consent = await self._server.begin_consent(query, self._public_origin(request))
        if isinstance(consent, Reply):
            return _redirect(consent)
        page = await run_in_threadpool(self._form, request, consent, RightsForm(mode="lean"))
        page.set_cookie(_COOKIE, browser_secret(request, _COOKIE), path=CONSENT_PATH, httponly=True)
        return page

    async def _submit(self, request: Request) -> Response:
        origin = self._public_origin(request)
        if is_cross_site(request, origin):
            refusal = AuthError("This form was sent from another site.", START_AGAIN)
            return error_page(403, "This request cannot be used", refusal)
        sent = await reading.read(request)
        form = sent.fields
        consent = await self._server.resume_consent(form.get("ticket", ""), origin)
        if isinstance(consent, Reply):
            return _redirect(consent)
        if form.get("decision") == "deny":
            return _redirect(await run_in_threadpool(self._server.decide, consent, None))
        if form.get("decision") == "list":  # It proves nothing, so `once` must not keep it as an outcome.
            return await run_in_threadpool(
                self._form,
                request,
                consent,
                RightsForm.read(form),
                wants_list=True,
                user=form.get("user", ""),
            )
        holder = await run_in_threadpool(self._server.sign_in.holder, form.get("user", ""))
        first = partial(run_in_threadpool, self._approve, request, consent, form, holder)
        again = partial(first, is_repeat=True)
        # A repeat needs no password, so a form is none once its person's has changed.
        address = holder.stamp + consent.query
        return await once(self._server, request.cookies.get(_COOKIE), address, sent, first, again)

    def _approve(
        self,
        request: Request,
        consent: Consent,
        form: Fields,
        holder: Holder,
        *,
        is_repeat: bool = False,
    ) -> Response:
        """A repeat gets a code of its own: were the app to exchange one code twice, it would be cut off."""
        cookie, voucher = request.cookies.get(_COOKIE, ""), form.get("voucher", "")
        # The same work for a name that nobody has, since no back-off slows the timing of this.
        is_vouched = voucher and self._server.is_vouched(consent, cookie, holder, voucher)
        if (is_repeat or is_vouched) and self._server.is_connected(consent):
            return render_page("connected.html", client=consent.client)
        chosen = RightsForm.read(form)
        wants_list = form.get("decision") == "pick"
        user = form.get("user", "")
        again = partial(self._form, request, consent, chosen, wants_list=wants_list, user=user)
        start_over = partial(again, _RUN_OUT, 401)
        if voucher and not is_vouched:
            return start_over()
        try:
            # First, so that a slip here does not use up the one-time code.
            chosen.check_form()
            if not (is_repeat or is_vouched):
                attempt = form.get("password", ""), form.get("code", ""), self._client_address(request)
                if self._server.sign_in.verify(*attempt, user) != holder.person:
                    return start_over()  # the name changed hands meanwhile
        except BadChoice as error:
            return again(error, 400, voucher=voucher or None, holder=holder if voucher else None)
        except WrongCredentials as error:
            return again(error, 401)
        except TooManyAttempts as error:
            return again(error, 429, {"Retry-After": str(error.retry_after)})
        if not (person := self._server.people.find(holder.person)):
            return start_over()
        voucher = voucher or (cookie and self._server.voucher(consent, cookie, holder))
        again = partial(again, voucher=voucher, holder=holder)
        if wants_list:
            return again()
        try:
            # Only now against the brain: a stranger must not learn which domains or spaces exist.
            rights = chosen.rights(self._titles(person.id), person.spaces)
        except BrainError as error:
            return again(AuthError(error.detail, error.hint), 503)
        except BadChoice as error:
            # Not a refusal for a person, or their double tap would find the one-time code spent.
            return again(error, 200 if chosen.warns else 400)
        approval = self._server.decide(consent, rights, person.id)
        return _redirect(approval) if self._server.sign_in.holder(user) == holder else start_over()

    def _form(
        self,
        request: Request,
        consent: Consent,
        chosen: RightsForm,
        error: AuthError | None = None,
        status: int = 200,
        headers: Mapping[str, str] | None = None,
        *,
        voucher: str | None = None,
        holder: Holder | None = None,
        wants_list: bool = False,
        user: str | None = None,
    ) -> Response:
        """`voucher` and `holder` are None until the password is verified. Without cookies the voucher is empty.

        `user` is None until the form has been sent. Left empty, it means the owner.
        """
        known = (
            holder.person
            if holder
            else self._server.sessions.witnessed(request.cookies.get(WITNESS_COOKIE, ""))
        )
        person = self._server.people.find(known) if known else None
        if user is None:
            user = person.name if person else ""
        elif person and not any(look_alike(user.strip() or FIRST, each) for each in (person.name, person.id)):
            person = None  # someone else is at their browser
        try:
            titles = self._titles(person.id) if person else {}
        except BrainError as unread:
            titles, error = {}, error or AuthError("Your domains cannot be listed just now.", unread.detail)
        target = urlsplit(consent.redirect_uri)
        on_the_web = target.scheme in ("http", "https")
        return render_page(
            "consent.html",
            status=status,
            headers=headers,
            client=consent.client,
            ticket=consent.ticket,
            server_host=urlsplit(consent.origin).netloc,
            returns_to=target.netloc if on_the_web else f"{target.scheme}://{target.netloc}",
            loopback=redirects.is_loopback(consent.redirect_uri),
            app_scheme=not on_the_web,
            asks=self._server.sign_in.asks(),
            user=user,
            chosen=chosen,
            is_known=person is not None,
            spaces=person.spaces if person else (),
            wants_list=wants_list,
            titles=titles,
            voucher=voucher,
            error=error,
        )


def is_cross_site(request: Request, public_origin: str) -> bool:
    """Whether a browser says that another site made this request. Pages cannot forge either header."""
    if request.headers.get("sec-fetch-site", "none") not in ("same-origin", "none"):
        return True
    sender = request.headers.get("origin", public_origin)
    return sender != public_origin and sender.partition("://")[2] != request.headers.get("host")


def _redirect(reply: Reply) -> Response:
    # 303, never 307: the browser would post the password on to the client.
    return Response(status_code=303, headers={**PAGE_HEADERS, "Location": reply.headers["Location"]})


def failure_page(heading: str, error: BrainError | StoreUnavailable, back: str | None = None) -> Response:
    hint = error.hint
    if error.code == "outcome_unknown":
        heading, hint = "That may or may not have worked", plain(hint)
    return error_page(status_of(error), heading, AuthError(error.detail, hint), back)


def error_page(status: int, heading: str, error: AuthError, back: str | None = None) -> Response:
    return render_page(
        "error.html", status=status, heading=heading, detail=error.detail, hint=error.hint, back=back
    )
