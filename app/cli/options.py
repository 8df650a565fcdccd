"""Options that the commands share."""

from pathlib import Path
from typing import Annotated

import typer

EnvFile = Annotated[
    Path | None,
    typer.Option(
        "--env-file", metavar="FILE", help="Read settings from this file. The environment wins over it."
    ),
]


def chosen_env_file(context: typer.Context, env_file: Path | None) -> Path | None:
    """`--env-file` may stand before or after the command's name."""
    before = context.find_root().params.get("env_file")
    return env_file or (Path(before) if before else None)
