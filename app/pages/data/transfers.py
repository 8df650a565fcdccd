"""One job's page: its progress, its report, and the decision that follows a trial."""

from contextlib import nullcontext
from dataclasses import replace

from starlette.responses import Response

from app.forms.wording import Refusal
from app.pages.data.overview import IMPORT_FORMATS, chosen, in_page_words, to_job
from app.pages.rights import needs
from app.pages.visit import Page, Visit
from app.templating import PAGE_HEADERS
from app.transfers import work
from app.transfers.downloads import Download
from app.transfers.job import Job
from brain.errors import BrainError, Unavailable
from brain.home import TRILIUM_STATE

_REFRESH_SECONDS = 2
_PROBLEMS_A_PAGE = 200


def _job(visit: Visit) -> Job:
    try:
        return visit.jobs.get(visit.path["id"], lambda job: job.is_of(visit.target))
    except Unavailable:
        raise
    except BrainError as error:
        raise Refusal(error.detail, "Begin again on the Data page.", error.code) from error


def _show(visit: Visit) -> Response:
    job, home = visit.jobs.shown(_job(visit)), visit.home
    response = visit.page(
        "data/transfer",
        job=job,
        worded=in_page_words,
        formats=IMPORT_FORMATS,
        undo=_undo(visit, job),
        now=work.contents(home.store) if (job.kind, job.state) == ("restore", "ready") else None,
        is_trilium=home.read(visit.caller, lambda view: bool(view.state(TRILIUM_STATE))),
        has_vault=bool(home.followers),
        clock=home.clock,
        offset=visit.number("offset"),
        size=_PROBLEMS_A_PAGE,
    )
    if job.is_active:
        response.headers["Refresh"] = f"{_REFRESH_SECONDS}; url={visit.link('data', 'transfers', job.id)}"
    return response


def _undo(visit: Visit, job: Job) -> str | None:
    asked = job.asked
    if not (isinstance(asked, work.Import) and asked.began and asked.last_change) or asked.choices.dry_run:
        return None
    if job.result and job.result.change_id:
        return visit.link("undo", changeId=job.result.change_id)
    since = asked.began.isoformat(timespec="milliseconds")
    return visit.link("undo", client=job.caller.id, since=since, through=asked.last_change)


@needs("read")  # and whatever the job itself needs
def _go_on(visit: Visit) -> Response:
    """A job that has gone on already is only shown."""
    with visit.jobs.holding(visit.person.id):
        job = _job(visit)
        if job.kind == "import" and job.has_files and not job.is_active:
            choices = chosen(visit)
            visit.jobs.require_idle(visit.person.id)
            job.asked = replace(job.asked, choices=choices)
            work.start_import(visit.jobs, job, is_trial=choices.dry_run)
        elif (job.kind, job.state) == ("restore", "ready") and job.has_files:
            if not visit.text("sure"):
                raise Refusal("Nothing was restored.", "Tick the box if you are sure.")
            work.start_restore(visit.jobs, job)
    return to_job(visit, job)


@needs("read")
def _drop(visit: Visit) -> Response:
    with visit.jobs.holding(visit.person.id):
        visit.jobs.drop(job := _job(visit))
    return to_job(visit, job) if job.is_active else visit.done({}, "transfer_dropped", "data")


def _download(visit: Visit) -> Response:
    job = _job(visit)
    if not ((job.kind, job.state) == ("export", "done") and job.has_files):
        raise Refusal("That export is no longer on the server.", "Make a new one.", "not_found")
    return Download(
        nullcontext(visit.jobs.fetch(job)),
        job.check,
        headers=PAGE_HEADERS,
        media_type="application/zip",
        filename=job.name,
    )


DONE = {"transfer_dropped": "The file is removed from the server."}
PAGES: tuple[Page, ...] = (
    ("GET", "/data/transfers/{id}", _show),
    ("POST", "/data/transfers/{id}", _go_on),
    ("POST", "/data/transfers/{id}/drop", _drop),
    ("GET", "/data/transfers/{id}/file", _download),
)
