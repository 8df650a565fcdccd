"""The reference memory server's knowledge graph, in JSON Lines."""

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

from brain.formats.text import Unreadable, as_list, as_text, json_values
from brain.importers import plain
from brain.importers.records import Reading, Record, needed_text, relation_name
from brain.store import Label

_MARKUP = re.compile(r"[][\\*`<>&~]|(?<![^\W_])_|_(?![^\W_])")


def read(reading: Reading, path: str) -> Iterator[Record]:
    entities: dict[str, Record] = {}
    lines: dict[str, list[str]] = {}  # of each entity's body

    def entity(name: str, line: int) -> Record:
        """A relation may name an entity that the file lacks. It is kept, as a note with no text."""
        lines.setdefault(name, [])
        return entities.setdefault(name, Record(path, line, name, name, ""))

    def one(_path: str, line: int, item: Any) -> list[Record]:
        kind = needed_text(item, "type")
        if kind == "entity":
            record = entity(needed_text(item, "name"), line)
            lines[record.key] += map(plain.item_of, as_list(item.get("observations"), "\n"))
            if entity_type := as_text(item.get("entityType")):
                record.topics.append(entity_type)
                record.labels.append(Label("entityType", entity_type))
            reading.take_fields(
                record,
                {k: v for k, v in item.items() if k not in ("type", "name", "observations", "entityType")},
            )
        elif kind == "relation":
            source, target, words = (needed_text(item, name) for name in ("from", "to", "relationType"))
            entity(target, line)
            entity(source, line).links.append((relation_name(words), target))
            lines[source].append(f"{plain.item_of(words).rstrip()} {_link_to(target)}\n")
        else:
            raise Unreadable(f"Its type is {kind[:40]!r}, not entity or relation.")
        return []

    def items() -> Iterator[tuple[str, int, Any]]:
        for line, value in json_values(reading.source.text(path)):
            if isinstance(value, dict) and isinstance(
                value.get("entities"), list
            ):  # a saved read_graph result
                for kind, key in (("entity", "entities"), ("relation", "relations")):
                    found = value.get(key)
                    for each in found if isinstance(found, list) else ():
                        yield path, line, {"type": kind} | each if isinstance(each, dict) else each
            else:
                yield from ((path, line, each) for each in (value if isinstance(value, list) else [value]))

    yield from reading.each(items(), one)
    for name, record in entities.items():  # two servers that share the file may each write the same line
        record.body, record.links = "".join(dict.fromkeys(lines[name])), list(dict.fromkeys(record.links))
        yield record


def _link_to(name: str) -> str:
    """No wikilink, since a name may hold a hash, a pipe or a bracket."""
    shown = _MARKUP.sub(r"\\\g<0>", " ".join(name.split()))
    return f"[{shown}]({quote(name, safe='')})"
