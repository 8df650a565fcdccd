"""`brainllm unlock`: a way in while strangers keep sign-in waiting."""

import time
from typing import Annotated

import typer

from app.cli.options import EnvFile, chosen_env_file
from auth.errors import Misconfigured


def unlock(
    context: typer.Context,
    address: Annotated[
        str, typer.Argument(metavar="ADDRESS", help="Your IP address, as the sign-in page shows it.")
    ],
    env_file: EnvFile = None,
) -> None:
    """Let one address sign in despite others' wrong attempts.

    It covers everyone at that address. Each still needs their password, and their one-time code if they have one.
    """
    from app.oauth.startup import explained
    from app.settings import load_settings
    from auth.sign_in.backoff import Backoff, checked_network

    settings = load_settings(chosen_env_file(context, env_file))
    database = settings.storage.sign_ins
    with explained():
        network = checked_network(address)
        if not database.exists():
            place, setting = (
                ("the database", "BRAINLLM_DATABASE_URL")
                if settings.database_url
                else (settings.data_dir, "BRAINLLM_DATA_DIR")
            )
            raise Misconfigured(
                f"There is no sign-in store in {place}.",
                f"Run this on the server, with the server's {setting}.",
            )
        database.prepare()
        with database.write() as db:
            Backoff(db, time.time(), network).trust()
    typer.echo(f"You can sign in from {network} now.")
