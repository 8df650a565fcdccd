"""Everything that a program or prompt can rely on, as facts. Running this adds today's to surface.json."""

import json
import tempfile
from contextlib import closing
from pathlib import Path

import typer.main

from app.cli import cli
from app.http.application import Application
from app.http.middleware.probes import PROBE_PATHS
from app.runtime import open_toolbox
from app.settings import NAMES, Settings
from app.toolkit.results import result_schema
from app.toolkit.schema import object_schema
from app.tools.catalogue import with_raw_tools

FILE = Path(__file__).with_name("surface.json")
_UNBOUNDED = 10**18


def _schema(name, schema, required=False):
    """Each fact is a limit that may only rise: None for one that must merely exist."""
    yield f"{name}: {schema['type']}", None
    if not required:
        yield f"{name} may be left out", None
    if "default" in schema:
        yield f"{name} defaults to {schema['default']}", None
    yield from ((f"{name} may be {value}", None) for value in schema.get("enum", ()))
    if schema["type"] == "string" and "enum" not in schema:
        yield f"{name} may be any {schema.get('format', 'text')}", None
    bounds = {"integer": ("minimum", "maximum"), "array": ("minItems", "maxItems")}.get(schema["type"])
    if bounds:
        yield (
            f"{name}, its least negated",
            -schema.get(bounds[0], -_UNBOUNDED if schema["type"] == "integer" else 0),
        )
        yield f"{name}, its most", schema.get(bounds[1], _UNBOUNDED)
    if "items" in schema:
        yield from _schema(f"{name}[]", schema["items"], required=True)
    if "properties" in schema:
        yield f"{name}, its required fields negated", -len(schema.get("required", ()))
        for field, each in schema["properties"].items():
            yield from _schema(f"{name}.{field}", each, field in schema.get("required", ()))


def _result(name, schema):
    for each in schema.get("anyOf", [schema]):
        yield f"{name}: {each.get('type', 'anything')}", None
        if "items" in each:
            yield from _result(f"{name}[]", each["items"])
        if isinstance(each.get("additionalProperties"), dict):
            yield from _result(f"{name}.*", each["additionalProperties"])
        for field, inner in each.get("properties", {}).items():
            yield from _result(f"{name}.{field}", inner)
        yield from ((f"{name}.{field} is always there", None) for field in each.get("required", ()))


def _command(name, command):
    yield name, None
    yield from (
        (f"{name} {option}", None)
        for parameter in command.params
        for option in parameter.opts + parameter.secondary_opts
    )
    for word, each in getattr(command, "commands", {}).items():
        yield from _command(f"{name} {word}", each)


def facts():
    found = {f"setting {name}": None for name in NAMES} | {f"route {path}": None for path in PROBE_PATHS}
    for tool in with_raw_tools():
        found |= _schema(tool.name, object_schema(tool.parameters.values()), required=True)
        found |= {} if tool.raw else dict(_result(f"{tool.name} returns result", result_schema(tool)))
        found[f"{tool.name} is {tool.tool_class}"] = None
        found |= {f"{tool.name} is in lean mode": None} if tool.lean is not None else {}
    found |= _command("brainllm", typer.main.get_command(cli))
    with tempfile.TemporaryDirectory() as folder:
        settings = Settings(data_dir=Path(folder), owner_password="a long enough password")
        with closing(Application(settings, open_toolbox(settings), "127.0.0.1", 8000)) as application:
            for route in application._app.routes:
                found |= {
                    f"route {method} {route.path}": None
                    for method in getattr(route, "methods", None) or ["ANY"]
                }
    return found


def broken(promised):
    today = facts()
    return [
        fact
        for fact, limit in promised.items()
        if fact not in today or (limit is not None and today[fact] < limit)
    ]


if __name__ == "__main__":
    recorded = json.loads(FILE.read_text(encoding="utf-8")) if FILE.exists() else {}
    # What was once promised stays, so that running this cannot bless a break.
    kept = {fact: recorded[fact] for fact in broken(recorded)}
    FILE.write_text(json.dumps(facts() | kept, indent=0, sort_keys=True) + "\n", encoding="utf-8")
