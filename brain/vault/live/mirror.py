"""The live vault: when a round runs, and the exchange with the remote. Neither ever holds up a write."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from filelock import FileLock, Timeout

from brain.caller import SYSTEM, Caller
from brain.errors import BrainError, Unavailable
from brain.formats.sources import open_source
from brain.home import Home
from brain.status import FollowerStatus, VaultStatus
from brain.store import During, Store
from brain.store.transaction import AMENDED
from brain.vault import naming
from brain.vault.git import Git
from brain.vault.live import history, worktree
from brain.vault.live.cycle import REMOTE_REF, TOOL, Cycle, State, refuse_foreign
from brain.vault.sidecar import trilium_root
from brain.vault.to_files import Writer
from brain.vault.tree import Tree
from brain.worker import Worker

ROUND_SECONDS = 2.0
REMOTE_SECONDS = 30.0
_PATIENCE_SECONDS = 300
_TRIES = 3
_MOST_CLAIMS = 300_000
_MOST_PROBLEMS = 50
_MOST_EXCLUDED = 100  # paths on one command line
_ADDRESS = "vault_remote"  # of the remote that REMOTE_REF came from
_TROUBLES = {
    "files": "vault_trouble",
    "remote": "vault_remote_trouble",
}  # in the brain, for any process to report


@dataclass(frozen=True)
class VaultSettings:
    folder: Path
    remote: str | None = None
    token: str | None = field(default=None, repr=False)
    private: bool = False
    environment: Mapping[str, str] = field(default_factory=dict, repr=False)  # for Git


class Vault:
    def __init__(self, home: Home, settings: VaultSettings) -> None:
        self._home = home
        self._settings = settings
        self._git = Git(settings.folder, settings.environment, settings.remote, settings.token)
        self._lock = FileLock(home.data_dir / "vault.lock", mode=0o600)
        self._claims: dict[str, str | None] = {}
        self._files = Worker(
            "brainllm-vault", lambda: self._noting("files", self._background_round), ROUND_SECONDS
        )
        self._remote = Worker("brainllm-git", lambda: self._noting("remote", self._exchange), REMOTE_SECONDS)
        self._opened_at = self._last_change()

    def start(self) -> None:
        """What was edited while no server ran is in before the first call."""
        if self._home.read(SYSTEM, State.of).head:
            self._round_in_passing(0)
        self._files.wake()

    def synchronise(self) -> None:
        self._noting("files", self._round)
        if self._settings.remote:
            self._noting("remote", self._exchange)

    def restart_history(self) -> None:
        """Drops every commit that the remote lacks. What the files then hold beyond the remote's becomes one commit."""
        git, address = self._git, self._settings.remote
        self._round()
        with self._lock.acquire(_PATIENCE_SECONDS):
            theirs = history.fetch(git, address)[1] if address else None
            now = self._home.clock.seconds()
            if theirs:
                self._home.read(SYSTEM, lambda view: history.graft(git, view, theirs, now))
                self._round()
            history.restart(git, theirs, now)
            self._round()
            history.prune(git)

    @contextmanager
    def restoring(self, backup: Store) -> Iterator[None]:
        """The backup learns what the files hold now. It would take their later changes for a person's edits."""
        self._round()
        with self._lock.acquire(_PATIENCE_SECONDS):
            with self._home.store.view(SYSTEM) as view, backup.transaction(SYSTEM, TOOL) as tx:
                replace(State.of(view), change=None, looked_at=[]).save(tx)
                for name in (_ADDRESS, *_TROUBLES.values()):
                    tx.set_state(name, view.state(name))
            yield
        with suppress(BrainError):  # `status` tells of it, and the next round tries again
            self._noting("files", self._round)

    def close(self) -> None:
        """A command that wrote something leaves the files current. The push waits for the next process."""
        self._remote.stop(0)
        self._files.stop()
        with suppress(Unavailable):  # the brain itself has failed, and its calls have said so
            if self._last_change() != self._opened_at:
                self._round_in_passing(5)

    def status(self, caller: Caller) -> FollowerStatus:
        with self._home.store.view(SYSTEM) as view:
            state, last = State.of(view), view.log.last_change()
            troubles = [trouble for name in _TROUBLES.values() if (trouble := view.state(name))]
        report: VaultStatus = {"pending": max(last - (state.change or 0), 0)}
        if not caller.grant.limited:  # Git's messages name files
            left = list(state.unreadable.values())
            if (more := len(left) - _MOST_PROBLEMS) > 0:
                left[_MOST_PROBLEMS:] = [f"And {more:,} more, which are listed as these are dealt with."]
            report |= {
                "problem": " ".join(troubles) or None,
                "unreadable": left or None,
            }
        if self._settings.remote and state.head and self._git.folder.is_dir():
            pushed = self._git.resolve(REMOTE_REF)
            report["unpushed"] = int(
                self._git.ask("rev-list", "--count", state.head, *([f"^{pushed}"] if pushed else [])) or 0
            )
        return {"vault": report}

    def disagreements(self) -> list[str]:
        """Notes whose changes are still on their way count for nothing."""
        if not (self._git.folder / naming.MARKER).exists():
            return []
        with self._lock.acquire(_PATIENCE_SECONDS), self._home.store.view(SYSTEM) as view:
            later = view.log.revisions(During(after_change=State.of(view).change or 0))
            tree, writer = Tree(open_source(self._git.folder)), Writer(view, private=self._settings.private)
            settled = writer.paths.keys() - {each.note_id for each in later} - set(view.state(AMENDED) or ())
            count = sum(not writer.is_written(view.require(note_id), tree) for note_id in settled)
        return [f"Notes that differ in the vault: {count}."] if count else []

    def _last_change(self) -> int:
        return self._home.read(SYSTEM, lambda view: view.log.last_change())

    def _noting(self, part: str, job: Callable[[], object]) -> None:
        try:
            job()
        except Timeout:
            raise  # another process is at it
        except Exception as error:
            if isinstance(error, OSError):
                detail = f"The vault in {self._git.folder} cannot be written ({error.strerror})."
                error = Unavailable("vault_failed", detail, "Check its permissions and free space.")
            said = (
                f"{error.detail} {error.hint}"
                if isinstance(error, BrainError)
                else f"The vault failed ({error!r})."
            )
            self._keep(_TROUBLES[part], said)
            raise error
        self._keep(_TROUBLES[part], None)

    def _keep(self, name: str, value: str | None) -> None:
        if self._home.read(SYSTEM, lambda view: view.state(name)) != value:
            with self._home.store.transaction(SYSTEM, TOOL) as tx:
                tx.set_state(name, value)

    def _background_round(self) -> None:
        try:
            worked = self._round_if_due(0)
        except Timeout:
            return  # another process is at it
        if self._settings.remote and not self._remote.failure and (worked or not self._remote.attempts):
            self._remote.wake()

    def _round_in_passing(self, wait: float) -> None:
        # `status` tells of a failure, and the next round catches up from the change log.
        with suppress(BrainError, Timeout):
            self._noting("files", lambda: self._round_if_due(wait))

    def _round(self) -> None:
        try:
            self._round_if_due(_PATIENCE_SECONDS)
        except Timeout as error:
            raise Unavailable("busy", "Another process is still writing the vault.", "Try again.") from error

    def _round_if_due(self, wait: float) -> bool:
        if not self._home.is_whole():
            return False
        with self._lock.acquire(wait):
            if not self._is_due(self._prepared()):
                return False
            self._git.clear_stale_locks()
            if len(self._claims) > _MOST_CLAIMS:
                self._claims.clear()
            for _ in range(_TRIES):
                with self._git.objects() as objects:
                    if Cycle(
                        self._home, self._git, objects, self._claims, private=self._settings.private
                    ).run():
                        self._git.run("gc", "--auto", "--quiet")
                        return True
        raise Unavailable(
            "vault_busy", "The vault's files keep changing as they are written.", "It will be tried again."
        )

    def _prepared(self) -> State:
        git, state = self._git, self._home.read(SYSTEM, State.of)
        if (git.folder / ".git").exists() and state.branch:
            return state
        git.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not (git.folder / naming.MARKER).exists():
            refuse_foreign(
                {each.relative_to(git.folder).as_posix(): "" for each in git.folder.rglob("*.md")},
                str(git.folder),
            )
        if not (git.folder / ".git").exists():
            git.run("init", "--quiet", "--initial-branch=main", "--object-format=sha1")
        self._exclude_conversations()
        state = replace(state, branch=git.run("symbolic-ref", "--short", "HEAD"))
        with self._home.store.transaction(SYSTEM, TOOL) as tx:
            state.save(tx)
        if self._settings.remote:
            try:
                self._noting("remote", self._fetch)  # so that a new device starts from the remote's tree
            except Unavailable:
                return state  # noted; the two trees are joined when the remote answers
        return state

    def _exclude_conversations(self) -> None:
        """The folder may have begun as an export, whose conversations must reach no commit."""
        file = self._git.folder / self._git.run("rev-parse", "--git-path", "info/exclude")
        file.parent.mkdir(exist_ok=True)
        with file.open("a", encoding="utf-8") as excluded:
            paths = naming.CONVERSATION_SIDECARS, naming.CONVERSATION_SUMMARY, naming.CONVERSATION_TEXTS
            excluded.writelines(f"\n/{path}" for path in paths)
            excluded.write("\n")

    def _is_due(self, state: State) -> bool:
        git = self._git
        options = ("--porcelain=v2", "--branch", "--no-ahead-behind", "--untracked-files=all")
        held = [f":(exclude,literal){path}" for path in state.held][:_MOST_EXCLUDED]
        lines = git.run("--no-optional-locks", "status", *options, "--", *held).splitlines()
        about = dict(line[2:].split(" ", 1) for line in lines if line.startswith("# "))
        if about["branch.head"] != state.branch or (git.folder / ".git" / "MERGE_HEAD").exists():
            raise Unavailable(
                "vault_paused",
                "The vault is in a merge, or on another branch.",
                f"Finish there, and return to {state.branch}.",
            )
        if self._home.read(SYSTEM, lambda view: view.state(AMENDED)):
            return True
        if len(about) < len(lines) or state.moving_to or state.looked_at or about["branch.oid"] != state.head:
            return True
        if any(worktree.object_in(git.folder / path) != name for path, name in state.held.items()):
            return True
        remote = self._settings.remote and git.resolve(REMOTE_REF)
        is_behind = remote and remote != state.head and not git.contains(state.head, remote)
        return bool(is_behind) or (state.change, state.private, state.trilium) != (
            self._last_change(),
            self._settings.private,
            self._home.read(SYSTEM, trilium_root),
        )

    def _fetch(self) -> str:
        """Returns the remote's branch. Refuses a remote that has lost commits, since a push would bring them back."""
        git, address = self._git, self._settings.remote or ""
        known = git.resolve(REMOTE_REF)
        branch, head = history.fetch(git, address)
        is_new = self._home.read(SYSTEM, lambda view: view.state(_ADDRESS)) not in (None, address)
        if known and head != known and not git.contains(head, known) and not (is_new and head is None):
            raise history.rewritten(is_empty=head is None)
        if head != known:  # unless another process has moved it meanwhile
            git.ask("update-ref", *((REMOTE_REF, head) if head else ("-d", REMOTE_REF)), known or "")
        self._keep(_ADDRESS, address)
        return branch

    def _exchange(self) -> None:
        git = self._git
        for tries_left in reversed(range(_TRIES)):
            branch = self._fetch()
            self._noting("files", self._round)
            head, known = self._home.read(SYSTEM, State.of).head, git.resolve(REMOTE_REF)
            if head is None or head == known:
                return
            # The lease forces nothing here. It fails the push if the remote was purged since the fetch.
            lease = [f"--force-with-lease={branch}:{known}"] if known and git.contains(head, known) else []
            try:
                git.run(
                    "push",
                    "--quiet",
                    *lease,
                    "--",
                    self._settings.remote or "",
                    f"{head}:{branch}",
                    network=True,
                )
            except Unavailable:
                if not tries_left:  # or else another device may just have pushed first
                    raise
            else:
                git.run("update-ref", REMOTE_REF, head)
                return
