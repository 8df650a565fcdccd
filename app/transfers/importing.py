"""One import, from an opened source to the words of its report."""

import re
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass

from app.toolkit.arguments import validated
from app.tools.catalogue import TOOLS
from app.transfers.documents import documents_of, read_documents
from brain.caller import Caller
from brain.errors import BrainError
from brain.formats.encoding import checked_encoding
from brain.formats.sources import Source
from brain.home import Home, Progress
from brain.importers.chats.detection import find
from brain.importers.chats.run import import_chats
from brain.importers.detection import check_format
from brain.importers.run import Options, import_records
from brain.policy.core.titles import clean_title
from brain.vault.export import is_export, restore

Stage = Callable[[str], AbstractContextManager[Progress]]  # shows the progress of the step that it names

_PLURAL = re.compile(
    r"^(conversation|message|note|secret|chat|session|attached file|other file|example project)s|^memories"
)


@dataclass(frozen=True)
class Choices:
    dry_run: bool = False
    domain: str | None = None
    format: str | None = None
    allow_secrets: bool = False
    all_files: bool = False
    encoding: str | None = None

    def options(self) -> Options:
        """Refuses a mistake, and so can be called before anything is read or sent."""
        check_format(self.format)
        checked_encoding(self.encoding)
        handoff = next(tool for tool in TOOLS if tool.name == "handoff")
        return Options(
            lambda state: validated(handoff.parameters, state),
            self.format,
            None if self.domain is None else clean_title(self.domain, "--domain"),
            self.dry_run,
            self.allow_secrets,
            self.all_files,
        )


@dataclass(frozen=True)
class Imported:
    lines: list[str]
    problems: list[str]
    lost: int  # how many of the problems kept something out
    change_id: int | None  # if one change holds all of it
    unsent: int  # notes that have yet to reach Trilium


def run_import(
    home: Home,
    caller: Caller,
    source: Source,
    choices: Choices,
    stage: Stage,
    withheld: Mapping[str, int] | None = None,
) -> Imported:
    """`withheld` is given by a server, for an upload. It counts what the sender left out on purpose."""
    options, unread = choices.options(), []
    read_before = None if withheld is None else documents_of(home, waiting=False)
    with ExitStack() as stack:
        is_brain = is_export(source) and not choices.format
        chats = None if is_brain else find(source, choices.format, stack)
        if choices.all_files and (is_brain or chats):
            detail = "--all-files does not apply to chats or to an export of a brain."
            raise BrainError("invalid_value", detail, "Leave it out, or add --format documents.")
        progress = stack.enter_context(stage("Importing (MB)" if chats else "Importing"))
        if not home.is_whole():
            home.synchronise(progress)
        if is_brain:
            if choices.domain:
                raise BrainError(
                    "invalid_value",
                    "An export keeps its own tree.",
                    "Leave out --domain, or add --format markdown.",
                )
            report = restore(home, caller, source, progress, dry_run=choices.dry_run)
        elif chats:
            report = import_chats(home, caller, source, chats, options, progress)
        else:
            report = import_records(home, caller, source, options, progress)
    if not choices.dry_run:
        with stage("Reading documents") as reading:
            unread = read_documents(home, reading, read_before)
    report.counts["not imported"] = lost = sum(problem.is_loss for problem in report.problems)
    report.left_out.update(withheld)
    lines = [
        f"Read as {report.format}: {_counted(report.counts) or 'nothing in it'}."
        + (" This was a dry run: nothing was changed." if choices.dry_run else ""),
        *([f"Left out: {_counted(report.left_out)}."] if report.left_out else []),
        *report.remarks,
    ]
    trilium = home.status(caller).get("trilium")
    unsent = trilium["pending"] if trilium else 0
    return Imported(lines, [*unread, *map(str, report.problems)], lost, report.change_id, unsent)


def _counted(counts: Mapping[str, int]) -> str:
    return ", ".join(
        f"{number:,} {_PLURAL.sub(_singular, what, count=1) if number == 1 else what}"
        for what, number in counts.items()
        if number
    )


def _singular(found: re.Match[str]) -> str:
    return found[1] or "memory"
