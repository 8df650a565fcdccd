"""Which of a folder's files an import reads. No other leaves the machine, since keys often lie beside notes."""

from contextlib import ExitStack
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import PurePosixPath

from app.transfers.importing import Choices
from brain.formats.sources import Problem, Source
from brain.importers import detection, documents
from brain.importers.chats.detection import find
from brain.importers.records import Reading
from brain.vault.export import is_export


def selected(source: Source, choices: Choices) -> tuple[Source, Choices]:
    """Those files, with what the import would say of the others, and the format that the whole was seen to have."""
    if is_export(source) and not choices.format:
        paths = [path for path in source.paths if "/." not in f"/{path.removeprefix('.brainllm/')}"]
        return replace(source, paths=paths), choices
    walked, source = source.problems, replace(source, problems=[])
    with ExitStack() as stack:
        chats = find(source, choices.format, stack)
    if chats:
        source.problems += chats.problems
        read = _of_notes(chats.memory, Choices())[1] if chats.memory else set()
        for path in (each.member.path for each in chats.files):
            marker = PurePosixPath(path).parent.parent / ".project_root"  # Gemini CLI's
            read.update(_with_zips(path), [str(marker)])
    else:
        name, read = _of_notes(source, choices)
        choices = replace(choices, format=name) if name in detection.FORMATS else choices
    sent = read.intersection(source.paths).union(source.chosen if source.is_file else ())
    unsent = [each for each in source.problems if sent.isdisjoint(_with_zips(each.file))]
    return replace(source, paths=sorted(sent), problems=walked + unsent), choices


def _with_zips(path: str) -> list[str]:
    """A file's path may lead through them."""
    return [path, *map(str, PurePosixPath(path).parents)]


def _of_notes(source: Source, choices: Choices) -> tuple[str, set[str]]:
    reading = Reading(source, datetime.now(UTC), UTC, choices.options().checked_state)
    name, records = detection.read(reading, choices.format, all_files=choices.all_files)
    read = {*reading.taken, *(each.file for each in records), *documents.linked_by(records, source)}
    if name in detection.WITH_FILES:
        known = read | {each.file for each in source.problems}
        if others := [path for path in detection.other_files(source, name) if path not in known]:
            more = f", nor were {len(others) - 1:,} more" if others[1:] else ""
            remark = f"No note links to it, so it was not sent{more}. --all-files brings in such files."
            source.problems.append(Problem(others[0], None, remark, is_loss=False))
    return name, read
