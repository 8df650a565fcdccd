"""Before format 4, a domain's past stayed under the name that it had then."""

import re
import sqlite3
from contextlib import closing

from brain.store import migrations
from tests.support.brain import Brain

AS_FORMAT_3 = """
ALTER TABLE changes DROP COLUMN confined;
DROP TABLE undos;
DROP TABLE domain_renames;
UPDATE versions SET domain = 'work' WHERE domain = 'job' AND change_id < {rename};
PRAGMA user_version = 3;
"""


def test_a_domain_renamed_before_the_upgrade_keeps_its_past(tmp_path):
    with Brain(tmp_path) as brain:
        made = brain.remember(kind="information", title="Desk", body="Oak.", domain="Work")
        brain.revise(noteId=made["noteId"], find="Oak", body="Pine")
        edit = brain.last_change()
        brain.revise(noteId=made["domainId"], title="Job")
        rename = brain.last_change()
        later = brain.note("Pay", kind="information", domain="Work")
        brain.forget(noteId=later, hard=True)
    with closing(sqlite3.connect(tmp_path / "brain.db")) as connection:
        for later_step in migrations.STEPS[4:]:
            for table in re.findall(r"CREATE TABLE (\w+)", later_step):
                connection.execute(f"DROP TABLE {table}")
        connection.executescript(AS_FORMAT_3.format(rename=rename))
    with Brain(tmp_path) as brain:
        job = brain.client("job", domains=["job"])
        assert job.history(noteId=made["noteId"], version=1)["note"]["content"].endswith("Oak.")
        assert job.error("history", noteId=later)["error"] == "not_found"
        assert job.undo(changeId=edit)["undone"] == 1
