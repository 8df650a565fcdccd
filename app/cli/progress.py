"""Progress of long work, on stderr."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_LINES = 10  # in a log file, where a bar cannot redraw itself


@contextmanager
def progress_bar(what: str) -> Iterator[Callable[[int, int], None]]:
    """Gives a function of how many are done, and of how many. Nothing shows until it is called."""
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    console = Console(stderr=True)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task(what, visible=False)
        shown = -1

        def report(done: int, total: int) -> None:
            nonlocal shown
            bar.update(task, completed=done, total=total, visible=True)
            if not console.is_terminal and (step := done * _LINES // max(total, 1)) != shown:
                shown = step
                print(f"{what}: {done:,} of {total:,}", file=sys.stderr)

        yield report
