"""mem0: a saved get_all() result, OpenMemory's zip, or the plugin's Markdown export."""

import gzip
import io
import re
import zlib
from collections.abc import Iterator
from typing import Any

from brain.formats import frontmatter
from brain.formats.sources import LARGEST_FILE
from brain.formats.text import Unreadable, as_text, json_values
from brain.importers import plain
from brain.importers.aigentry import with_lines
from brain.importers.linking import is_markdown
from brain.importers.records import Reading, Record, needed_text, title_from

_DEFAULT_PAGE = 20
# A rule inside a memory's text is not followed by an id.
PLUGIN_BLOCK = re.compile(r"^---[ \t]*\n(?=(?:\w+:.*\n){0,9}id:)", re.MULTILINE)


def read(reading: Reading, path: str) -> Iterator[Record]:
    def one(_path: str, line: int, item: Any) -> Iterator[Record]:
        content = needed_text(item, "memory", "content")
        record = Record(path, line, as_text(item.get("id")) or content, title_from(content), content)
        if not is_markdown(path):
            record.title, record.body = plain.title_of(content), plain.markdown_of(content)
        fields = {
            key: value
            for key, value in item.items()
            if key not in ("memory", "content", "hash", "score", "state")
        }
        extra = fields.pop("metadata") if isinstance(fields.get("metadata"), dict) else {}
        reading.take_fields(record, extra | fields)
        state = as_text(item.get("state")).lower()
        record.archived |= state in ("archived", "paused")
        if state == "deleted" or (record.expires and record.expires <= reading.now):
            reading.left_out += 1
        else:
            yield record

    data = reading.source.read(path)
    text = reading.source.text_of(path, _unpacked(data) if path.endswith(".gz") else data)
    items = _blocks(text) if is_markdown(path) else _saved(reading, path, text)
    return reading.each(((path, *each) for each in items), one)


def _unpacked(data: bytes) -> bytes:
    try:
        data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(LARGEST_FILE + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise Unreadable(f"It is not a whole gzip file ({error}).") from error
    if len(data) > LARGEST_FILE:
        raise Unreadable(f"Unpacked, it is larger than {LARGEST_FILE // 2**20} MiB.")
    return data


def _saved(reading: Reading, path: str, text: str) -> Iterator[tuple[int, Any]]:
    for line, value in json_values(text):
        page = value if isinstance(value, dict) else {"results": value}
        items = page.get("results", page.get("memories"))
        if not isinstance(items, list):
            yield line, value
            continue
        total = page.get("count")
        if page.get("next") or (
            total > len(items) if isinstance(total, int) else len(items) == _DEFAULT_PAGE
        ):
            remark = f"These {len(items)} memories look like one page of more. Export the rest, and import that too."
            reading.report(path, line, remark, is_loss=False)
        yield from with_lines(text, items)


def _blocks(text: str) -> Iterator[tuple[int, Any]]:
    starts, line, counted = [found.start() for found in PLUGIN_BLOCK.finditer(text)], 1, 0
    for start, end in zip(starts, [*starts[1:], len(text)], strict=False):
        line, counted = line + text.count("\n", counted, start), start
        fields, body = frontmatter.split(text[start:end])
        yield line, fields | {"memory": body}
