import pytest

from brain.errors import BrainError


def test_home_says_why_the_last_backup_failed_until_one_succeeds(owner):
    owner.sign_in()
    (slot := owner.home.data_dir / "backups").touch()
    with pytest.raises(BrainError):
        owner.agent("backup")
    assert "The last backup failed.</strong> The backup could not be written" in owner.http.get("/brain").text
    slot.unlink()
    owner.agent("backup")
    assert "The last backup" not in owner.http.get("/brain").text
