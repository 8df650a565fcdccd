import os
import subprocess
import sys
from pathlib import Path

import pytest

from brain.capped import Cancelled, run_capped
from brain.errors import BrainError

CAPS = {"seconds": 60, "megabytes": 200}


def test_a_function_runs_elsewhere_without_the_servers_secrets(monkeypatch):
    monkeypatch.setenv("MCP_AUTH_TOKEN", "hush")
    assert run_capped("os:getpid", **CAPS) != os.getpid()
    assert run_capped("os:getenv", "MCP_AUTH_TOKEN", **CAPS) is None
    assert run_capped("builtins:bytes.upper", b"a" * 3_000_000, **CAPS) == b"A" * 3_000_000


@pytest.mark.parametrize(
    ("call", "caps", "code"),
    [
        (("time:sleep", 600), {"seconds": 0.2}, "too_slow"),
        (("os:abort",), {}, "crashed"),
        (("builtins:int", "the file's text"), {}, "crashed"),
        (("brain.formats.encoding:checked_encoding", "none"), {}, "invalid_value"),
        *[(("builtins:bytearray", 300 * 2**20), {}, "too_large")] * (sys.platform == "linux"),
    ],
)
def test_whatever_goes_wrong_is_a_plain_error(call, caps, code):
    with pytest.raises(BrainError) as caught:
        run_capped(*call, **CAPS | caps)
    assert caught.value.code == code
    assert "file's text" not in caught.value.detail


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has the setting")
def test_the_child_is_the_first_to_go_when_memory_runs_out():
    assert run_capped("pathlib:Path.read_bytes", Path("/proc/self/oom_score_adj"), **CAPS) == b"1000\n"


def test_it_can_be_cancelled():
    with pytest.raises(Cancelled):
        run_capped("time:sleep", 600, **CAPS, is_cancelled=lambda: True)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_the_child_ends_when_its_parent_is_killed(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    holder = f"held = open({str(pipe)!r}, 'w'); import time; time.sleep(3600)"
    script = f"from brain.capped import run_capped; run_capped('builtins:exec', {holder!r}, **{CAPS})"
    with subprocess.Popen([sys.executable, "-c", script]) as parent, pipe.open("rb") as held:
        parent.kill()
        assert held.read() == b""  # returns only when the child has gone
