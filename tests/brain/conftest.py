import os
from contextlib import ExitStack, closing

import pytest

from app.toolkit.arguments import validated
from brain.caller import CLI, SYSTEM
from brain.formats.sources import open_source
from brain.importers.chats.detection import find
from brain.importers.chats.run import import_chats
from brain.importers.run import Options, import_records
from brain.store import EVERYTHING, Where
from brain.vault.export import is_export, restore
from brain.vault.live.mirror import Vault, VaultSettings
from tests.support.brain import Brain
from tests.support.vault import git


def _import(brain, path, *, dry_run=False, encoding=None, **options):
    parameters = brain.toolbox.tools["handoff"].parameters
    with closing(open_source(path, encoding)) as source, ExitStack() as stack:
        if is_export(source):
            return restore(brain.home, CLI, source, lambda *_: None, dry_run=dry_run)
        chosen = Options(lambda state: validated(parameters, state), dry_run=dry_run, **options)
        if chats := find(source, chosen.format, stack):
            return import_chats(brain.home, CLI, source, chats, chosen, lambda *_: None)
        return import_records(brain.home, CLI, source, chosen, lambda *_: None)


@pytest.fixture
def imported():
    return _import


@pytest.fixture
def titled():
    """A brain's note by its title, or None."""
    return lambda brain, title: brain.home.read(
        SYSTEM, lambda view: view.first(Where(archived=None, title=title))
    )


@pytest.fixture
def everything():
    """A brain's notes by id, less their version numbers."""

    def read(view):
        return {each.id: vars(view.get(each.id)) | {"version": 0} for each in view.find(EVERYTHING)}

    return lambda brain: brain.home.read(SYSTEM, read)


@pytest.fixture
def remote(tmp_path):
    git(tmp_path, "init", "--quiet", "--bare", "--initial-branch=trunk", "remote.git")
    return tmp_path / "remote.git"


@pytest.fixture
def device(tmp_path):
    """A brain whose vault moves only at `sync()`."""

    def start(name="a", remote=None, trilium=None, vault=None, **more):
        brain = stack.enter_context((trilium.brain if trilium else Brain)(tmp_path / name / "data"))
        brain.vault = vault or tmp_path / name / "vault"
        follower = Vault(
            brain.home, VaultSettings(brain.vault, remote and str(remote), environment=os.environ, **more)
        )
        brain.home.followers.append(follower)
        brain.sync = follower.synchronise
        if trilium:
            brain.bootstrap()
            brain.sync = lambda: brain.home.synchronise(lambda *_: None)
        return brain

    with ExitStack() as stack:
        yield start


@pytest.fixture
def tea(device):
    brain = device()
    brain.id = brain.note("Tea", "First.\n\nMiddle.\n\nLast.")
    brain.sync()
    return brain
