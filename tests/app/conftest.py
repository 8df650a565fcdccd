import io
import os
import subprocess
import threading
from unittest import mock

import pytest

from app.cli import run
from app.transfers import work
from tests.support.server import environment, serving


@pytest.fixture(scope="module")
def anyio_backend():
    return "asyncio"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """A server with a bearer token and no other setting, shared by the tests of one file."""
    with serving(tmp_path_factory.mktemp("brain")) as served:
        yield served


@pytest.fixture
def command(monkeypatch, capsys):
    """As `run_command`, but inside the test's process, which saves a second of imports each time."""

    def invoke(data_dir, *arguments, stdin="", **settings):
        with (
            monkeypatch.context() as patch,
            mock.patch.dict(os.environ, environment(data_dir, **settings), clear=True),
        ):
            patch.setattr("sys.argv", ["brainllm", *map(str, arguments)])
            patch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(stdin.encode()), encoding="utf-8"))
            capsys.readouterr()
            with pytest.raises(SystemExit) as ending:
                run()
        return subprocess.CompletedProcess(arguments, ending.value.code, *capsys.readouterr())

    return invoke


@pytest.fixture
def held(monkeypatch):
    """Imports wait until it is set."""
    go, real = threading.Event(), work.run_import
    monkeypatch.setattr(work, "run_import", lambda *arguments: go.wait(60) and real(*arguments))
    yield go
    go.set()
