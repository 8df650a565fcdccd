"""What each hook costs, as a share of a stdio start. They are run in turns, so that load sways all alike."""

import json
import os
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

import httpx

ROUNDS = 5
TOOL_CALLS = 2000  # in the transcript, of 5,000 characters each
_COMMAND = [sys.executable, str(Path(__file__).parents[1] / "brainllm.py")]
_CLIENT = {
    "protocolVersion": "2025-06-18",
    "capabilities": {},
    "clientInfo": {"name": "bench", "version": "1"},
}
_FACT = {
    "kind": "information",
    "domain": "shop",
    "title": "Staging",
    "body": "The staging database is on port 6543.",
}


def _answer(arguments: list[str], given: object, environment: dict[str, str], expected: str = "") -> float:
    """Seconds until the first line of output, or the end."""
    began, pipe = time.perf_counter(), subprocess.PIPE
    with subprocess.Popen(
        [*_COMMAND, *arguments], stdin=pipe, stdout=pipe, env=environment, text=True
    ) as process:
        assert process.stdin and process.stdout
        print(json.dumps(given), file=process.stdin, flush=True)
        if arguments:
            process.stdin.close()
        line = process.stdout.readline()
        seconds = time.perf_counter() - began
    assert expected in line, line
    return seconds


def _add(transcript: Path, count: int, content: object) -> None:
    line = {
        "type": "user",
        "sessionId": "s",
        "timestamp": datetime.now(UTC).isoformat(),
        "message": {"content": content},
    }
    with transcript.open("a", encoding="utf-8") as file:
        for _ in range(count):
            name = os.urandom(8).hex()
            print(json.dumps(line | {"uuid": name, "parentUuid": "earlier"}), file=file)


@contextmanager
def _server(environment: dict[str, str]) -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command, quiet = [*_COMMAND, "serve", "--host", "127.0.0.1", "--port", str(port)], subprocess.DEVNULL
    with subprocess.Popen(command, env=environment, stdout=quiet, stderr=quiet) as server:
        try:
            with httpx.Client(transport=httpx.HTTPTransport(retries=7)) as http:
                http.get(f"http://127.0.0.1:{port}/health", timeout=60)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.terminate()


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        ours = {
            "BRAINLLM_DATA_DIR": folder,
            "BRAINLLM_EMBEDDING_MODEL": "off",
            "MCP_AUTH_TOKEN": os.urandom(16).hex(),
        }
        environment = {"PATH": os.environ["PATH"], "HOME": folder, **ours}
        subprocess.run(["git", "init", "-q", folder], check=True)
        _answer(["call", "remember", "-"], _FACT, environment, "noteId")
        transcript = Path(folder) / "session.jsonl"
        _add(transcript, TOOL_CALLS, [{"type": "tool_result", "content": "x" * 5000}])
        with _server(environment) as url:
            times: dict[str, list[float]] = {}
            for turn in range(ROUNDS):
                start = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": _CLIENT}
                asked = {
                    "session_id": str(turn),
                    "cwd": folder,
                    "prompt": "Which port is the staging database on?",
                }
                own = {"session_id": "s", "cwd": folder, "transcript_path": str(transcript)}
                _add(transcript, 1, f"Turn {turn}")
                runs: dict[str, tuple[list[str], object, str]] = {
                    "stdio start": ([], start, "result"),
                    "session-start": (["hook", "session-start"], asked, "hand-off"),
                    "prompt, silent": (["hook", "prompt"], asked | {"prompt": "Fix the failing test"}, ""),
                    "prompt, with a passage": (["hook", "prompt"], asked, "6543"),
                    "prompt --url": (["hook", "prompt", "--url", url], asked, "6543"),
                    "stop": (["hook", "stop"], own, ""),
                }
                for name, (arguments, given, expected) in runs.items():
                    times.setdefault(name, []).append(_answer(arguments, given, environment, expected))
    for name, each in times.items():
        share = statistics.median(one / base for one, base in zip(each, times["stdio start"], strict=True))
        print(f"{name:24} {statistics.median(each) * 1000:6.0f} ms  {share:.2f}")


if __name__ == "__main__":
    main()
