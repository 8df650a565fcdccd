"""Real servers, and an S3 server on loopback."""

import itertools
import random
import shutil
import threading
import time

import httpx
import pytest

from app.offsite import place_of
from app.settings import Settings, SettingsError
from brain.backups.offsite.places import PART_BYTES
from brain.backups.offsite.workspace import Workspace
from brain.caller import OWNER
from brain.policy.write.attachments import put
from tests.app.backups.test_local import titles
from tests.auth.harness import PASSWORD, Site
from tests.support import needs
from tests.support.brain import Brain
from tests.support.server import TOKEN, ServerProcess, run_command, wait_until


@pytest.fixture
def settings(bucket, pair):
    return {"BRAINLLM_BACKUP_URL": bucket.url, "BRAINLLM_BACKUP_KEY": pair.public, **bucket.access}


def note(server, title):
    reply = server.tool("remember", kind="user", title=title, body="Some text.")
    assert reply.status_code == 200, reply.text


def flags(server):
    return " ".join(server.tool("health").json()["flags"])


def restored(bucket, pair, data_dir):
    done = run_command(
        data_dir, "restore", bucket.url, BRAINLLM_BACKUP_SECRET_KEY=pair.secret, **bucket.access
    )
    assert done.returncode == 0, done.stderr
    return titles(data_dir / "brain.db")


def test_the_whole_data_directory_is_lost_under_load(bucket, pair, settings, tmp_path):
    data, window = tmp_path / "data", 15
    settings |= {
        "BRAINLLM_BACKUP_MINUTES": window / 60,
        "BRAINLLM_OWNER_PASSWORD": PASSWORD,
        "BRAINLLM_PUBLIC_URL": "https://brain.example",
        "BRAINLLM_RATE_LIMIT": 0,
    }
    acknowledged, app = {}, Site(data)

    def write(server, writer):
        for number in itertools.count():
            try:
                note(server, title := f"Writer {writer} note {number}")
            except httpx.TransportError:
                return
            acknowledged[title] = time.time()
            time.sleep(0.02)

    with ServerProcess(data, **settings) as server:
        app.http = server.http
        tokens = app.connect()
        writers = [threading.Thread(target=write, args=(server, each)) for each in range(3)]
        for each in writers:
            each.start()
        ledger, began = Workspace(data, {}).ledger, min(wait_until(lambda: list(acknowledged.values())))
        wait_until(lambda: ledger().checked_at > began + window / 2)
        for _ in range(2):
            tokens |= app.refresh(tokens).json()
        wait_until(lambda: time.time() - ledger().checked_at > window / 2)  # shortly before the next copy
        server.kill()
        lost_at = time.time()
        for each in writers:
            each.join()
    copied_at = ledger().checked_at
    shutil.rmtree(data)

    with ServerProcess(data, **settings) as empty:
        assert "BRAINLLM_RESTORE" in empty.wait_for("other_backups")["hint"]
    settings |= {"BRAINLLM_RESTORE": "latest", "BRAINLLM_BACKUP_SECRET_KEY": pair.secret}
    with ServerProcess(data, **settings) as server:
        lost = acknowledged.keys() - titles(data / "brain.db")
        assert min(acknowledged.values()) < lost_at - window, "the load did not outlast the window"
        assert all(acknowledged[title] > max(lost_at - window, copied_at) for title in lost)
        app.http = server.http
        for _ in range(2):
            headers = {"Authorization": f"Bearer {tokens['access_token']}"}
            assert server.http.post("/api/tools/health", json={}, headers=headers).status_code == 200
            renewed = app.refresh(tokens)
            assert renewed.status_code == 200
            tokens |= renewed.json()
        note(server, "After the restore")
    with ServerProcess(data, **settings) as server:
        assert server.events("not_restored") and "After the restore" in titles(data / "brain.db")
        assert pair.secret not in server.log


