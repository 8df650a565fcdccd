"""Transcripts as coding agents write them."""

import json
import subprocess
import time
from datetime import UTC, datetime
from uuid import uuid4


def git(folder, *arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    subprocess.run(["git", "-C", folder, *identity, *arguments], check=True, capture_output=True)


def repository(folder, remote=None):
    folder.mkdir(parents=True)
    git(folder, "init", "-q")
    if remote:
        git(folder, "remote", "add", "origin", remote)
    return folder


def write_lines(path, *lines):
    with path.open("a", encoding="utf-8") as file:
        file.writelines(json.dumps(line) + "\n" for line in lines)
    return path


class ClaudeSession:
    """Each line follows the one before it, unless it names its `parentUuid`. Methods give the line's uuid."""

    def __init__(self, folder, cwd):
        self.id, self.cwd, self.last, self.at = str(uuid4()), str(cwd), None, datetime.now(UTC)
        self.path = folder / f"{self.id}.jsonl"

    def line(self, kind, **fields):
        time.sleep(0.001)  # no two lines share a time
        self.at = datetime.now(UTC)
        line = {"type": kind, "uuid": str(uuid4()), "parentUuid": self.last, "sessionId": self.id}
        line |= {"cwd": self.cwd, "timestamp": self.at.isoformat(timespec="milliseconds"), **fields}
        write_lines(self.path, line)
        self.last = line["uuid"]
        return self.last

    def user(self, content, **fields):
        return self.line("user", message={"role": "user", "content": content}, **fields)

    def assistant(self, content, **fields):
        blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
        return self.line("assistant", message={"role": "assistant", "content": blocks}, **fields)

    def turn(self, prompt, reply, **fields):
        self.user(prompt, **fields)
        return self.assistant(reply)
