"""docs/tools.md, written from the registry. `make docs` runs this."""

import json
import sys
from collections.abc import Iterator

from app.toolkit.registry import Tool
from app.toolkit.results import result_schema
from app.toolkit.schema import Schema, object_schema
from app.tools.catalogue import with_raw_tools

_OPENING = """# Tools

Generated from the registry by `make docs`. Each tool is also `brainllm call NAME JSON` and `POST /api/tools/NAME`.

| [Mode](using.md#modes) | Lists |
|---|---|
| `core` | Every tool under [Core](#core), but for those marked *research* or *unlisted* |
| `lean` | Those marked *lean*, with their everyday arguments. The other arguments still work |
| `full` | Core, and the [raw Trilium tools](#raw-trilium-tools) |

- A result is one block of compact JSON. A mistake is `{error, detail, hint}` with `isError` set, and changes nothing.
- A reply stays within 40,000 bytes of UTF-8 unless `maxChars` asks for more, and never passes 140,000 characters.
  `offset`, `maxChars` and `remainingChars` count characters. A list that does not fit
  ends with `total` and `nextOffset`; a body, with `nextOffset` and `remainingChars`.
- Null means absent. Lists, numbers and booleans may come as strings. An unknown argument is an error.
- `expectedVersion` makes a write fail with `version_conflict` if the note has changed since that version.
- A repeated `requestId` returns the first receipt and writes nothing.
- Bodies are [Markdown](markdown.md). **Bold** arguments are required.
- A result always has its **bold** fields, and leaves out any other that does not apply. `*` stands for any name.
- Any result may also have `cut`, which counts what a reply that was too long left out. With Trilium it may have
  `stale` (read from the copy while Trilium is away) or `pending` (saved here, and not yet there).
- A connection that reaches a [space](people.md#using-spaces-from-a-client) may give `space` (its name, or `own`)
  to every core tool but those marked *personal*, and is listed those marked *with spaces*. A result from a space has
  `space`, and may have `author` and `caution`. `unavailable` has a sentence for each space that did not open.
"""


def reference() -> str:
    lines = [_OPENING]
    for heading, raw in (("Core", False), ("Raw Trilium tools", True)):
        lines += [
            f"## {heading}\n",
            *(line for tool in with_raw_tools() if tool.raw == raw for line in _described(tool)),
        ]
    return "\n".join(lines)


def _described(tool: Tool) -> Iterator[str]:
    yield f"### {tool.name}\n"
    marks = {
        tool.tool_class: True,
        "lean": tool.lean is not None,
        "research": tool.research,
        "personal": not (tool.takes_space or tool.raw),
        "with spaces": tool.for_spaces,
        "unlisted": tool.hidden,
    }
    yield f"*{', '.join(mark for mark, applies in marks.items() if applies)}.* {tool.description}\n"
    if tool.parameters:
        yield f"{_fields(object_schema(tool.parameters.values()))}\n"
    if not tool.raw and (fields := _type(result_schema(tool)).strip()) != "(object)":
        yield f"Returns {fields}\n"


def _fields(schema: Schema) -> str:
    required = schema.get("required", ())
    return ", ".join(
        (f"**`{name}`**" if name in required else f"`{name}`") + _type(each)
        for name, each in schema["properties"].items()
    )


def _type(schema: Schema) -> str:
    default = f" = {str(schema['default']).lower()}" if "default" in schema else ""
    if words := schema.get("enum", [schema["const"]] if "const" in schema else []):
        return (
            f" ({' | '.join(each if isinstance(each, str) else json.dumps(each) for each in words)}){default}"
        )
    if "anyOf" in schema:
        return " " + " or ".join(_type(each).strip() or "(string)" for each in schema["anyOf"])
    if isinstance(values := schema.get("additionalProperties"), dict):
        return f" {{`*`{_type(values)}}}"
    if "items" in schema:
        return f" [{_type(schema['items']).strip() or 'string'}]"
    if "properties" in schema:
        return f" {{{_fields(schema)}}}"
    kind = schema.get("format") or schema.get("type", "object")
    return ("" if kind == "string" else f" ({kind})") + default


if __name__ == "__main__":
    sys.stdout.buffer.write(reference().encode())
