"""The Data page: importing, exporting, and restoring in a running server."""

import asyncio
import itertools
import shutil
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from unittest import mock

from selectolax.lexbor import LexborHTMLParser

from app.links import upload_link
from app.transfers import parcels, work
from brain.backups.offsite.keys import new_pair
from brain.caller import OWNER, Caller
from brain.errors import Unavailable
from brain.home import open_store
from brain.policy.write import uploads
from brain.store import EVERYTHING
from tests.app.pages.conftest import owning
from tests.support.browser import button, check_every_look, double_tap, link, press_every_way
from tests.support.exports import claude_chat, zipped
from tests.support.server import BEARER, ROOT, run_command, stdio_client, wait_until

NOTES = zipped({"Tea.md": "Green.", "Coffee.md": "Black.", "<b>Keys.md": "token ghp_" + "a1B2" * 9})


def settled(owner, response):
    """The address of the job that a form began, and its page once it has ended."""
    assert response.status_code == 303, response.text
    address = response.headers["location"].partition("?")[0]
    wait_until(lambda: "refresh" not in owner.http.get(address).headers)
    page = LexborHTMLParser(owner.http.get(address).text).css_first("main")
    return address.removeprefix("/brain/"), " ".join(page.text().split())


def upload(owner, path, name, data, **fields):
    return owner.http.post(
        f"/brain/data/{path}", data={"csrf": owner.csrf, **fields}, files={"file": (name, data)}
    )


def titles(store):
    with store.view(OWNER) as view:
        return {each.title for each in view.find(EVERYTHING)}


def left(owner):
    return [each for each in (owner.home.data_dir / "transfers").rglob("*") if each.is_file()]


def restore(owner, name):
    job, asked = settled(owner, owner.post(f"data/backups/{name}/restore"))
    assert "Before a restore" in asked
    assert "Restored." in settled(owner, owner.post(job, sure="on"))[1]
    return max(each.name for each in owner.home.backups.status().files if "before-restore" in each.name)


def test_the_journey_from_the_first_run_to_an_undo(owner, open_page, monkeypatch):
    go, real = threading.Event(), work.run_import
    monkeypatch.setattr(work, "run_import", lambda *arguments: go.wait(60) and real(*arguments))
    page = owner.open(open_page(java_script_enabled=False))
    link(page, "Import").click()
    page.get_by_label("A zip or a file").set_input_files(
        {"name": "Drinks.zip", "mimeType": "application/zip", "buffer": NOTES}
    )
    button(page, "Upload and check").click()
    page.get_by_role("progressbar").wait_for()
    owner.open(page, "/data")  # as after closing the tab
    link(page, "Import of Drinks.zip").click()
    go.set()
    page.get_by_text("This was a dry run").wait_for()
    assert "Tea" not in titles(owner.home.store) and page.get_by_text("<b>Keys.md:1").count()
    check_every_look(page, "data-trial")
    double_tap(button(page, "Import it"))
    link(page, "Undo this import…").wait_for()
    page.reload()
    page.go_back()
    assert not button(page, "Import it").count()
    owner.open(page, "/data")
    link(page, "Import of Drinks.zip").click()
    assert "Tea" in titles(owner.home.store) and not left(owner)
    link(page, "Undo this import…").click()
    page.get_by_role("button", name="Undo").click()
    assert not owner.agent("recall", query="Green")["results"]


