"""The remote's history, and what follows when its owner rewrites it."""

import tempfile

from brain.errors import Unavailable
from brain.store import View
from brain.store.keys import blob_digest
from brain.vault import naming
from brain.vault.git import Commits, Entries, Git
from brain.vault.live import worktree
from brain.vault.live.cycle import REMOTE_REF, State, refuse_foreign
from brain.vault.live.outward import GIT_FILES
from brain.vault.tree import is_note_file

_MOST_NAMED = 10


def fetch(git: Git, remote: str) -> tuple[str, str | None]:
    """The remote's branch and its last commit. No reference moves."""
    rows = [
        line.split("\t") for line in git.run("ls-remote", "--symref", "--", remote, network=True).splitlines()
    ]
    heads = {name: value for value, name in rows if name.startswith("refs/heads/")}
    default = (
        value.removeprefix("ref: ") for value, name in rows if name == "HEAD" and value.startswith("ref: ")
    )
    branch = (
        next(default, None)
        or next((name for name in ("refs/heads/main", *heads) if name in heads), None)
        or _unborn_branch(git, remote)
    )
    if branch in heads and heads[branch] != git.resolve(REMOTE_REF):
        git.run("fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--", remote, branch, network=True)
    return branch, heads.get(branch)


def _unborn_branch(git: Git, remote: str) -> str:
    """An empty remote tells only a clone which branch its other clones will look for."""
    with tempfile.TemporaryDirectory() as folder:
        git.run("clone", "--quiet", "--bare", "--", remote, folder, network=True)
        return git.run("--git-dir", folder, "symbolic-ref", "HEAD")


def rewritten(*, is_empty: bool) -> Unavailable:
    what = "has been emptied" if is_empty else "has been rewritten"
    return Unavailable(
        "remote_rewritten",
        f"The Git remote's history {what}. Nothing is pushed or pulled, since a push would bring the old history back.",
        "Erase or make private what must stay out, then run `brainllm sync --restart-history`. "
        "If it was an accident, push the vault's branch to the remote by hand.",
    )


def graft(git: Git, view: View, theirs: str, seconds: float) -> None:
    """Presents the remote's files as a change to those that it had before, for the next round to merge."""
    known = git.resolve(REMOTE_REF)
    if known is None or git.contains(theirs, known):
        git.run("update-ref", REMOTE_REF, theirs)
        return
    if git.contains(known, theirs):
        return  # it was only wound back, which says nothing new
    old, new = git.entries(known), git.entries(theirs)
    refuse_foreign(new, "The Git remote")
    if naming.MARKER not in new:  # made anew, with a README or the like
        new |= old
    _refuse_losses(
        git,
        view,
        {path: name for path, name in git.entries("HEAD").items() if path in old and path not in new},
    )
    commits = Commits(git, known, old)
    commits.add(
        "The remote's files\n",
        "BrainLLM",
        seconds,
        {path: new.get(path) for path in worktree.differing(old, new)},
    )
    git.run("update-ref", REMOTE_REF, commits.finish() or known)


def _refuse_losses(git: Git, view: View, dropped: Entries) -> None:
    """A person's file that the purge took out may be neither deleted here nor pushed again."""
    unreadable = State.of(view).unreadable
    with git.objects() as objects:
        lost = [
            path
            for path, name in sorted(dropped.items())
            if path in unreadable
            or not (
                is_note_file(path)
                or naming.sidecar_id(path)
                or path in GIT_FILES
                or view.has_blob(blob_digest(objects.read(name)))
            )
        ]
    if lost:
        raise Unavailable(
            "only_copy",
            f"The remote no longer has {len(lost)} of the vault's files, and the brain has no copy: "
            f"{', '.join(lost[:_MOST_NAMED])}.",
            "Move them out of the vault, then repeat this.",
        )


def restart(git: Git, theirs: str | None, seconds: float) -> None:
    head = git.run("rev-parse", "HEAD")
    commits, ours = Commits(git, theirs, git.entries(theirs)), git.entries(head)
    changes = {path: ours.get(path) for path in worktree.differing(commits.entries, ours)}
    commits.add("Restart the history\n", "BrainLLM", seconds, changes)
    # The branch first: if this is cut short, the remote must still count as rewritten.
    git.run("update-ref", "HEAD", commits.finish() or head, head)
    git.run("update-ref", *((REMOTE_REF, theirs) if theirs else ("-d", REMOTE_REF)))


def prune(git: Git) -> None:
    git.run("update-ref", "-d", Commits.REF)
    git.run("reflog", "expire", "--expire-unreachable=now", "--all")
    git.run("gc", "--quiet", "--prune=now")
