"""Options that the commands share."""

from pathlib import Path
from typing import Annotated

import typer

from brain.caller import ClientMode

Encoding = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="Of text that is not Unicode, such as cp1251. Default: Windows-1252."),
]
EnvFile = Annotated[
    Path | None,
    typer.Option(
        "--env-file", metavar="FILE", help="Read settings from this file. The environment wins over it."
    ),
]
Mode = Annotated[
    ClientMode | None,
    typer.Option(
        case_sensitive=False, help="List this client the everyday tools (lean), or all of them (core)."
    ),
]
Url = Annotated[
    str | None,
    typer.Option("--url", metavar="URL", help="Use this hosted brain, with the token in MCP_AUTH_TOKEN."),
]


def chosen_url(context: typer.Context, url: str | None) -> str | None:
    """Like `--env-file`, it may stand before the command's name."""
    return url or context.find_root().params.get("url")


def chosen_env_file(context: typer.Context, env_file: Path | None) -> Path | None:
    """`--env-file` may stand before or after the command's name."""
    before = context.find_root().params.get("env_file")
    return env_file or (Path(before) if before else None)


def printable(text: str) -> str:
    """Words from a server or a file must not control the terminal."""
    return "".join(char if char.isprintable() else "?" for char in text)
