"""An attachment follows the file in the vault that it was copied from."""

import pytest

from brain.kinds import IMPORTED_COPY
from tests.brain.vault.test_vault_files import FOLDER, LARGE, put, reported
from tests.support.documents import passages
from tests.support.vault import TEA, edit, git, history_of, move

LEASE = "Papers/Flat/2026/Signed/lease.txt"


def rents(brain):
    brain.sync()
    brain.home.documents.catch_up()
    return sorted(each.rpartition(" ")[2] for each in passages(brain, "rent"))


def save(brain, rent, path=LEASE):
    return put(brain, path, f"The rent is {rent}".encode())


def linked(brain, link="![[lease.txt]]"):
    brain.id = brain.note("Tea", "First.\n\nMiddle.\n\nLast.")
    brain.sync()
    save(brain, 900)
    edit(brain.vault / TEA, "Last.", link)
    assert rents(brain) == ["900"]
    return brain


@pytest.fixture
def flat(device):
    return linked(device())


@pytest.mark.parametrize("link", ["![[lease.txt]]", f"[x](../../{LEASE})"])
def test_saving_over_the_original_reaches_every_note_that_links_it(device, link):
    flat = linked(device(), link)
    put(flat, "Knowledge/Master/Budget.md", link.encode())
    assert rents(flat) == ["900"]
    for rent in ("950", "900", "990"):
        save(flat, rent)
        assert rents(flat) == [rent] and not reported(flat)
        assert [each.read_text()[-3:] for each in flat.vault.rglob("lease.txt")] == [rent] * 3
    assert IMPORTED_COPY not in (flat.vault / TEA).read_text() and not git(flat.vault, "status", "-s")


def test_it_follows_with_trilium_as_the_home(device, trilium):
    flat = linked(device(trilium=trilium))
    for rent in ("950", "990"):
        flat.sync()
        save(flat, rent)
        assert rents(flat) == [rent]


def test_a_clients_version_stands_until_the_original_changes(flat):
    flat.attach(noteId=flat.id, title="lease.txt", content="The rent is 920")
    assert rents(flat) == ["920"] and (flat.vault / LEASE).read_text().endswith("900")
    edit(flat.vault / TEA, "Middle.", "![[Signed/lease.txt]]")
    assert rents(flat) == ["920"]
    save(flat, 950)
    assert rents(flat) == ["950"]
    flat.detach(noteId=flat.id, title="lease.txt")
    file = save(flat, 990)
    assert rents(flat) == [] and file.is_file()


def test_a_renamed_original_is_followed_and_its_duplicate_is_not(flat):
    move(flat.vault, LEASE, "contract.txt")
    flat.sync()
    for rent in (900, 1):
        save(flat, rent, "Drafts/contract.txt")
        assert rents(flat) == ["900"]
    save(flat, 950, "contract.txt")
    assert rents(flat) == ["950"]
    assert [each.name for each in (flat.vault / FOLDER).iterdir()] == ["contract.txt"]


def test_a_deleted_originals_namesake_is_reported_until_it_is_linked(flat):
    (flat.vault / LEASE).unlink()
    assert rents(flat) == ["900"]
    save(flat, 950)
    assert rents(flat) == ["900"] and "earlier file of this name" in reported(flat)
    save(flat, 960)
    assert rents(flat) == ["900"] and "earlier file of this name" in reported(flat)
    edit(flat.vault / TEA, "Middle.", "![[Signed/lease.txt]]")
    assert rents(flat) == ["960"] and not reported(flat)
    save(flat, 990)
    assert rents(flat) == ["990"]


def test_an_original_that_grows_too_large_is_reported(flat):
    put(flat, LEASE, LARGE)
    assert rents(flat) == ["900"] and "larger than" in reported(flat)


def test_a_private_notes_original_is_followed_and_stays_out_of_git(flat):
    flat.label(noteId=flat.id, name="private")
    flat.sync()
    for rent in ("950", "990"):
        save(flat, rent)
        assert rents(flat) == [rent] and f"is {rent}" not in history_of(flat.vault)


def test_other_devices_agree_on_the_latest_version(device, remote, tmp_path):
    one, other, phone = linked(device("a", remote)), device("b", remote), tmp_path / "phone"
    assert rents(other) == ["900"]
    save(other, 950)
    other.sync()
    other.attach(noteId=one.id, title="lease.txt", content="The rent is 960")
    assert rents(other) == rents(one) == rents(device("c", remote)) == ["960"]
    git(tmp_path, "clone", "--quiet", str(remote), "phone")
    edit(phone / LEASE, "950", "990")
    git(phone, "commit", "-qam", "Edit")
    git(phone, "push", "-q")
    assert rents(device("d", remote)) == rents(one) == rents(other) == ["990"]


def test_a_copy_without_its_label_stays_in_place_and_follows(flat):
    flat.as_owner(lambda tx: tx.save(tx.require(flat.id).with_labels(**{IMPORTED_COPY: None})))
    flat.sync()
    files = git(flat.vault, "ls-files")
    save(flat, 950)
    assert rents(flat) == ["950"] and git(flat.vault, "ls-files") == files
