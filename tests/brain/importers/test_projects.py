import shutil

import pytest

from brain.agents.folders import project_of
from brain.caller import SYSTEM
from brain.importers import claude_code
from brain.policy.conversations.projects import name_of
from brain.store import Where
from tests.brain.importers.test_import import folder
from tests.support import needs
from tests.support.vault import git


def texts(brain):
    found = brain.home.read(SYSTEM, lambda view: view.find(Where(has_label="imported")))
    return sorted((each.domain, brain.content(each.id)) for each in found)


@pytest.mark.parametrize("name", ["CLAUDE.md", ".claude/CLAUDE.md", "AGENTS.md", "README.md", "notes.md"])
def test_each_belongs_to_its_own_project(brain, imported, tmp_path, name):
    places = {"shop": "Use Go.", "blog": "Use Ruby.", "old/blog": "Use PHP."}
    root = folder(tmp_path, {f"{place}/{name}": text for place, text in places.items()})
    for place in places:
        imported(brain, root / place / name)
    (root / "blog" / name).write_text("Use Hugo.")
    assert imported(brain, root / "blog" / name).counts["updated"] == 1
    assert texts(brain) == [("blog", "Use Hugo."), ("old-blog", "Use PHP."), ("shop", "Use Go.")]
    before = brain.last_change()
    assert imported(brain, root / "shop" / name).counts["already there"] == 1
    assert brain.last_change() == before


def test_a_project_is_named_as_the_hooks_name_it(brain, imported, tmp_path):
    root = folder(tmp_path, {"CLAUDE.md": "Top.", "api/CLAUDE.md": "Api.", "docs/notes.md": "Docs."})
    needs.program("git")
    git(root, "init", "--quiet")
    git(root, "remote", "add", "origin", "https://example.com/acme/shop.git")
    for name in ("CLAUDE.md", "api/CLAUDE.md", "docs/notes.md"):
        imported(brain, root / name)
    domain = brain.home.read(SYSTEM, lambda view: name_of(view, project_of(str(root)))).domain
    assert domain == "shop" and texts(brain) == [(domain, each) for each in ("Api.", "Docs.", "Top.")]


def test_the_owners_own_instructions_belong_to_no_project(brain, imported, tmp_path, monkeypatch):
    root = folder(tmp_path, {".claude/CLAUDE.md": "Be brief.", ".claude/rules/go.md": "Run vet."})
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(root))
    imported(brain, root / ".claude")
    assert texts(brain) == [("claude-code", "Be brief."), ("claude-code", "Run vet.")]


def test_a_note_from_before_projects_stays_its_files_note(brain, imported, tmp_path, monkeypatch):
    root = folder(tmp_path, {"shop/CLAUDE.md": "Use Go.", "blog/CLAUDE.md": "Use Ruby."})
    with monkeypatch.context() as earlier:
        earlier.setattr(claude_code, "_project_folder", lambda *_: None)
        imported(brain, root / "shop/CLAUDE.md")
    (root / "shop/CLAUDE.md").write_text("Use Zig.")
    for name in ("shop", "blog"):
        imported(brain, root / name / "CLAUDE.md")
    assert texts(brain) == [("blog", "Use Ruby."), ("claude-code", "Use Zig.")]


def test_namesakes_in_one_domain_stay_apart_but_a_moved_file_is_known(brain, imported, tmp_path):
    root = folder(tmp_path, {"shop/README.md": "A shop for red socks.", "blog/README.md": "Essays."})
    for name in ("shop", "blog"):
        assert imported(brain, root / name, domain="Code").counts["added"] == 1
    moved = shutil.move(root / "shop", root / "store")
    (moved / "README.md").write_text("A shop for blue socks.")
    assert imported(brain, moved, domain="Code").counts["updated"] == 1
    assert len(texts(brain)) == 2