def test_the_journey_through_a_backup_and_a_restore(owner, open_page, monkeypatch, tmp_path):
    page = owner.open(open_page(), "/data")
    page.get_by_label("Name").fill("before-tea")
    button(page, "Back up now").click()
    with page.expect_download() as download:
        link(page, "Download it").click()
    assert download.value.suggested_filename == "before-tea.db"
    owner.note("Tea")
    owner.open(page, "/data")
    button(page, "Restore before-tea").click()
    page.get_by_label("I am sure").check()
    check_every_look(page, "data-restore")
    button(page, "Restore this backup").click()
    page.get_by_text("Restored.").wait_for()
    assert "Tea" not in titles(owner.home.store)
    owner.open(page, "/data")
    check_every_look(page, "data")
    with monkeypatch.context() as patch:  # refused while the browser is still sending
        patch.setattr(parcels, "MAX_UPLOAD", 2**20)
        (large := tmp_path / "large.zip").write_bytes(bytes(30 * 2**20))
        page.get_by_label("A zip or a file").set_input_files(large)
        button(page, "Upload and check").click()
        assert "too large" in page.get_by_role("alert").inner_text()
    link(page, "Delete before-tea").click()
    press_every_way(button(page, "Delete"), gone=True)
    assert [each.name[:14] for each in owner.home.backups.status().files] == ["before-restore"]


def test_a_double_tap_begins_one_job_and_a_tap_after_back_a_new_one(owner, open_page):
    page, jobs = owner.open(open_page(), "/data"), owner.server.application.jobs

    def settle():
        wait_until(lambda: not any(each.is_active for each in jobs.all()))
        page.reload()
        assert jobs.all()[0].id in page.url and not jobs.all()[0].error
        return len(jobs.all())

    for number, name in enumerate(("Make an export", "Back up now", "Restore brainllm")):
        double_tap(target := owner.open(page, "/data").get_by_role("button", name=name))
        assert settle() == 2 * number + 1
        page.go_back()
        with page.expect_navigation():
            target.click()
        assert settle() == 2 * number + 2
    page.get_by_label("I am sure").check()
    double_tap(button(page, "Restore this backup"))
    settle()
    page.go_back()
    assert not button(page, "Restore this backup").count()
    assert sum("before-restore" in each.name for each in owner.home.backups.status().files) == 1


def test_a_restore_revives_no_upload_link_and_leaves_no_undo_of_another_change(owner):
    tea = owner.sign_in().note("Tea")
    secret = owner.home.write(Caller("bearer", "bearer"), "attach", lambda tx: uploads.new_link(tx, tea))
    owner.home.backups.make("early")
    job, _ = settled(owner, upload(owner, "import", "Drinks.zip", NOTES))
    assert "Undo this import" in settled(owner, owner.post(job, confirmed="1"))[1]
    restore(owner, "early")
    assert owner.http.get(upload_link(secret)).status_code == 404
    assert "Undo this import" not in owner.http.get(f"/brain/{job}").text


def test_a_failure_after_the_swap_says_that_the_backup_is_restored(owner, monkeypatch):
    owner.sign_in().home.backups.make("early")
    monkeypatch.setattr(owner.home.meaning, "purge", mock.Mock(side_effect=Unavailable("busy", "Held.", "")))
    job, _ = settled(owner, owner.post("data/backups/early/restore"))
    said = settled(owner, owner.post(job, sure="on"))[1]
    assert "The backup is restored" in said and "before-restore-" in said and "Held." in said


def test_a_second_process_and_the_copies_off_the_machine_follow_a_restore(tmp_path):
    (public, secret), data, away = new_pair(), tmp_path / "data", tmp_path / "away"
    away.mkdir()
    with owning(data, BRAINLLM_BACKUP_URL=away, BRAINLLM_BACKUP_KEY=public) as owner:

        async def use():
            async with stdio_client(data) as client:

                async def finds(word):
                    return word in str((await client.call_tool("recall", {"query": word.lower()})).content)

                await client.call_tool("remember", {"kind": "user", "title": "Late", "body": "Walrus."})
                assert await finds("Walrus")
                owner.home.backups.offsite.send()
                restore(owner, "early")
                assert await finds("Heron") and not await finds("Walrus")
                await client.call_tool("remember", {"kind": "user", "title": "Next", "body": "Narwhal."})

        owner.sign_in().note("Early", "Heron.")
        assert "Backed up as early" in settled(owner, owner.post("data/backups", name="early"))[1]
        assert list(away.iterdir())
        with ThreadPoolExecutor() as pool:  # the browser holds this thread's loop
            pool.submit(asyncio.run, use()).result()
        owner.home.backups.offsite.send()
        assert not owner.home.disagreements()
        done = run_command(tmp_path / "new", "restore", away, BRAINLLM_BACKUP_SECRET_KEY=secret)
        assert done.returncode == 0, done.stderr
        with closing(open_store(tmp_path / "new", owner.home.clock)) as copy:
            assert titles(copy) & {"Early", "Late", "Next"} == {"Early", "Next"}

        def metrics():
            return owner.http.get("/metrics", headers=BEARER).text

        assert 'brainllm_backup_lag_seconds{place="offsite"} 0.0' in metrics()
        shutil.rmtree(away)
        away.touch()
        owner.note("Unsent")
        said = settled(owner, owner.post("data/backups"))[1]
        assert "Backed up as" in said and "No copy left the machine" in said
        assert 'brainllm_backup_failing{place="offsite"} 1.0' in metrics()


