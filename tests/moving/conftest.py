from contextlib import closing

import pytest

from app.tools.arguments import validated
from brain.caller import CLI, SYSTEM
from brain.importers.run import Options, import_records
from brain.importers.sources import open_source
from brain.store import EVERYTHING, Where
from brain.vault.export import is_export, restore


def _import(brain, path, *, dry_run=False, **options):
    parameters = brain.toolbox.tools["handoff"].parameters
    with closing(open_source(path)) as source:
        if is_export(source):
            return restore(brain.home, CLI, source, lambda *_: None, dry_run=dry_run)
        chosen = Options(lambda state: validated(parameters, state), dry_run=dry_run, **options)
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
