"""The `brainllm` command."""

import gc
import os
import sys
from pathlib import Path


def main() -> None:
    # Clients start us inside other people's projects, whose own `app` or `auth` may be on the path.
    sys.path.insert(0, str(Path(__file__).resolve().parent))
    # At the default of 700, a tenth of the start goes on collecting while the libraries load.
    gc.set_threshold(50_000)
    from app.hooks import is_hook

    if is_hook(sys.argv[1:]):  # typer is slow to load, and its status 2 for bad usage would erase the prompt
        from app.hooks.command import run_hook

        run_hook(sys.argv[1:])
    # An ASCII locale cannot spell most file names, and Python chooses their encoding only as it starts.
    if sys.getfilesystemencoding() == "ascii" and "utf8" not in sys._xoptions:
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    from app.cli import run

    run()


if __name__ == "__main__":
    main()
