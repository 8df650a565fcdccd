"""Acts on a form once, however often a browser sends it: by a double tap, a reload, or Back and the same button.

A form's `once` field names the showing of the page that it is on. The same content from the same showing is a
repeat, and gets the first's response. A refusal changed nothing, so it is not kept. Status 500 is no refusal:
the change may have been saved. It is kept unless its `Retry-After` invites a repeat.
"""

import asyncio
import json
import secrets
from collections.abc import Awaitable, Callable

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response

from app.forms.reading import Form
from app.logs import log
from auth.errors import StoreUnavailable
from auth.oauth.server import OAuthServer
from auth.sign_in.submissions import Submission
from brain.db.outcome import LOST

_PATIENCE_SECONDS = 120
_POLL_SECONDS = 0.1
# The first is signed anew at each showing, for the same request. The second appears once a person has been added.
_VARYING = ("ticket", "signed_in")
_SETTLING: set[asyncio.Task[None]] = set()  # the loop holds tasks only weakly


def browser_secret(request: Request, cookie: str) -> str:
    """What tells this browser from others before it has signed in. The caller sets it as that cookie."""
    held = request.cookies.get(cookie, "")
    return held if held.isascii() and held.isalnum() else secrets.token_hex()


async def once(
    oauth: OAuthServer,
    secret: str | None,
    address: str,
    form: Form,
    act: Callable[[], Awaitable[Response]],
    again: Callable[[], Awaitable[Response]] | None = None,
) -> Response:
    """`secret` is a cookie that only the sender has. `again` answers a repeat, in place of the first's response."""
    if not (secret and form.fields.get("once")):
        return await act()
    content = json.dumps(address) + await run_in_threadpool(form.content, _VARYING)
    submission = oauth.submission(secret, form.fields["once"], content)
    for _ in range(int(_PATIENCE_SECONDS / _POLL_SECONDS)):
        is_first, outcome = await _claim(submission)
        if outcome:
            return await again() if again else _unpacked(outcome)
        if is_first:
            try:
                response = await act()
                outcome = _packed(response)
                return response
            finally:
                await _settle(submission, outcome)
        await asyncio.sleep(_POLL_SECONDS)
    raise StoreUnavailable(
        "This form was sent before, and that has not finished.",
        "Look at whether it worked before you try again.",
    )


async def _claim(submission: Submission) -> tuple[bool, bytes | None]:
    try:
        return await run_in_threadpool(submission.claim)
    except StoreUnavailable as error:
        if error.code != "outcome_unknown":
            raise
        await _settle(submission, None)  # or every repeat would wait for a first that never acts
        raise StoreUnavailable(*LOST) from error


async def _settle(submission: Submission, outcome: bytes | None, tries: int = _PATIENCE_SECONDS) -> None:
    """A failure must not take the place of the response, so it is tried again while a repeat would wait."""
    try:
        await run_in_threadpool(submission.settle, outcome)
    except StoreUnavailable as error:
        if not tries:
            log("unavailable", status=error.code)
            return

        def again() -> None:
            _SETTLING.add(task := asyncio.create_task(_settle(submission, outcome, tries - 1)))
            task.add_done_callback(_SETTLING.discard)

        asyncio.get_running_loop().call_later(1, again)


def _packed(response: Response) -> bytes | None:
    is_refusal = response.status_code >= 400 and response.status_code != 500
    is_open = is_refusal or "retry-after" in response.headers
    if is_open or not hasattr(response, "body"):  # a streamed download has none
        return None
    return json.dumps([response.status_code, response.headers.items()]).encode() + b"\n" + response.body


def _unpacked(outcome: bytes) -> Response:
    head, _, body = outcome.partition(b"\n")
    status, headers = json.loads(head)
    response = Response(body, status)
    response.raw_headers = [(name.encode("latin-1"), value.encode("latin-1")) for name, value in headers]
    return response
