"""What was acknowledged is there afterwards: real processes, real clients, real kills."""

import os
import re
import signal

import anyio
import pytest

from tests.support import needs
from tests.support.server import COMMAND, ServerProcess, call, http_client, stdio_client

pytestmark = pytest.mark.anyio

BODY = "Ines keeps bees on the roof.\n\n- `List<String>` reads back as written\n- so does a < b, and 蜂"


async def remember(client):
    return (await call(client, "remember", kind="user", title="Beekeeping", body=BODY))["noteId"]


async def assert_remembered(client, note_id):
    found = await call(client, "recall", query="who keeps bees?")
    assert found["results"][0]["id"] == note_id
    (note,) = (await call(client, "read", ids=[note_id]))["notes"]
    assert BODY in note["content"]


async def test_a_note_written_over_http_survives_a_kill(tmp_path):
    with ServerProcess(tmp_path) as first:
        async with http_client(first.url) as client:
            note_id = await remember(client)
            first.kill()
    with ServerProcess(tmp_path, port=first.port) as second:
        async with http_client(second.url) as client:
            await assert_remembered(client, note_id)


async def test_a_note_written_over_stdio_survives_a_kill(tmp_path):
    needs.posix()
    pid_file = tmp_path / "pid"
    # The SDK does not tell which process it started, so a shell notes its id and then becomes the server.
    command = ["sh", "-c", 'echo $$ > "$0" && exec "$@"', str(pid_file), *COMMAND]
    async with stdio_client(tmp_path, command=command) as client:
        note_id = await remember(client)
        os.kill(int(pid_file.read_text(encoding="utf-8")), signal.SIGKILL)
    async with stdio_client(tmp_path, mode="legacy") as client:
        await assert_remembered(client, note_id)


async def test_two_processes_append_to_one_note_and_lose_nothing(tmp_path):
    async def append(url, writer, note_id):
        async with http_client(url) as client:
            for number in range(100):
                await call(client, "revise", noteId=note_id, body=f"Entry {writer}{number}.")

    # Both start before either is waited for, so they also race to build the brain.
    starting = ServerProcess(tmp_path), ServerProcess(tmp_path)
    with starting[0] as one, starting[1] as other:
        async with http_client(one.url) as client:
            note_id = await remember(client)
            async with anyio.create_task_group() as writers:
                writers.start_soon(append, one.url, "a", note_id)
                writers.start_soon(append, other.url, "b", note_id)
            (note,) = (await call(client, "read", ids=[note_id]))["notes"]

    entries = re.findall(r"Entry (\w+)\.", note["content"])
    assert len(entries) == 200
    for writer in "ab":
        assert [entry for entry in entries if entry[0] == writer] == [f"{writer}{n}" for n in range(100)]
