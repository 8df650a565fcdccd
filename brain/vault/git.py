"""Git, by its own program. No hook runs, and the token travels only in the child's environment."""

import base64
import hashlib
import os
import re
import subprocess
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from brain.errors import Unavailable
from brain.formats.encoding import unicode_text
from brain.formats.text import Unreadable

Entries = dict[str, str]  # of regular files: path to object name

_SECONDS = 600
_NETWORK_SECONDS = 120
_STALE_LOCK_SECONDS = 30
_KEPT_VARIABLES = (
    "GIT_SSH",
    "GIT_SSL",
    "GIT_CONFIG_GLOBAL",
    "GIT_CONFIG_NOSYSTEM",
    "GIT_EXEC_PATH",
    "GIT_PROXY",
)
_SETTINGS = {
    "core.hooksPath": os.devnull,
    "core.autocrlf": "false",
    "core.fileMode": "false",
    "core.fsmonitor": "false",
    "core.longpaths": "true",
    "gc.autoDetach": "false",
    "maintenance.auto": "false",
    "protocol.ext.allow": "never",
    "http.lowSpeedLimit": "1",
    "http.lowSpeedTime": "30",
}


class Git:
    def __init__(
        self, folder: Path, environment: Mapping[str, str], remote: str | None, token: str | None
    ) -> None:
        self.folder = folder
        self._secrets = (
            [token, base64.b64encode(f"x-access-token:{token}".encode()).decode()] if token else []
        )
        self._inherited = {
            k: v for k, v in environment.items() if not k.startswith("GIT_") or k.startswith(_KEPT_VARIABLES)
        }
        self._header = {}
        if self._secrets and remote and remote.startswith("http"):
            self._header = {f"http.{remote}.extraHeader": f"Authorization: Basic {self._secrets[1]}"}

    def run(self, *arguments: str, stdin: IO[bytes] | None = None, network: bool = False) -> str:
        done = self._run(arguments, stdin, network)
        if done.returncode:
            said = " ".join(done.stderr.decode(errors="replace").split())[:400]
            for secret in self._secrets:
                said = said.replace(secret, "…")
            hint = (
                "Check BRAINLLM_GIT_REMOTE, and BRAINLLM_GIT_TOKEN for HTTPS, "
                "or BRAINLLM_GIT_SSH_KEY and BRAINLLM_GIT_KNOWN_HOSTS for SSH."
                if network
                else f"Check the repository in {self.folder}."
            )
            raise Unavailable("git_failed", f"git {arguments[0]} failed: {said}", hint)
        return os.fsdecode(done.stdout).removesuffix("\n")

    def ask(self, *arguments: str) -> str | None:
        """For questions to which a failure is the answer no."""
        done = self._run(arguments, None, False)
        return None if done.returncode else os.fsdecode(done.stdout).strip()

    def resolve(self, name: str | None) -> str | None:
        return self.ask("rev-parse", "--quiet", "--verify", f"{name}^{{object}}") if name else None

    def contains(self, commit: str | None, ancestor: str) -> bool:
        return commit is not None and self.ask("merge-base", "--is-ancestor", ancestor, commit) is not None

    def entries(self, tree: str | None) -> Entries:
        rows = (
            row.split("\t", 1)
            for row in (self.run("ls-tree", "-r", "-z", tree) if tree else "").split("\0")
            if row
        )
        return {path: about.rpartition(" ")[2] for about, path in rows if about.startswith("100")}

    def clear_stale_locks(self) -> None:
        """Those of a Git that was killed."""
        own = self.folder / ".git"
        for lock in (*own.glob("*.lock"), *own.glob("refs/**/*.lock")):
            if abs(time.time() - lock.stat().st_mtime) > _STALE_LOCK_SECONDS:
                lock.unlink(missing_ok=True)

    @contextmanager
    def objects(self) -> Iterator["Objects"]:
        pipes = subprocess.PIPE
        command, environment = ["git", "cat-file", "--batch"], self._environment(False)
        with subprocess.Popen(
            command, cwd=self.folder, env=environment, stdin=pipes, stdout=pipes, stderr=subprocess.DEVNULL
        ) as child:
            yield Objects(child)

    def _environment(self, network: bool) -> dict[str, str]:
        settings = _SETTINGS | {"safe.directory": self.folder.as_posix()} | (self._header if network else {})
        given = {"GIT_TERMINAL_PROMPT": "0", "LC_ALL": "C", "GIT_CONFIG_COUNT": str(len(settings))}
        # Or Git would find a repository further up, should this one's be gone.
        given["GIT_CEILING_DIRECTORIES"] = str(self.folder.resolve().parent)
        for number, (name, value) in enumerate(settings.items()):
            given |= {f"GIT_CONFIG_KEY_{number}": name, f"GIT_CONFIG_VALUE_{number}": value}
        return self._inherited | given

    def _run(
        self, arguments: tuple[str, ...], stdin: IO[bytes] | None, network: bool
    ) -> subprocess.CompletedProcess[bytes]:
        try:
            return subprocess.run(
                ["git", *arguments],
                cwd=self.folder,
                env=self._environment(network),
                stdin=stdin or subprocess.DEVNULL,
                capture_output=True,
                timeout=_NETWORK_SECONDS if network else _SECONDS,
                start_new_session=True,  # with no terminal, ssh cannot stop to ask
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            cause = getattr(error, "strerror", None) or "it took too long"
            raise Unavailable(
                "git_failed",
                f"git {arguments[0]} could not run: {cause}.",
                "The vault needs Git 2.31 or newer on PATH.",
            ) from None


class Objects:
    def __init__(self, child: "subprocess.Popen[bytes]") -> None:
        assert child.stdin and child.stdout
        self._in, self._out = child.stdin, child.stdout

    def read(self, name: str) -> bytes:
        self._in.write(f"{name}\n".encode())
        self._in.flush()
        about = self._out.readline().split()
        if len(about) != 3:
            raise Unavailable(
                "git_failed",
                f"The vault's repository lacks the object {name}.",
                "Delete its .git folder to start a new one.",
            )
        return self._out.read(int(about[2]) + 1)[:-1]


class Snapshot:
    """A tree's files."""

    def __init__(self, objects: Objects, entries: Entries) -> None:
        self.entries = entries
        self.paths = list(entries)
        self._objects = objects

    def read(self, path: str) -> bytes:
        if path not in self.entries:
            raise Unreadable("It is missing.")
        return self._objects.read(self.entries[path])

    def text(self, path: str) -> str:
        return unicode_text(self.read(path))


def object_name(data: bytes) -> str:
    return hashlib.sha1(b"blob %d\0" % len(data) + data, usedforsecurity=False).hexdigest()


class Commits:
    """Any number of commits, made by one run of fast-import. They touch no branch and no file."""

    REF = "refs/brainllm/next"

    def __init__(self, git: Git, parent: str | None, entries: Entries) -> None:
        self.entries = dict(entries)
        self._git = git
        self._parent = parent
        self._stream = tempfile.TemporaryFile()  # noqa: SIM115 - closed by `finish`
        self._stream.write(f"reset {self.REF}\n".encode() + (f"from {parent}\n".encode() if parent else b""))
        self._count = 0

    def add(
        self,
        message: str,
        author: str,
        seconds: float,
        files: Mapping[str, bytes | str | None],
        merge: str | None = None,
    ) -> None:
        """A file is its bytes, an object's name, or None to remove it. A commit that changes nothing is left out."""
        names = {path: object_name(each) if isinstance(each, bytes) else each for path, each in files.items()}
        changed = [path for path, name in names.items() if self.entries.get(path) != name]
        if not (changed or merge):
            return
        write, who = self._stream.write, one_line(re.sub("[<>]", " ", author)) or "client"
        write(f"commit {self.REF}\nauthor {who} <brainllm@localhost> {max(int(seconds), 0)} +0000\n".encode())
        write(f"committer BrainLLM <brainllm@localhost> {int(time.time())} +0000\n".encode())
        write(_counted(message.encode()) + (f"merge {merge}\n".encode() if merge else b""))
        for path in sorted(changed, key=lambda each: names[each] is not None):
            content, name = files[path], names[path]
            if name is None:
                del self.entries[path]
                write(b"D " + _quoted(path) + b"\n")
            else:
                self.entries[path] = name
                is_new = isinstance(content, bytes)
                write(f"M 100644 {'inline' if is_new else name} ".encode() + _quoted(path) + b"\n")
                write(_counted(content) if isinstance(content, bytes) else b"")
        self._count += 1

    def finish(self) -> str | None:
        """The last commit."""
        with self._stream as stream:
            if not self._count:
                return self._parent
            stream.seek(0)
            self._git.run("fast-import", "--quiet", "--force", stdin=stream)
        return self._git.resolve(self.REF)


def one_line(text: str) -> str:
    """For a commit's message or author, which `git log` prints to a terminal as it is."""
    return " ".join("".join(each if each.isprintable() else " " for each in text).split())


def _counted(data: bytes) -> bytes:
    return b"data %d\n%b\n" % (len(data), data)


def _quoted(path: str) -> bytes:
    return b'"' + re.sub(rb'["\\\x00-\x1f]', lambda found: b"\\%03o" % found[0][0], os.fsencode(path)) + b'"'
