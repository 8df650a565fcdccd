"""What the pages for people and for spaces share."""

from collections.abc import Iterable, Iterator
from functools import partial, wraps
from typing import TypeVar

from starlette.responses import Response, StreamingResponse

from app.forms.wording import Refusal
from app.pages.visit import Handler, Visit
from app.people.admin import Admin, Shared, consequences
from app.templating import PAGE_HEADERS
from auth.errors import BadChoice
from auth.people import Person

T = TypeVar("T", Person, Shared)


def admin_of(visit: Visit) -> Admin:
    return Admin(visit.toolbox.brains)


def refusing(page: Handler) -> Handler:
    """So that a bad choice hands the form back."""

    @wraps(page)
    def handle(visit: Visit) -> Response:
        try:
            return page(visit)
        except BadChoice as error:
            raise Refusal(error.detail, error.hint) from error

    return handle


def with_id(options: Iterable[T], wanted: str) -> T | None:
    return next((each for each in options if each.id == wanted), None)


def required(found: T | None, kind: str) -> T:
    if found is None:
        raise Refusal(f"There is no such {kind}.", "It may have been removed.", "not_found")
    return found


def ask_to_remove(visit: Visit, subject: Person | Shared | None, section: str) -> Response:
    """Asks to offer the export or, once that is done or if there is none, to erase.

    The owner sees whether the export has been downloaded, and cannot download it here.
    """
    if subject is None:
        return visit.done({}, "brain_erased", section)  # as after Back
    admin = admin_of(visit)
    removal = admin.removals.by_brain().get(subject.id)
    return visit.page(
        "people/remove",
        subject=subject,
        path=section,
        removal=removal,
        is_final=bool(removal) or admin.is_unused(subject),
        consequences=consequences(subject, visit.toolbox.brains.storage),
    )


def erase(visit: Visit, subject: Person | Shared | None, section: str) -> Response:
    admin = admin_of(visit)
    if subject is not None:
        if subject.id not in admin.removals.by_brain() and not admin.is_unused(subject):
            raise Refusal("Nothing was erased: no export is on offer.", "Offer it first.", "version_conflict")
        if not visit.text("sure"):
            raise Refusal("Nothing was erased.", "Tick the box if you are sure.")
        admin.erase(subject)
    admin.finish_erasing()
    return visit.done({}, "brain_erased", section)


def download(admin: Admin, brain: str) -> Response:
    file = admin.export_aside(brain)

    def blocks() -> Iterator[bytes]:
        with file:
            file.seek(0)
            yield from iter(partial(file.read, 2**20), b"")
        admin.removals.note_download(brain)

    headers = {
        "Content-Disposition": 'attachment; filename="brainllm-export.zip"',
        "Content-Length": str(file.tell()),
    }
    return StreamingResponse(blocks(), headers={**PAGE_HEADERS, **headers}, media_type="application/zip")