def test_options_can_be_tried_on_one_upload_and_a_second_confirmation_does_nothing(any_owner):
    owner = any_owner.sign_in()
    job, said = settled(owner, upload(owner, "import", "Drinks.zip", NOTES, format="chatgpt"))
    assert "Nothing in Drinks.zip is in the format chatgpt" in said
    assert "1 not imported" in settled(owner, owner.post(job))[1]
    for _ in range(2):
        said = settled(owner, owner.post(job, confirmed="1", domain="Thirst", allow_secrets="on"))[1]
        assert "3 added" in said and "dry run" not in said and "Undo this import" in said
    assert {"Thirst", "Tea"} <= titles(owner.home.store) and not left(owner)


def test_an_export_goes_back_in_through_import(owner, tmp_path):
    owner.sign_in().note("Tea", "Green.")
    job, _ = settled(
        owner, upload(owner, "import", "c.zip", zipped({"conversations.json": [claude_chat("A", "Hi.")]}))
    )
    settled(owner, owner.post(job, confirmed="1"))
    job, said = settled(owner, owner.post("data/export"))
    data = owner.http.get(f"/brain/{job}/file").content
    owner.server.application.jobs.all()[0].touched -= 3601
    owner.server.application.jobs.tidy()
    assert (
        "1 conversation" in said
        and owner.http.get(f"/brain/{job}/file").status_code == 404
        and not left(owner)
    )
    with owning(tmp_path / "other") as other:
        job, _ = settled(other.sign_in(), upload(other, "import", "export.zip", data))
        assert "Read as an export of a brain" in settled(other, other.post(job, confirmed="1"))[1]
        assert titles(other.home.store) == titles(owner.home.store)
        assert work.contents(other.home.store).conversations == 1


def test_what_cannot_be_used_is_refused_and_removed(owner, monkeypatch):
    owner.sign_in()
    for data in (NOTES, b"SQLite format 3\0" + b"x" * 5000):
        job, said = settled(owner, upload(owner, "restore", "wrong.db", data))
        assert "wrong.db is not a usable backup" in said and not left(owner)
        assert "Restored." not in settled(owner, owner.post(job, sure="on"))[1]
    owner.home.backups.make("taken")
    assert 'value="taken"' in owner.post("data/backups", name="taken", seen="earlier").text
    foreign = upload(owner, "restore", "auth.db", (owner.home.data_dir / "auth.db").read_bytes())
    assert "Choose a backup's .db file" in settled(owner, foreign)[1]
    assert "If it is a backup" in upload(owner, "import", "early.db", b"SQLite format 3\0").text
    for name, data in (("empty.md", b""), ("..", b"Text."), ("x" * 300, b"Text.")):
        assert upload(owner, "import", name, data).status_code == 400
    monkeypatch.setattr(parcels, "MAX_UPLOAD", 100)
    assert upload(owner, "import", "Drinks.zip", NOTES).status_code == 413 and not left(owner)


