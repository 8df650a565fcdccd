"""`brainllm serve`."""

from typing import Annotated

import typer

from app.cli.options import EnvFile, chosen_env_file


def serve(
    context: typer.Context,
    host: Annotated[
        str | None,
        typer.Option(metavar="H", help="Address to listen on. Default: BRAINLLM_HOST, else 127.0.0.1."),
    ] = None,
    port: Annotated[
        int | None,
        typer.Option(metavar="N", min=0, max=65535, help="Port to listen on. Default: PORT, else 8000."),
    ] = None,
    env_file: EnvFile = None,
) -> None:
    """Serve MCP over HTTP."""
    from app.http.server import serve_http
    from app.settings import read_settings

    settings = read_settings(chosen_env_file(context, env_file))
    default_host, default_port = settings.serve_address
    serve_http(settings, host or default_host, default_port if port is None else port)
