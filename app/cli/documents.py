"""Reading documents at the end of a command that brought them in."""

import typer

from app.cli.options import printable
from app.cli.progress import progress_bar
from brain.caller import CLI
from brain.home import Home
from brain.store import EVERYTHING


def read_documents(home: Home) -> None:
    """Names those that cannot be searched, in whole or in part."""
    with progress_bar("Reading documents") as progress:
        tried = home.documents.catch_up(progress)
    for file in home.read(CLI, lambda view: view.documents.files(EVERYTHING)) if tried else ():
        if file.document in tried and file.remark:
            outcome = "" if file.pages else "Kept, but it cannot be searched. "
            typer.echo(printable(f"{file.title}: {outcome}{file.remark}"), err=True)
