import shutil

import pytest

from tests.brain.importers.test_import import FIXTURES, folder

PUBLISHED = {
    ".obsidian/app.json": "{}",
    "Help/Home.md": "---\npermalink: home\n---\nSee [[Sync]].",
    "Help/Sync.md": "---\npermalink: sync\ntype: guide\n---\n- Open [[Home]]",
}


@pytest.mark.parametrize("given", ["source", "source/Help", "source/Help/Sync.md", "source.zip", "."])
def test_a_vault_with_permalinks_is_a_vault(brain, imported, tmp_path, given):
    source = folder(tmp_path / "all", PUBLISHED)
    if given.endswith(".zip"):
        shutil.make_archive(source, "zip", source)
    assert imported(brain, source.parent / given).format == "markdown"


def test_a_published_vault_needs_no_obsidian_folder(brain, imported, tmp_path):
    pages = {path: text for path, text in PUBLISHED.items() if path.endswith(".md")}
    assert imported(brain, folder(tmp_path, pages)).format == "markdown"


def test_basic_memory_that_was_opened_in_obsidian_keeps_its_relations(brain, imported, titled, tmp_path):
    source = folder(tmp_path, {".obsidian/app.json": "{}", "Untitled.md": "Typed in Obsidian."})
    shutil.copytree(FIXTURES / "basic-memory", source, dirs_exist_ok=True)
    assert imported(brain, source).format == "basic-memory"
    assert titled(brain, "Sourdough").relates("requires", titled(brain, "Rye starter").id)
