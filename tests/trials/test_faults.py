"""The machine fails under a running server. Trilium and Git fail in tests/brain/trilium and vault."""

import json
import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from brain.errors import BrainError
from tests.app.backups.test_people import Server, peopled
from tests.support import needs
from tests.support.brain import IDENTITY
from tests.support.server import COMMAND, ServerProcess, call, environment, run_command, stdio_client

TEA = {"kind": "user", "title": "Tea", "body": "Oolong."}


def test_a_full_disk_refuses_writes_serves_reads_and_clears_without_a_restart(tmp_path):
    if sys.platform != "linux":
        needs.missing("needs Linux, to limit a running process's files")
    import resource

    with ServerProcess(tmp_path) as server:
        note = server.tool("remember", **TEA).json()["noteId"]
        usual = resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(
            server.process.pid,
            resource.RLIMIT_FSIZE,
            (50_000, usual[1]),
        )
        for tool, arguments in (("revise", {"noteId": note, "body": "Lost " * 9000}), ("backup", {})):
            refused = server.tool(tool, **arguments)
            assert refused.status_code == 503 and "free space" in refused.json()["hint"]
        assert server.tool("read", ids=[note]).json()["notes"][0]["content"] == "Oolong."
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, usual)
        assert server.tool("revise", noteId=note, body="Kept.").json()["version"] == 2
        assert server.http.get("/ready").status_code == 200
    assert run_command(tmp_path, "doctor").returncode == 0


@pytest.mark.parametrize("lose", [Path.unlink, lambda file: file.write_bytes(b"not a database" * 100)])
def test_a_restore_that_fills_the_disk_leaves_a_lost_brain_missing_and_not_empty(tmp_path, lose):
    if sys.platform != "linux":
        needs.missing("needs Linux, to limit a process's files")
    server = Server(tmp_path)
    ann = peopled(server).ann
    with server.opened(ann) as home:
        live = home.store.database.path
    backup = Path(run_command(tmp_path, "backup", "--user", "Ann").stdout.strip())
    with closing(sqlite3.connect(backup)) as grown, grown:
        grown.execute("INSERT INTO state VALUES ('padding', ?)", (json.dumps("x" * 4_000_000),))
    lose(live)
    arguments = "restore", str(backup), "--user", "Ann"
    limited = ["prlimit", "--fsize=2000000", *COMMAND, *arguments]
    failed = subprocess.run(limited, env=environment(tmp_path), capture_output=True, text=True)
    assert failed.returncode == 1 and "free space" in failed.stderr
    with pytest.raises(BrainError, match="missing"):
        server.titles(ann)
    assert run_command(tmp_path, *arguments).returncode == 0 and server.titles(ann) == {"Walrus"}


@pytest.mark.anyio
async def test_a_read_only_data_directory_is_explained_and_clears_without_a_restart(tmp_path):
    needs.posix()
    run_command(tmp_path, "call", "remember", json.dumps(TEA))
    # Modes bind root only once it has given up the right to ignore them.
    unprivileged = [needs.program("setpriv"), "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    (tmp_path / "brain.db").chmod(0o400)
    tmp_path.chmod(0o500)
    try:
        async with stdio_client(tmp_path, command=[*unprivileged, *COMMAND]) as client:
            refused = await client.call_tool("remember", TEA | {"title": "Cake"})
            assert refused.is_error and "permissions" in refused.content[0].text
            tmp_path.chmod(0o700)
            (tmp_path / "brain.db").chmod(0o600)
            assert (await call(client, "remember", **TEA | {"title": "Cake"}))["action"] == "created"
    finally:
        tmp_path.chmod(0o700)


@pytest.mark.anyio
async def test_a_damaged_database_is_explained_and_restored(tmp_path):
    run_command(tmp_path, "call", "remember", json.dumps(TEA))
    backup = run_command(tmp_path, "backup").stdout.strip()
    with (tmp_path / "brain.db").open("r+b") as file:
        file.seek(4096)
        file.write(b"\xa5" * (os.fstat(file.fileno()).st_size - 4096))
    async with stdio_client(tmp_path) as client:
        refused = await client.call_tool("recall", {"query": "tea"})
        assert refused.is_error and "brainllm restore" in refused.content[0].text
        assert run_command(tmp_path, "doctor").returncode == 1
        assert run_command(tmp_path, "restore", backup).returncode == 0
        assert (await call(client, "recall", query="tea"))["results"]


def test_doctor_finds_and_rebuilds_a_damaged_index(brain):
    brain.remember(**TEA)
    with closing(sqlite3.connect(brain.data_dir / "brain.db")) as connection, connection:
        connection.execute("DELETE FROM search_chunks")
    done = run_command(brain.data_dir, "doctor")
    assert done.returncode == 1 and "--rebuild-index" in done.stdout
    assert run_command(brain.data_dir, "doctor", "--rebuild-index").returncode == 0
    assert brain.recall(query="oolong")["results"]


@pytest.mark.parametrize("days", [-400, -1, 3650])
def test_a_clock_that_jumps_and_returns_loses_nothing(any_brain, days):
    brain = any_brain
    thread = brain.remember(kind="thread", title="Kiln", goal="Fire it.")["noteId"]
    note = brain.note("Tea", "Step 0.")
    for step, jump in enumerate((0, days, -days), 1):
        brain.advance(days=jump)
        brain.start()
        brain.revise(noteId=note, body=f"Step {step}.")
        brain.close(summary=f"Step {step}.", identity=IDENTITY, force=True, backup=False)
    brain.advance(days=1)
    assert all(f"Step {step}." in brain.content(note) for step in range(4))
    assert [each["version"] for each in brain.history(noteId=note)["changes"]] == [4, 3, 2, 1]
    assert brain.maintain(deep=True)["seals"]["broken"] == 0 and brain.home.disagreements() == []
    if brain.stored(thread).label("status") != "active":  # it aged while the clock was ahead
        assert brain.withdraw(noteId=thread)["status"] == "active"
