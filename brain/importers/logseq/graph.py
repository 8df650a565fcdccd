"""A graph's pages and journal days as records."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from datetime import datetime, time
from typing import Any, NamedTuple

from brain.formats import frontmatter
from brain.formats.sources import Source
from brain.formats.text import Unreadable, as_text
from brain.importers import markdown
from brain.importers.linking import is_markdown
from brain.importers.logseq import config, org, outline
from brain.importers.logseq.config import Config
from brain.importers.logseq.outline import Block
from brain.importers.logseq.syntax import UUID, Graph, Place, Writer, id_of
from brain.importers.records import Reading, Record
from brain.store.keys import title_key

_FOLDERS = ("pages", "journals")
_ITEM = re.compile(r"#?\[\[(.+?)\]\]|#([^\s,，#]+)|([^\s,，][^,，]*)")


class _Page(NamedTuple):
    record: Record
    fields: dict[str, Any]
    blocks: list[Block]


def is_graph(source: Source) -> bool:
    """Or a part of one, or Org files with no Markdown beside them."""
    is_part = source.name in _FOLDERS and (source.root.parent / config.PATH).exists()
    pages = paths_in(source)
    return config.PATH in source.chosen or is_part or (bool(pages) and not any(map(is_markdown, pages)))


def is_own(path: str) -> bool:
    """Its settings, and its copies of earlier versions, in bak and version-files."""
    return path.startswith("logseq/")


def paths_in(source: Source) -> list[str]:
    pages = (path for path in source.chosen if is_markdown(path) or path.lower().endswith(".org"))
    return [path for path in pages if not (is_own(path) or re.search(r"(^|/)\.", path))]


def read(reading: Reading) -> Iterator[Record]:
    """Every page is read before any is written, since a reference shows the words of another page's block."""
    source = reading.source
    settings = Config(source.text(config.PATH) if config.PATH in source.paths else "")
    pages, referred = [], set()
    paths = paths_in(source)
    if source.has_vault and config.PATH in source.paths:  # shared with Obsidian, whose notes lie elsewhere
        theirs = [
            each for each in paths if is_markdown(each) and not each.startswith(("pages/", settings.journals))
        ]
        paths = sorted(set(paths) - set(theirs))
        yield from markdown.read(reading, paths=theirs)
    for path in paths:
        try:
            text = source.text(path)
        except Unreadable as error:
            reading.report(path, error.line, error.detail)
            continue
        referred.update(re.findall(rf"(?:\(\(|\[\[id:)({UUID})", text))
        pages.append(_page(reading, settings, path, text))
    graph, left_out = Graph(settings.macros), Counter[str]()
    for record, _, blocks in pages:
        place = Place(record.title, record.file)
        graph.pages |= {title_key(name): place for name in record.names if title_key(name) not in graph.pages}
        graph.pages[title_key(record.title)] = place
        graph.blocks |= {id_of(block): (place, block) for block in blocks if id_of(block) in referred}
    for page in pages:
        writer = Writer(graph, page.record.file, left_out=left_out)
        yield _record(reading, page, writer)
    if left_out:
        names = ", ".join(f"{name} ({number:,})" for name, number in left_out.most_common())
        remark = f"These properties, which Logseq keeps on blocks for its own use, were left out: {names}."
        reading.report(config.PATH, None, remark, is_loss=False)
    if own := [path for path in source.chosen if is_own(path)]:
        names = ", ".join(dict.fromkeys("/".join(path.split("/")[:2]) for path in own))
        reading.report(own[0], None, f"Logseq's own files were left out: {names}.", is_loss=False)
    for path in source.chosen:
        if path.endswith(".excalidraw") or (path.startswith("whiteboards/") and path.endswith(".edn")):
            remark = "It is a whiteboard or a drawing, which cannot be read as a note."
            reading.report(path, None, remark, is_loss=False)


def _page(reading: Reading, settings: Config, path: str, text: str) -> _Page:
    unknown: list[str] = []
    fields, body = frontmatter.split(text)
    blocks = outline.blocks_in(body) if is_markdown(path) else org.blocks_in(body, unknown.append)
    if unknown:
        remark = f"This Org syntax is not understood, and stays as text: {' '.join(dict.fromkeys(unknown))}"
        reading.report(path, None, remark[:300], is_loss=False)
    # A page's properties stand before its outline, or alone in its first block.
    head = next((each for each in blocks if each.properties or not each.is_empty), blocks[0])
    if head is blocks[0] or head.is_empty:
        own: dict[str, str] = {
            key: head.properties.pop(key) for key in ("id", "collapsed") if key in head.properties
        }
        fields, head.properties = fields | head.properties, own
    for key in fields.keys() & {"alias", "tags"}:
        if isinstance(fields[key], str):
            fields[key] = ["".join(item).strip('" ') for item in _ITEM.findall(fields[key])]
    day = settings.journal_day(path) or settings.journal_day(f"{reading.source.name}/{path}")
    names = settings.day_names(day) if day else settings.page_names(path)
    title = as_text(fields.get("title")) or names[0]
    record = Record(path, 1, path, title, "", "information", reading.source.name, names)
    record.path = path if is_markdown(path) else f"{posixpath.splitext(path)[0]}.md"
    record.topics = ["journals"] if day else title.split("/")[:-1][:1]
    record.created = datetime.combine(day, time(), reading.zone) if day else None
    if seconds := reading.source.modified(path):
        record.file_time = datetime.fromtimestamp(max(seconds, 0), reading.zone)
    record.names += map(as_text, fields["alias"] if isinstance(fields.get("alias"), list) else ())
    return _Page(record, fields, blocks)


def _record(reading: Reading, page: _Page, writer: Writer) -> Record:
    record = page.record
    top, is_cut = outline.nested(page.blocks)
    record.body = outline.written(top, writer.block)
    fields = {
        "aliases" if key == "alias" and "aliases" not in page.fields else key: _typed(value, writer)
        for key, value in page.fields.items()
    }
    record.properties = [frontmatter.entry(key, value) for key, value in fields.items()]
    reading.take_fields(record, {key: value for key, value in fields.items() if key != "title"})
    if description := as_text(fields.get("description")):  # often all that a page says
        record.body = f"{description}\n\n{record.body}"
    # A tag is a page too.
    tags = [*writer.tags, *map(as_text, fields["tags"] if isinstance(fields.get("tags"), list) else ())]
    record.topics += writer.tags
    record.links += [
        ("references", tag) for tag in dict.fromkeys(tags) if title_key(tag) in writer.graph.pages
    ]
    if is_cut:
        writer.remarks.append(f"Blocks more than {outline.DEEPEST} levels deep were moved up to that level.")
    if any(line == "~~~~~~query" for block in page.blocks for line, _ in block.lines):
        writer.remarks.append("Its #+BEGIN_QUERY is kept as text, and no longer runs.")
    for remark in dict.fromkeys(writer.remarks):
        reading.report(record.file, None, remark, is_loss=False)
    return record


def _typed(value: Any, writer: Writer) -> Any:
    """As Logseq reads it: a whole number, true or false, a list of pages, or text."""
    if not isinstance(value, str):
        return value
    if re.fullmatch(r"-?(0|[1-9]\d{0,17})", value):
        return int(value)
    if value in ("", "true", "false"):
        return value == "true" if value else None
    if re.fullmatch(r"(\[\[[^][]+\]\][ ,]*+){2,}+", value):
        return [writer.inline(each) for each in re.findall(r"\[\[.+?\]\]", value)]
    return writer.inline(value)
