"""The page behind an upload link. Its secret is the only credential, and it acts as the client that asked for it."""

import asyncio
from collections.abc import AsyncGenerator, Iterable, Sequence
from contextlib import AbstractContextManager
from functools import partial

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import FormData, UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from app.http.middleware.authentication import ANONYMOUS
from app.links import UPLOADS, upload_link
from app.people.faults import explained
from app.people.targets import connection_of
from app.statuses import status_of
from app.templating import PAGE_HEADERS, render_page
from app.toolkit.toolbox import Toolbox
from auth.gatekeeper import Gatekeeper
from brain import deferral
from brain.caller import FIRST, SYSTEM, Caller
from brain.errors import BrainError, Unavailable
from brain.home import Home
from brain.policy.write import uploads
from brain.policy.write.attachments import MAX_BYTES, refuse_large
from brain.store import Note

MAX_FILES = 20
MAX_TOTAL = 100 * 2**20
_MAX_SECONDS = 15 * 60  # for an upload to arrive, if it began before its link expired
LIMITS = f"Up to {MAX_FILES} files of {MAX_BYTES >> 20} MB each, and {MAX_TOTAL >> 20} MB in all."
_HEADERS = PAGE_HEADERS | {
    "Content-Security-Policy": f"{PAGE_HEADERS['Content-Security-Policy']}; form-action 'self'",
    # The path is the secret. With no-referrer, the form would be sent with "Origin: null".
    "Referrer-Policy": "strict-origin",
}


class Uploads:
    def __init__(self, toolbox: Toolbox, gatekeeper: Gatekeeper | None) -> None:
        self._toolbox = toolbox
        self._gatekeeper = gatekeeper

    def routes(self) -> list[Route]:
        return [Route(f"{UPLOADS}/{{secret}}", self._answer, methods=["GET", "POST"])]

    async def _answer(self, request: Request) -> Response:
        secret, title = request.path_params["secret"], request.query_params.get("title", "")
        try:
            link, note = await run_in_threadpool(self._open, secret)
        except BrainError as error:
            return _page(error)
        if request.method != "POST":
            return _page(None, link, note)
        try:
            if note is None:
                raise BrainError(
                    "blocked", "This link was used already, and takes no more.", uploads.ASK_AGAIN
                )
            form = await _read_form(request)
            try:
                await run_in_threadpool(
                    self._store, secret, link, chosen_files((part for _, part in form.multi_items()), title)
                )
            finally:
                await form.close()
        except BrainError as error:
            return _page(error, link, note)
        return RedirectResponse(upload_link(secret), 303, _HEADERS)

    def _open(self, secret: str) -> tuple[uploads.Link, Note | None]:
        """Past its time, a link tells only whether it was used."""
        with self._home(secret) as home:
            link = home.read(SYSTEM, lambda view: uploads.find_link(view, secret))
            if home.clock.now().timestamp() < link.expires_at:
                return link, self._judge(home, secret, link)[1]
        if link.stored is None:
            raise BrainError("not_found", "This link has expired. Nothing was stored.", uploads.ASK_AGAIN)
        return link, None

    def _home(self, secret: str) -> AbstractContextManager[Home]:
        """Nobody is known yet, and opening a brain that does not exist would make it."""
        brain, people = _brain_of(secret), self._toolbox.brains.people
        with explained():
            if brain != FIRST and not (people and (people.find(brain) or brain in dict(people.spaces()))):
                raise uploads.unknown_link()
        return self._toolbox.brains.using(brain)

    def _judge(self, home: Home, secret: str, link: uploads.Link) -> tuple[Caller, Note]:
        """The client must have had the right when it asked, and must have it still.

        So a link ends when its client is revoked or narrowed, MCP_AUTH_TOKEN changes, or the note is archived, erased
        or hidden from the client.
        """
        client = self._client(_brain_of(secret), link)
        if not client or client.id != link.client_id or not link.was_made_by(client, secret):
            raise BrainError(
                "forbidden", "The assistant that made this link was disconnected.", uploads.ASK_AGAIN
            )
        target = partial(uploads.target, note_id=link.note_id)
        try:
            home.read(link.as_made(client), target)
            return client, home.read(client, target)
        except Unavailable:
            raise
        except BrainError as error:  # one answer, so that a hidden note cannot be told from an erased one
            detail = "The note is archived or gone, or the assistant may no longer add to it."
            raise BrainError("forbidden", detail, uploads.ASK_AGAIN) from error

    def _client(self, brain: str, link: uploads.Link) -> Caller | None:
        """As that brain knows it, if it still reaches it."""
        with explained():
            found = self._gatekeeper.find(connection_of(link.client_id)) if self._gatekeeper else ANONYMOUS
        if not found:
            return None
        caller = Caller(found.id, found.name, found.rights, credential=found.credential, person=found.person)
        return next(
            (each.caller for each in self._toolbox.brains.targets(caller) if each.brain == brain), None
        )

    def _store(self, secret: str, link: uploads.Link, files: Sequence[uploads.File]) -> None:
        with self._home(secret) as home:
            client, _ = self._judge(home, secret, link)  # again, since a slow upload takes minutes
            deferral.run(partial(home.write, client, "attach"), lambda tx: uploads.receive(tx, secret, files))


def _brain_of(secret: str) -> str:
    return secret.rpartition(".")[0] or FIRST


async def _read_form(request: Request) -> FormData:
    """Starlette keeps each file past its first megabyte on disk."""
    too_large = BrainError("too_large", "That is too much at once. Nothing was stored.", LIMITS)
    most = MAX_TOTAL + 2**16  # with the parts' headers

    async def chunks() -> AsyncGenerator[bytes, None]:
        size = 0
        async for chunk in request.stream():
            if (size := size + len(chunk)) > most:
                raise too_large
            yield chunk

    if int(request.headers.get("content-length", 0)) > most:
        raise too_large
    if not request.headers.get("content-type", "").lower().startswith("multipart/form-data"):
        raise BrainError("invalid_value", "The request holds no files.", "Send them as multipart/form-data.")
    try:
        async with asyncio.timeout(_MAX_SECONDS):
            return await MultiPartParser(
                request.headers, chunks(), max_files=5 * MAX_FILES, max_fields=2
            ).parse()
    except (MultiPartException, TimeoutError) as error:
        raise BrainError("incomplete", "The files did not arrive whole.", "Send them again.") from error


def chosen_files(parts: Iterable[UploadFile | str], title: str = "") -> list[uploads.File]:
    def whole(part: UploadFile) -> bytes:
        part.file.seek(0)
        return part.file.read()

    files = []
    for part in parts:
        if isinstance(part, UploadFile) and part.filename:  # an input that was left empty has no name
            name = part.filename.replace("\\", "/").rpartition("/")[2]
            refuse_large(name[:80], part.size or 0, LIMITS)
            files.append(uploads.File(uploads.renamed(name, title), partial(whole, part), part.content_type))
    if not files:
        raise BrainError("missing_param", "No file was chosen.", "Choose a file or take a photo first.")
    if len(files) > MAX_FILES:
        raise BrainError("too_large", "Those are too many files. Nothing was stored.", LIMITS)
    return files


def _page(error: BrainError | None, link: uploads.Link | None = None, note: Note | None = None) -> Response:
    return render_page(
        "upload.html",
        status=status_of(error) if error else 200,
        headers=_HEADERS,
        error=error,
        is_passing=isinstance(error, Unavailable),
        link=link,
        note=note,
        limits=LIMITS,
    )
