"""`brainllm` with no command."""

from typing import Annotated

import typer

from app import about
from app.cli.options import EnvFile, Mode, Url, User, chosen_person

_HOSTED = ("attach", "backup", "call", "context", "export", "import", "save", "setup")
_PERSONAL = (*_HOSTED, "restore", "token")


def default(
    context: typer.Context,
    env_file: EnvFile = None,
    url: Url = None,
    user: User = None,
    mode: Mode = None,
    version: Annotated[bool, typer.Option("--version", help="Show the version and exit.")] = False,
) -> None:
    if version:
        print(about.NAME, about.VERSION)
        raise typer.Exit
    if url and context.invoked_subcommand not in (None, *_HOSTED):
        raise typer.BadParameter(
            f"{context.invoked_subcommand} works only on this machine's brain.", param_hint="--url"
        )
    if user is not None and context.invoked_subcommand not in (None, *_PERSONAL):
        raise typer.BadParameter(f"it does not go before {context.invoked_subcommand}.", param_hint="--user")
    if context.invoked_subcommand is not None:
        if mode:
            raise typer.BadParameter(
                "it goes with no command, or after `setup` or `token create`.", param_hint="--mode"
            )
        return

    from app.settings import read_settings

    settings = read_settings(env_file)
    if settings.port is None or url or mode or user is not None:
        from app.mcp.stdio import serve_stdio

        # The plugin's URL is empty for the local brain.
        serve_stdio(settings, url or None, mode, chosen_person(context, settings, user))
    else:
        from app.http.server import ALL_INTERFACES, serve_http

        serve_http(settings, settings.host or ALL_INTERFACES, settings.port)


default.__doc__ = (
    f"{about.DESCRIPTION}\n\n"
    "With no command, it speaks MCP on stdin and stdout, or over HTTP on all interfaces when PORT is set."
)
