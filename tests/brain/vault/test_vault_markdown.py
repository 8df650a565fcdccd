from tests.support.vault import TEA, edit


def test_numbers_and_references_typed_in_the_vault_are_kept(device):
    brain = device()
    note = brain.note("Tea", "1986. First cup\n2004. Oolong\n\nMiddle.\n\nLast.")
    brain.sync()
    edit(brain.vault / TEA, "2004. Oolong", "1999. [Sencha][s]\n2004. Oolong")
    edit(brain.vault / TEA, "Last.", "Last.\n\n[s]: https://example.org/s")
    brain.sync()
    expected = "1986. First cup\n1999. [Sencha](https://example.org/s)\n2004. Oolong\n\nMiddle.\n\nLast."
    assert brain.content(note) == expected


def test_tasks_are_cancelled_and_ticked_on_either_side(device):
    brain = device()
    brain.task(text="Mow", repeat="every week")
    brain.task(text="Paint")
    brain.task(text="Sail")
    brain.task(text="Sail", action="cancel")
    brain.sync()
    [file] = brain.vault.rglob("Tasks.md")
    assert "- [-] Sail ❌ 2026-03-02" in file.read_text(encoding="utf-8")
    edit(file, "[ ] Paint", "[-] Paint")
    edit(file, "[ ] Mow", "[x] Mow")
    brain.sync()
    assert [(each["text"], each["due"]) for each in brain.tasks()["tasks"]] == [("Mow", "2026-03-09")]
    assert [each["text"] for each in brain.tasks(status="cancelled")["tasks"]] == ["Paint", "Sail"]
