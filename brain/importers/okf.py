"""The Open Knowledge Format, as JBrain keeps it.

A note whose status is `deprecated` is archived.
"""

from collections.abc import Iterator

from brain.formats.frontmatter import Fields
from brain.formats.text import as_text
from brain.importers import markdown
from brain.importers.linking import stem_of
from brain.importers.records import Reading, Record

RESERVED = ("index", "log")  # a listing and a history, at every level


def read(reading: Reading) -> Iterator[Record]:
    paths = markdown.paths_in(reading.source)
    concepts = [path for path in paths if stem_of(path) not in RESERVED]
    for path in sorted(set(paths) - set(concepts)):
        reading.report(
            path, None, "In this format it is a listing or a history, so it was left out.", is_loss=False
        )
    # JBrain's bundle is a folder of its data directory, and links start from there.
    is_nested = all(path.startswith("knowledge/") for path in paths)

    def dialect(record: Record, fields: Fields) -> None:
        if is_nested:
            record.topics = record.file.split("/")[1:-1][:1]
        if isinstance(generated := fields.get("generated"), dict) and generated.get("at"):
            fields.setdefault("created", generated["at"])
        record.archived = as_text(fields.get("status")) == "deprecated"
        if (description := as_text(fields.get("description"))) and description not in record.body:
            record.body = f"{description}\n\n{record.body}"

    return markdown.read(reading, dialect, concepts)
