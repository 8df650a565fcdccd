"""basic-memory: Markdown whose list items are observations and typed relations."""

import re
from collections.abc import Iterator

from brain.formats.frontmatter import Fields, Page
from brain.formats.text import as_text
from brain.importers import markdown
from brain.importers.records import Reading, Record, relation_name
from brain.store.keys import slug

_RELATION = re.compile(
    r"""^[ \t]*[-*+] +(?:([\w-]+)|"([^"\n]+)"|'([^'\n]+)') +\[\[([^][\n]+)\]\] *(?:\([^()\n]*\))? *$""", re.M
)
_FENCED = re.compile(r"^(```|~~~).*?(?:^\1|\Z)", re.M | re.S)


def read(reading: Reading) -> Iterator[Record]:
    return markdown.read(reading, _dialect)


def wrote(page: Page) -> bool:
    return "permalink" in page.fields and (page.fields.keys() >= {"title", "type"} or is_typed(page.body))


def is_typed(body: str) -> bool:
    """Whether an observation is followed by a relation."""
    return bool(re.search(r"^- \[[a-z]{2,}\] .*$(?s:.*)^- \w+ \[\[", body[:20_000], re.M))


def _dialect(record: Record, fields: Fields) -> None:
    record.names += filter(None, (as_text(fields.get("permalink")), slug(record.title)))
    for word, double, single, target in _RELATION.findall(_FENCED.sub("", record.body)):
        record.links.append((relation_name(word or double or single), target))
