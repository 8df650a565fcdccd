"""YAML frontmatter. It is written strictly, and read loosely."""

import json
import re
import sys
import textwrap
from collections.abc import Mapping
from contextlib import suppress
from io import StringIO
from typing import Any, NamedTuple

from ruamel.yaml import YAML, events
from ruamel.yaml.error import YAMLError
from ruamel.yaml.tag import Tag

Fields = dict[str, Any]  # every scalar is text, so that 1.10, no and 2026-02-30 stay as they were written

_BLOCK = re.compile(r"\s*---[ \t]*\n(.*?\n)??(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL)
_KEY = re.compile(r"([ \t]*)([^\s:#-][^:]{0,99}):(?:\s+(.*))?")
_TIGHT_KEY = re.compile(r"([ \t]*)(\"?[^\W\d][\w-]{0,99}\"?):(?!//)(\S.*)")  # but not a URL or a time
_PRIVACY = re.compile(r"""^[ \t]*["']?(private|sensitivity|visibility|privacy)["']?[ \t]*:""", re.I | re.M)
# A hash that a word follows may be a tag or a number, unless the value is already whole.
_COMMENT = re.compile(r"(?<=\s)#(?:\s.*)?$|(?:(?<=^true)|(?<=^false)|(?<=^yes))\s+#.*", re.I)
_STRAY = "remarks"  # the key for lines that belong to none
_ALIAS = re.compile(r"[:,\[-]\s*\*\w")
_PLAIN = re.compile(r"[^\W\d_][\w./ -]*(?<! )|\d{4}-\d\d-\d\d")
_KEYWORDS = ("y", "n", "yes", "no", "on", "off", "true", "false", "null")
_TEXT_TAG = Tag(suffix="tag:yaml.org,2002:str")
_ENTRY_START = re.compile(r"^(?=[^\s#-])", re.M)
_LARGEST_STRICT = 100_000


class Plain(str):
    """A number, boolean or date, which is written without quotes."""


class Page(NamedTuple):
    fields: Fields
    body: str


def split(text: str) -> Page:
    """What stands between two rules and is no list of keys stays in the body."""
    found = _BLOCK.match(text)
    fields = found and parsed(found[1] or "")
    return Page({}, text) if found is None or fields is None else Page(fields, text[found.end() :])


def entries(text: str) -> list[str]:
    """A page's frontmatter as it was typed, a key each, with the comments that follow it."""
    found = _BLOCK.match(text)
    if not (found and (fields := parsed(block := found[1] or ""))):
        return []
    lead, *typed = _ENTRY_START.split(textwrap.dedent(block))
    keys = [key for each in typed for key in parsed(each) or ("", "")]
    if keys == list(fields):
        return [(lead + typed[0]).lstrip("\n"), *typed[1:]]
    with suppress(ValueError, RecursionError):
        fields = json.loads(block)
    return [entry(key, value) for key, value in fields.items()]


def entry(key: str, value: Any) -> str:
    """One key as YAML. Numbers, booleans, dates, None, lists and mappings keep their types."""
    yaml, text = YAML(pure=True), StringIO()
    yaml.width = sys.maxsize
    yaml.indent(sequence=4, offset=2)
    yaml.dump({key: value}, text)
    return text.getvalue()


def yaml_value(text: str) -> Any:
    """Raises YAMLError. Aliases are refused, since a few lines of them can stand for gigabytes."""
    if _ALIAS.search(text) and "&" in text:
        raise YAMLError("it uses aliases")
    try:
        return YAML(typ="base", pure=True).load(text)
    except (RecursionError, TypeError, ValueError, AssertionError, LookupError, OverflowError) as error:
        raise YAMLError(type(error).__name__) from error


def parsed(block: str) -> Fields | None:
    if len(block) > _LARGEST_STRICT:
        return _loosely(block)
    try:
        value = yaml_value(block)
    except YAMLError:
        return _loosely(block)
    if isinstance(value, dict):
        return {str(key): _with_wikilinks(each) for key, each in value.items()}
    return _loosely(block) if block.strip() else {}


def _with_wikilinks(value: Any) -> Any:
    """To YAML, an unquoted [[Name]] is a list in a list."""
    match value:
        case [[*parts]] if parts and all(isinstance(each, str) for each in parts):
            return f"[[{', '.join(parts)}]]"
        case [[dict(pair)]] if [type(each) for each in pair.values()] == [str]:
            return "[[{}: {}]]".format(*next(iter(pair.items())))
        case list():
            return [_with_wikilinks(each) for each in value]
    return value


def _loosely(block: str) -> Fields | None:
    """Line by line, for unquoted colons, tabs, and keys that come twice. No fault hides a privacy key."""
    fields: Fields = {}
    key, in_text = None, False
    is_guarded = _PRIVACY.search(block) is not None
    for line in filter(None, map(str.rstrip, textwrap.dedent(block).split("\n"))):
        in_text = in_text and line[0].isspace()
        if line.lstrip().startswith("#") and not in_text:
            continue
        is_privacy = not in_text and _PRIVACY.match(line) is not None
        pair = None if in_text else _TIGHT_KEY.fullmatch(line) or _KEY.fullmatch(line)
        if key is None and not pair and is_guarded:
            key = _STRAY
        held = fields.get(key or "")
        if pair and (not pair[1] or key is None or is_privacy):
            key = pair[2].strip("\"' \t")
            new, old = _value(pair[3] or ""), fields.get(key)
            fields[key] = [*_items(old), *_items(new)] if old and old != new else new
            in_text = new in ("|", "|-", ">", ">-")
            key = None if is_privacy and new and not in_text else key  # nothing may be appended to "true"
        elif key is None:
            return None
        elif line.lstrip().startswith("- "):
            fields[key] = [*_items(held), _value(line.lstrip()[2:])]
        elif pair and (not held or isinstance(held, dict)):
            fields[key] = (held or {}) | {pair[2]: _value(pair[3] or "")}
        else:
            more = line.strip()
            fields[key] = f"{held} {more}".lstrip(">|- ") if isinstance(held, str) else [*_items(held), more]
    return fields or None


def _items(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []


def _value(text: str) -> Any:
    text = text.strip()
    if not _is_quoted(text):
        text = _COMMENT.sub("", text).rstrip()
    if text.startswith("[") and text.endswith("]") and not text.startswith("[["):
        return [each.strip("\"' ") for each in text[1:-1].split(",") if each.strip()]
    return text[1:-1] if _is_quoted(text) else text


def _is_quoted(text: str) -> bool:
    return len(text) > 1 and text[0] == text[-1] and text[0] in "\"'"


def written(fields: Mapping[str, str | bool | list[str]]) -> str:
    """Its bytes must not change between releases, or two devices would take turns at rewriting a vault."""
    stream: list[events.Event] = [events.MappingStartEvent(None, None, True)]
    for key, value in fields.items():
        if isinstance(value, list):
            items = (events.SequenceStartEvent(None, None, True), *map(_scalar, value))
            stream += [_scalar(key), *items, events.SequenceEndEvent()]
        else:
            stream += [_scalar(key), _scalar(value)]
    yaml, text = YAML(pure=True), StringIO()
    yaml.width = sys.maxsize
    yaml.indent(sequence=4, offset=2)
    start = (events.StreamStartEvent(), events.DocumentStartEvent(explicit=True))
    yaml.emit([*start, *stream, events.MappingEndEvent(), events.DocumentEndEvent()], text)
    return f"{text.getvalue()}---\n"


def _scalar(value: str | bool) -> events.ScalarEvent:
    """In quotes, unless every version of YAML reads it as it is meant."""
    is_plain = isinstance(value, bool | Plain) or (_PLAIN.fullmatch(value) and value.lower() not in _KEYWORDS)
    text = value if isinstance(value, str) else "true"
    return events.ScalarEvent(None, _TEXT_TAG, (True, True, True), text, style=None if is_plain else '"')
