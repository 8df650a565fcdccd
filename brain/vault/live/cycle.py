"""One round of the live vault: take in what people and other devices changed, then write what the brain did."""

from dataclasses import asdict, dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from brain.caller import OWNER, SYSTEM
from brain.errors import Unavailable
from brain.files import DRAFT_PREFIX, remove_dead_drafts
from brain.formats.sources import Files, Problem
from brain.home import Home
from brain.store import Transaction, View
from brain.store.keys import blob_digest
from brain.store.transaction import AMENDED
from brain.vault import naming
from brain.vault.attachments import with_unattached
from brain.vault.git import Commits, Entries, Git, Objects, Snapshot
from brain.vault.intake import Intake
from brain.vault.live import worktree
from brain.vault.live.outward import Outward
from brain.vault.live.privacy import Privacy, Withheld
from brain.vault.sidecar import trilium_root
from brain.vault.tree import Tree, id_in, is_note_file

TOOL = "vault"
REMOTE_REF = "refs/brainllm/remote"
_STATE = "vault"


@dataclass(frozen=True)
class State:
    """Kept in the brain, so that it changes in the same transaction as the notes that it speaks of."""

    branch: str = ""
    head: str | None = None  # the last commit that we made or took in
    tree: str | None = None  # the files as the brain last knew them
    change: int | None = None  # the last change that is in them
    private: bool = False
    trilium: str | None = None  # the root that the sidecars name as their origin
    looked_at: list[str] = field(
        default_factory=list
    )  # notes to write again, though the log may not name them
    placed: dict[str, str] = field(default_factory=dict)
    unreadable: dict[str, str] = field(default_factory=dict)  # by path
    held: dict[str, str | None] = field(default_factory=dict)  # where the disk differs from `tree` on purpose
    moving_to: tuple[str, int] | None = None  # the commit and the change that the files are being moved to

    @classmethod
    def of(cls, view: View) -> "State":
        return cls(**view.state(_STATE) or {})

    def save(self, tx: Transaction) -> None:
        tx.set_state(_STATE, asdict(self))


