"""The routes behind `import`, `export` and `backup` with `--url`. See docs/importing.md."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import asdict, is_dataclass
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, Field, ValidationError
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route, request_response
from starlette.types import ASGIApp

from app.forms.bodies import UnreadableBody, read_body
from app.http.middleware.authentication import ANONYMOUS, caller_of
from app.http.refusal import refusal
from app.people import faults
from app.people.targets import Target, connection_of
from app.statuses import status_of
from app.transfers import parcels, work
from app.transfers.downloads import Download
from app.transfers.hosted import PART_BYTES
from app.transfers.importing import Choices
from app.transfers.job import Job
from app.transfers.jobs import Jobs, explained
from auth.gatekeeper import Gatekeeper
from auth.names import look_alike
from brain.caller import Grant
from brain.errors import BrainError

_HEADERS = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}


class _Import(BaseModel, extra="forbid"):
    origin: parcels.Origin
    choices: Choices = Choices()
    size: Annotated[int, Field(gt=0)]


class _Backup(BaseModel, extra="forbid"):
    name: str | None = None


class Transfers:
    def __init__(self, jobs: Jobs, gatekeeper: Gatekeeper | None) -> None:
        self._jobs = jobs
        self._gatekeeper = gatekeeper
        jobs.require_credential = self._require_credential

    def routes(self, private: Callable[[ASGIApp], ASGIApp]) -> list[Route]:
        table = (
            ("GET", "", self._limits),
            ("POST", "/import", self._import),
            ("POST", "/export", self._export),
            ("POST", "/backup", self._backup),
            ("GET", "/{id}", lambda request, _: self._job(request)),
            ("DELETE", "/{id}", self._drop),
            ("PUT", "/{id}/file", self._receive),
            ("GET", "/{id}/file", self._download),
        )
        return [
            Route(f"/api/transfers{path}", private(_guarded(handler)), methods=[method])
            for method, path, handler in table
        ]

    def _job(self, request: Request) -> Job:
        """Only the credential that began it may see it."""
        caller = caller_of(request.scope)
        job = self._jobs.get(
            request.path_params["id"],
            lambda job: job.caller.person == caller.person and connection_of(job.caller.id) == caller.id,
        )
        if not _may_transfer(caller.grant, job.brain, caller.person):
            raise _limited()
        return job

    def _target(self, request: Request) -> Target:
        """The caller's own brain, or the `space` in the query."""
        caller, name = caller_of(request.scope), request.query_params.get("space")
        target, *spaces = self._jobs.brains.targets(caller)
        if name is not None:
            if not (named := [each for each in spaces if each.space and look_alike(each.space.name, name)]):
                detail = "This credential reaches no space of that name."
                raise BrainError(
                    "not_found", detail, "Check the name, and the token's spaces under Connections."
                )
            target = named[0]
        if not _may_transfer(caller.grant, target.brain, caller.person):
            raise _limited()
        return target

    def _limits(self, request: Request, _body: bytes) -> Response:
        target = self._target(request)
        self._jobs.require_idle(target.person.id)
        most = min(parcels.MAX_UPLOAD, self._jobs.room(target.brain) // 2)
        return JSONResponse(
            {"maxBytes": most} | ({"space": target.space.name} if target.space else {}), headers=_HEADERS
        )

    def _import(self, request: Request, body: bytes) -> Job:
        target, asked = self._target(request), _Import.model_validate_json(body)
        asked.choices.options()
        work.admit(self._jobs, target, "import", asked.size)
        with self._jobs.holding(target.person.id):
            name = asked.origin.path.rpartition("/")[2]
            job = self._jobs.begin("import", target, name, caller_of(request.scope))
            job.asked = work.Import(asked.origin, asked.choices, asked.size)
            self._jobs.save(job)
        return job

    def _require_credential(self, job: Job) -> None:
        """A job may go on for an hour, and revoking its credential must end that."""
        if (caller := job.sender) is None:
            return
        with faults.explained():
            found = self._gatekeeper.find(caller.id) if self._gatekeeper else ANONYMOUS
        if not (
            found
            and found.credential == caller.credential
            and _may_transfer(found.rights, job.brain, caller.person)
        ):
            detail = f"The credential that began this {job.kind} was revoked or limited."
            raise BrainError("forbidden", detail, "What an import had brought in stays, and can be undone.")

    def _export(self, request: Request, _body: bytes) -> Job:
        return work.start_export(self._jobs, self._target(request), caller_of(request.scope))

    def _backup(self, request: Request, body: bytes) -> Job:
        target, name = self._target(request), _Backup.model_validate_json(body or "{}").name
        return work.start_backup(self._jobs, target, name, caller_of(request.scope))

    def _drop(self, request: Request, _body: bytes) -> Job:
        with self._jobs.holding(caller_of(request.scope).person):
            self._jobs.drop(job := self._job(request))
        return job

    def _receive(self, request: Request, part: bytes) -> Job:
        """A part may be sent again. The last one starts the import."""
        with self._jobs.holding(caller_of(request.scope).person):
            job, given = self._job(request), request.query_params.get("offset", "")
            if job.error:
                raise job.error
            if job.state != "receiving":
                return job
            offset, size = int(given) if given.isdecimal() and len(given) < 20 else -1, job.asked.size
            if not 0 <= offset <= min(job.size, size - len(part)):
                detail = f"That part does not fit: {job.size} of {size} bytes have arrived."
                raise BrainError("invalid_value", detail, "Give the offset at which it begins.")
            self._jobs.receive(job, offset, part)
            if offset + len(part) == size:
                work.start_import(self._jobs, job)
            return job

    def _download(self, request: Request, _body: bytes) -> Response:
        job = self._job(request)
        file: AbstractContextManager[Path] | None = None
        if (job.kind, job.state) == ("export", "done") and job.has_files:
            file = nullcontext(self._jobs.fetch(job))
        if job.kind == "backup" and job.result:
            with self._jobs.brains.using(job.brain) as home:
                file = home.backups.shelf.opened(job.result.name)
        if not (job.state == "done" and file):
            raise BrainError(
                "not_found", "There is no file to fetch.", "Start it again, and wait for its end."
            )
        return Download(file, job.check, headers=_HEADERS, media_type="application/octet-stream")


def _may_transfer(grant: Grant, brain: str, person: str) -> bool:
    """As far as the credential goes. In a space, the person's membership counts too."""
    is_whole = grant.domains is None if brain == person else grant.reaches(brain)
    return grant.access == "full" and grant.private and is_whole


def _limited() -> BrainError:
    detail = "This needs a credential with full access, all domains and private notes."
    return BrainError("forbidden", detail, "You can make such a token under Connections.")


def _guarded(handler: Callable[[Request, bytes], Job | Response]) -> ASGIApp:
    async def endpoint(request: Request) -> Response:
        try:
            with explained():
                answer = await run_in_threadpool(handler, request, await read_body(request, PART_BYTES))
        except UnreadableBody as error:
            code = "too_large" if error.status == 413 else "incomplete"
            return refusal(error.status, code, error.detail, error.hint)
        except ValidationError as error:
            first = error.errors()[0]
            detail = f"{'.'.join(map(str, first['loc'])) or 'The body'}: {first['msg']}."
            return refusal(400, "invalid_value", detail, "Use the same release of brainllm as the server.")
        except BrainError as error:
            return refusal(status_of(error), error.code, error.detail, error.hint)
        return JSONResponse(_told(answer), headers=_HEADERS) if isinstance(answer, Job) else answer

    return request_response(endpoint)


def _told(job: Job) -> dict[str, Any]:
    state = job.state  # first, since the job's thread sets it last
    result: Any = job.result
    return {
        "id": job.id,
        "state": state,
        "stages": job.stages,
        "result": asdict(result) if is_dataclass(type(result)) else result,
        "error": job.error.as_reply() if job.error and state == "failed" else None,
    }