def test_a_write_during_a_restore_is_in_one_brain_or_the_other(owner, tmp_path):
    owner.sign_in().note("Early", "Heron.")
    owner.home.backups.make("early")
    data, acknowledged, done = owner.http.get("/brain/data/backups/early").content, [], threading.Event()
    late = owner.note("Late", "Walrus.")
    owner.agent("attach_file", note=late, name="a.txt", content="TmFyd2hhbA==")
    owner.home.documents.catch_up()

    def write():
        for number in itertools.count():
            is_last, note = done.is_set(), {"kind": "user", "title": f"Load {number}", "body": f"{number}"}
            assert owner.http.post("/api/tools/remember", json=note, headers=BEARER).status_code == 200
            acknowledged.append(note["title"])
            if is_last:
                return

    with ThreadPoolExecutor() as pool:
        writer = pool.submit(write)
        try:
            wait_until(lambda: acknowledged or writer.done())
            job, _ = settled(owner, upload(owner, "restore", "early.db", data))
            assert owner.post(job).status_code == 400
            settled(owner, owner.post(job, sure="on"))
        finally:
            done.set()
        writer.result()
    (tmp_path / "aside").mkdir()
    next((tmp_path / "backups").glob("before-restore-*")).rename(tmp_path / "aside" / "brain.db")
    with closing(open_store(tmp_path / "aside", owner.home.clock)) as aside:
        kept, live = titles(aside), titles(owner.home.store)
    assert all((each in kept) != (each in live) for each in acknowledged)
    assert acknowledged[0] in kept and acknowledged[-1] in live and "Early" in live
    assert not [word for word in ("Walrus", "Narwhal") if owner.agent("recall", query=word)["results"]]
    assert not owner.home.disagreements() and not left(owner)


def test_the_first_releases_brain_is_upgraded_as_it_is_restored(owner):
    with zipfile.ZipFile(ROOT / "tests" / "upgrades" / "release-1.zip") as archive:
        data = archive.read("data/brain.db")
    before = titles(owner.sign_in().home.store)
    job, _ = settled(owner, upload(owner, "restore", "old.db", data))
    assert "Restored." in settled(owner, owner.post(job, sure="on"))[1]
    assert titles(owner.home.store) - before and owner.note("Afterwards") and not owner.home.disagreements()


def test_the_vault_follows_a_restore_and_the_way_back(tmp_path):
    with owning(tmp_path, "vault") as owner:

        def texts():
            owner.home.synchronise(lambda *_: None)
            assert not owner.home.disagreements()
            return "".join(each.read_text("utf-8") for each in (tmp_path / "vault").rglob("*.md"))

        tea = owner.sign_in().note("Tea", "Heron.")
        before = texts()
        owner.home.backups.make("early")
        owner.agent("revise", noteId=tea, find="Heron", body="Walrus")
        owner.note("Late", "Narwhal.")
        after = texts()
        kept = restore(owner, "early")
        assert sorted(texts()) == sorted(before) and "Late" not in titles(owner.home.store)
        assert "Heron" in owner.text(tea)
        restore(owner, kept)
        assert sorted(texts()) == sorted(after) and "Walrus" in owner.text(tea)


def test_with_trilium_the_notes_stay_and_another_homes_backup_is_refused(owner, tmp_path):
    with owning(tmp_path / "other", "trilium") as other:
        tea = other.sign_in().note("Tea", "Heron.")
        other.home.backups.make("early")
        other.agent("revise", noteId=tea, find="Heron", body="Walrus")
        other.note("Late")
        restore(other, "early")
        assert "Late" in titles(other.home.store) and "Walrus" in other.text(tea)
        assert not other.home.disagreements()
        owner.sign_in().home.backups.make("early")
        for giver, taker in ((owner, other), (other, owner)):
            data = giver.http.get("/brain/data/backups/early").content
            assert "Import an export of it" in settled(taker, upload(taker, "restore", "a.db", data))[1]