class Cycle:
    """Under the vault's lock. `claims` remembers which id each version of a file names."""

    def __init__(
        self, home: Home, git: Git, objects: Objects, claims: dict[str, str | None], *, private: bool
    ) -> None:
        self._home, self._git, self._objects, self._claims = home, git, objects, claims
        self._private = private
        self._state = home.read(SYSTEM, State.of)

    def run(self) -> bool:
        """False if a person's edit got in the way, so that another round is needed."""
        git = self._git
        head = git.resolve("HEAD")
        self._recover(head)
        known = git.resolve(self._state.tree)
        git.run("add", "--all")
        seen = git.run("write-tree")
        files = git.entries(seen)
        if known is None:
            refuse_foreign(files, str(git.folder))
            self._state = replace(self._state, change=None, placed={})
        before = self._as_last_known(known) if known else None
        if before != files:
            self._take(before, files, tree=seen, held={path: files.get(path) for path in self._state.held})
        commits, pulled = self._joined(head, files)
        with self._home.store.view(SYSTEM) as view:
            state, change = self._state, view.log.last_change()
            amended = view.state(AMENDED) or []
            tree = self._tree(dict(commits.entries), state.placed)
            is_alike = (state.private, state.trilium) == (self._private, trilium_root(view))
            resumes = is_alike and (state.change or 0) <= change
            refused = self._refused(tree, files)
            Outward(view, commits, tree, private=self._private, refused=refused, held=state.held).run(
                state.change if resumes else None, state.looked_at + pulled + amended
            )
        commit = commits.finish()
        is_done = commit is None or self._move(head, files, commit, commits.entries, change)
        if is_done and amended:
            with self._home.store.transaction(SYSTEM, TOOL) as tx:
                if tx.state(AMENDED) == amended:
                    tx.set_state(AMENDED, None)
        return is_done

    def _save(self, **changes: object) -> None:
        self._state = replace(self._state, **changes)  # type: ignore[arg-type]
        with self._home.store.transaction(SYSTEM, TOOL) as tx:
            self._state.save(tx)

    def _as_last_known(self, tree: str) -> Entries:
        # No commit keeps a held file's object, so Git may have pruned it.
        held = {path: name for path, name in self._state.held.items() if not name or self._git.resolve(name)}
        return _overlaid(self._git.entries(tree), held)

    def _refused(self, committed: Tree, files: Entries) -> dict[str, str | None]:
        """The files that could not be read, each with the note that it names."""
        on_disk = self._tree(files, self._state.placed).ids if self._state.held else {}
        return {
            path: committed.ids.get(path) or on_disk.get(path)
            for path in filter(is_note_file, self._state.unreadable)
            if path in committed.paths or path in self._state.held
        }

    def _recover(self, head: str | None) -> None:
        """After a crash, files that were already moved on must not pass for a person's edits."""
        if self._state.moving_to is None:
            return
        commit, change = self._state.moving_to
        for folder in {draft.parent for draft in self._git.folder.rglob(f"{DRAFT_PREFIX}*")}:
            remove_dead_drafts(folder)
        if self._git.resolve(commit) and self._git.contains(head, commit):
            self._arrived(commit, change)
            return
        if self._git.resolve(commit) and self._git.resolve(self._state.tree):
            worktree.move(
                self._git.folder,
                self._objects,
                self._git.entries(commit),
                self._git.entries(self._state.tree),
            )
        self._save(moving_to=None)

    def _tree(self, entries: Entries, placed: dict[str, str]) -> Tree:
        def claimed(files: Files, path: str) -> str | None:
            if entries[path] not in self._claims:
                self._claims[entries[path]] = id_in(files, path)
            return self._claims[entries[path]]

        tree = Tree(Snapshot(self._objects, entries), claimed)
        for note_id, path in placed.items():
            if path in entries and note_id not in tree.places:
                tree.place(note_id, path)
        return tree

    def _take(self, old: Entries | None, new: Entries, **more: Any) -> list[str]:
        changed = worktree.differing(old or {}, new)

        def take(state: State, tx: Transaction) -> dict[str, State]:
            before = None if old is None else self._tree(old, state.placed)
            taken = Intake(tx, before, self._tree(new, state.placed), adopts=True, live=True).run(changed)
            problems = {path: cause for path, cause in state.unreadable.items() if path not in changed}
            problems |= {each.file: str(each) for each in taken.problems}
            problems = with_unattached(problems, tx, Snapshot(self._objects, new), changed)
            # A file that could not be read must stay as the person left it.
            refused = {new_id for each in taken.problems if before and (new_id := before.ids.get(each.file))}
            state = replace(
                state,
                looked_at=sorted({*state.looked_at, *taken.ids} - refused),
                placed=state.placed | taken.placed,
                unreadable=problems,
            )
            state = replace(state, **more)
            state.save(tx)
            return {"state": state}

        if changed:
            self._state = self._home.write(OWNER, TOOL, partial(take, self._state))["state"]
        else:
            self._save(**more)
        return changed

    def _joined(self, head: str | None, files: Entries) -> tuple[Commits, list[str]]:
        """Commits that hold the person's edits and the remote's. Where both changed a note, the brain has merged it."""
        git, committed = self._git, self._git.entries(head)
        remote = git.resolve(REMOTE_REF)
        remote = None if remote is None or git.contains(head, remote) else remote
        edits = self._without_private(
            {path: files.get(path) for path in worktree.differing(committed, files)}, files
        )
        now = self._home.clock.seconds()
        if remote is None:
            commits = Commits(git, head, committed)
            commits.add("Edits in the vault\n", "owner", now, edits)
            return commits, []
        theirs = git.entries(remote)
        base = git.entries(git.ask("merge-base", head, remote)) if head else {}
        if not base:
            refuse_foreign(theirs, "The Git remote")
        refused = self._state.unreadable
        changed = self._take(base, theirs)
        # The remote has not seen these edits, so its version of the file settles nothing.
        unsettled = {
            path: cause
            for path, cause in refused.items()
            if path in files and files[path] != base.get(path) and files[path] != theirs.get(path)
        }
        self._save(unreadable=self._state.unreadable | unsettled)
        if not edits and (head is None or git.contains(remote, head)):
            return Commits(git, remote, theirs), []
        commits = Commits(git, head, committed)
        commits.add("Edits in the vault\n", "owner", now, edits)
        merged: dict[str, bytes | str | None] = {path: theirs.get(path) for path in changed}
        ours = self._tree(commits.entries, self._state.placed)
        displaced, kept, copies = [], set[str](), {}
        for path in changed:
            mine = commits.entries.get(path)
            if mine and mine not in (base.get(path), theirs.get(path)):
                if path in ours.ids and path in unsettled:
                    kept |= {path, naming.sidecar_path(ours.ids[path])}
                elif path in ours.ids:
                    displaced.append(ours.ids[path])
                elif self._is_only_copy(path, mine):
                    name = Path(path)
                    copy = name.with_name(f"{name.stem} (conflict {mine[:7]}){name.suffix}").as_posix()
                    merged[copy] = mine
                    cause = f"Another device changed {name.name} too, so this device's version is kept here."
                    copies[copy] = str(Problem(copy, None, cause))
        self._save(unreadable=self._state.unreadable | copies)
        # An unreadable file is later read against the sidecar that it began from, so the two stay together.
        for path in (self._state.unreadable.keys() - unsettled.keys()).intersection(changed) & theirs.keys():
            if note_id := self._tree(theirs, {}).ids.get(path):
                pair = (ours.places.get(note_id, path), naming.sidecar_path(note_id))
                merged |= {each: theirs.get(each) for each in pair}
        merged = {path: name for path, name in merged.items() if path not in kept}
        commits.add("Merge what other devices changed\n", "BrainLLM", now, merged, remote)
        return commits, displaced

    def _is_only_copy(self, path: str, name: str) -> bool:
        if path == naming.MARKER or naming.sidecar_id(path):
            return False
        digest = blob_digest(self._objects.read(name))
        return not (naming.owner_of(path) and self._home.read(SYSTEM, lambda view: view.has_blob(digest)))

    def _without_private(self, edits: dict[str, str | None], files: Entries) -> dict[str, str | None]:
        """A file in which a person wrote `private: true` must not reach the history, nor its attachments."""
        state, withheld = self._state, Withheld()
        if edits or state.unreadable:
            with self._home.store.view(SYSTEM) as view:
                privacy = Privacy(
                    view, self._tree(files, state.placed), state.unreadable, shows_private=self._private
                )
                withheld = privacy.withheld(edits, state.held)
        if withheld.held != state.held.keys():
            self._save(held={path: files.get(path) for path in withheld.held})
        return {path: name for path, name in edits.items() if path not in withheld.taken | withheld.held}

    def _move(self, head: str | None, old: Entries, commit: str, new: Entries, change: int) -> bool:
        git, new = self._git, _overlaid(new, self._state.held)
        unreadable = {path: cause for path, cause in self._state.unreadable.items() if path in new}
        self._save(moving_to=(commit, change))
        if worktree.move(git.folder, self._objects, old, new):
            self._recover(None)
            return False
        if commit != head:
            git.run("update-ref", "HEAD", commit, head or "")
        self._state = replace(self._state, unreadable=unreadable)
        self._arrived(commit, change)
        git.run("reset", "--quiet")
        return True

    def _arrived(self, commit: str, change: int) -> None:
        tree = self._git.run("rev-parse", f"{commit}^{{tree}}")
        self._save(
            head=commit,
            tree=tree,
            change=change,
            private=self._private,
            trilium=self._home.read(SYSTEM, trilium_root),
            looked_at=[],
            placed={},
            moving_to=None,
        )


def _overlaid(entries: Entries, held: dict[str, str | None]) -> Entries:
    return {path: name for path, name in {**entries, **held}.items() if name}


def refuse_foreign(entries: Entries, where: str) -> None:
    """Taking over someone's own vault would rewrite and rearrange their files."""
    if naming.MARKER not in entries and any(map(is_note_file, entries)):
        raise Unavailable(
            "not_a_vault",
            f"{where} holds notes that are not this brain's. Nothing was changed.",
            "Give the vault an empty folder and an empty remote. Bring notes in with `brainllm import`.",
        )
