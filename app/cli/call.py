"""`brainllm call`."""

import json
import sys
from contextlib import closing
from typing import Annotated, Any

import typer

from app.cli.options import EnvFile, chosen_env_file
from brain.errors import BrainError

_EXAMPLE = """For example: brainllm call recall '{"query": "tea"}'"""


def call(
    context: typer.Context,
    tool: Annotated[str, typer.Argument(metavar="TOOL", help="The tool's name, such as recall.")],
    arguments: Annotated[
        str,
        typer.Argument(
            metavar="[JSON]", help="Its arguments as a JSON object, or - to read them from stdin."
        ),
    ] = "{}",
    env_file: EnvFile = None,
) -> None:
    """Run one tool and print its result.

    The exit status is 1 when the result is an error.
    """
    from app.runtime import open_toolbox
    from app.settings import read_settings
    from brain.caller import CLI

    parsed = _parse(sys.stdin.buffer.read() if arguments == "-" else arguments)
    with closing(open_toolbox(read_settings(chosen_env_file(context, env_file)))) as toolbox:
        reply = toolbox.call(CLI, tool, parsed)
    if reply.fault is not None:
        from app.logs import configure_logs, log_fault

        configure_logs()
        log_fault(reply.fault)
    print(reply.text)
    if reply.error is not None:
        raise typer.Exit(1)


def _parse(text: str | bytes) -> dict[str, Any]:
    try:
        parsed = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise BrainError("invalid_json", f"The arguments are not valid JSON: {error}.", _EXAMPLE) from error
    if not isinstance(parsed, dict):
        raise BrainError("invalid_json", "The arguments must be one JSON object.", _EXAMPLE)
    return parsed