def test_kills_in_mid_upload_leave_the_last_good_copy(bucket, pair, settings, tmp_path):
    data = tmp_path / "data"
    with Brain(data) as brain:
        shelf = brain.note("Shelf")
        assert run_command(data, "backup", **settings).returncode == 0

        def attach_noise(tx):
            for seed in range(3):
                noise = random.Random(seed).randbytes(PART_BYTES - 2**20)
                put(tx, tx.require(shelf), f"{seed}.bin", noise, "a/b", "file")

        brain.home.write(OWNER, "attach", attach_noise)
    good, settings = bucket.place.sizes(), settings | {"BRAINLLM_BACKUP_MINUTES": 0.05}
    for number, allowance in enumerate((2**20, 2 * PART_BYTES + 2**20)):
        bucket.relay.stalled.clear()
        bucket.relay.allowance = allowance
        with ServerProcess(data, **settings) as server:
            wait_until(bucket.relay.stalled.is_set)
            note(server, f"While stalled {number}")
        bucket.relay.allowance = None
        assert bucket.place.sizes() == good and restored(bucket, pair, tmp_path / str(number)) == {"Shelf"}
    with ServerProcess(data, **settings) as server:
        server.wait_for("backup_sent")
        wait_until(lambda: "Uploads cut short: 2" in flags(server))
        assert server.stop() == 0
    assert restored(bucket, pair, tmp_path / "new") == {"Shelf", "While stalled 0", "While stalled 1"}
    assert not [each for each in (data / "offsite").iterdir() if each.is_dir()]


def test_an_outage_shows_blocks_no_write_and_mends_itself(bucket, pair, settings, tmp_path):
    bucket.relay.is_down = True
    with ServerProcess(tmp_path / "data", **settings) as server:
        server.wait_for("backup_failed")
        note(server, "Tea")
        wait_until(lambda: "could not be reached" in flags(server))
        checked = run_command(tmp_path / "elsewhere", "doctor", server.url, MCP_AUTH_TOKEN=TOKEN)
        assert "could not be reached" in checked.stdout
        bucket.relay.is_down = False
        wait_until(lambda: not flags(server))
        assert not any(each in server.log for each in bucket.access.values())
    assert restored(bucket, pair, tmp_path / "new") == {"Tea"}


def test_a_server_that_is_stopped_sends_a_last_copy(bucket, pair, settings, tmp_path):
    needs.posix()
    with ServerProcess(tmp_path / "data", **settings) as server:
        server.wait_for("backup_sent")
        note(server, "Quokka")
        assert server.stop() == 0
    assert restored(bucket, pair, tmp_path / "new") == {"Quokka"}
    bucket.place.get(max(bucket.place.sizes()), tmp_path / "last")
    assert (tmp_path / "last").read_bytes().startswith(b"age-encryption.org/v1")


@pytest.mark.parametrize(
    ("wrong", "code"),
    [
        ({"AWS_SECRET_ACCESS_KEY": "another-secret"}, "SignatureDoesNotMatch"),
        ({"BRAINLLM_BACKUP_URL": "s3://absent"}, "NoSuchBucket"),
    ],
)
def test_a_refusal_is_named_without_the_keys(settings, tmp_path, wrong, code):
    done = run_command(tmp_path / "data", "backup", **settings | wrong)
    assert done.returncode == 1 and code in done.stderr and settings["AWS_ACCESS_KEY_ID"] not in done.stderr


def test_a_restore_at_start_that_fails_serves_no_empty_brain(settings, pair, tmp_path):
    asked = {
        "BRAINLLM_RESTORE": "latest",
        "BRAINLLM_BACKUP_SECRET_KEY": pair.secret,
        "MCP_AUTH_TOKEN": "t" * 32,
    }
    done = run_command(tmp_path / "data", "serve", "--port", "0", **settings, **asked)
    assert done.returncode == 1 and "no copies" in done.stderr and not (tmp_path / "data/brain.db").exists()


@pytest.mark.parametrize(
    ("url", "given", "said"),
    [
        ("s3://memory", {}, "AWS_ACCESS_KEY_ID"),
        ("s3://memory", {"aws_key_id": "id"}, "AWS_SECRET_ACCESS_KEY"),
        ("s3://id:hunter2@memory", {}, "not valid"),
        ("https://memory.example/brain", {}, "not valid"),
        (
            "s3://memory",
            {"aws_key_id": "id", "aws_secret": "hunter2", "aws_endpoint": "nas:9000"},
            "ENDPOINT",
        ),
        ("{data}/copies", {}, "lost with it"),
    ],
)
def test_an_unusable_address_is_refused_before_any_client_exists(tmp_path, url, given, said):
    with pytest.raises(SettingsError, match=said) as refusal:
        place_of(url.format(data=tmp_path), Settings(data_dir=tmp_path, **given))
    assert "hunter2" not in str(refusal.value.as_reply())
