"""The last failure of each hook, kept for `doctor` and for the next start of a session."""

import json
import time
from pathlib import Path
from typing import NamedTuple

from app.about import TITLE
from app.hooks.journal import folder_of
from brain.errors import BrainError


class Failure(NamedTuple):
    event: str
    code: str
    detail: str
    hint: str
    at: float  # Unix seconds
    is_told: bool = False
    is_over: bool = False  # the hook has worked since

    def __str__(self) -> str:
        when = time.strftime("%Y-%m-%d %H:%M", time.localtime(self.at))
        since = ", and has worked since" if self.is_over else ""
        return f"The {self.event} hook failed at {when}{since}. {self.detail}"


def explained(error: Exception) -> BrainError:
    """Other errors' own words may quote a note or a secret, so they are not kept."""
    if isinstance(error, BrainError):
        return error
    if isinstance(error, OSError) and error.filename:
        return BrainError(
            "file", f"{error.filename}: {error.strerror}.", "Check its permissions and the disk."
        )
    place = error.__traceback__
    while place and place.tb_next:
        place = place.tb_next
    where = place and f" at {Path(place.tb_frame.f_code.co_filename).name}:{place.tb_lineno}"
    return BrainError(
        "internal_error", f"It met a {type(error).__name__}{where or ''}.", "Please report this."
    )


class Failures:
    def __init__(self, data_dir: Path) -> None:
        self._data_dir = data_dir

    def every(self) -> list[Failure]:
        files = sorted((self._data_dir / "hooks").glob("*.failure"))
        return [failure for file in files if (failure := self.of(file.stem))]

    def of(self, event: str) -> Failure | None:
        try:
            return Failure(*json.loads(self._file(event).read_bytes()))
        except FileNotFoundError:
            return None
        except (ValueError, TypeError):
            return None  # another hook is writing it this moment

    def note(self, event: str, problem: BrainError | None) -> None:
        if problem:
            self._save(Failure(event, problem.code, problem.detail, problem.hint, time.time()))
        elif (last := self.of(event)) and last.is_told:
            self._file(event).unlink(missing_ok=True)
        elif last and not last.is_over:
            self._save(last._replace(is_over=True))

    def news(self) -> str:
        """Each cause that has not been told. From now on it has."""
        untold = [each for each in self.every() if not each.is_told]
        for each in untold:
            if each.is_over or each.event == "hook":  # no later run is of that event
                self._file(each.event).unlink(missing_ok=True)
            else:
                self._save(each._replace(is_told=True))
        causes = {each.detail: each for each in sorted(untold, key=lambda each: (not each.is_over, each.at))}
        return "\n".join(
            f"{TITLE}: {each} {'' if each.is_over else each.hint}".strip() for each in causes.values()
        )

    def _save(self, failure: Failure) -> None:
        folder_of(self._data_dir)
        self._file(failure.event).write_text(json.dumps(failure))

    def _file(self, event: str) -> Path:
        return self._data_dir / "hooks" / f"{event}.failure"
