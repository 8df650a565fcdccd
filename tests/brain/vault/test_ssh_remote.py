"""A vault's remote over SSH, with the key given as a setting."""

import json
import subprocess
from functools import partial

import pytest

from app.git_ssh import ssh_command
from app.settings import SettingsError, read_settings
from tests.support.server import free_port, run_command
from tests.support.sshd import key_pair, sshd


def test_the_first_host_key_is_kept_and_another_is_refused_until_it_is_given(tmp_path):
    data, remote, port = tmp_path / "my 100% data", tmp_path / "vault.git", free_port()
    subprocess.run(["git", "init", "--quiet", "--bare", remote], check=True)
    key, public_key = key_pair(tmp_path / "key")
    host = partial(sshd, port=port, public_key=public_key)

    def problem(origin, **settings):
        settings |= {"BRAINLLM_GIT_REMOTE": f"{origin}{remote}", "BRAINLLM_GIT_SSH_KEY": key}
        done = run_command(data, "sync", BRAINLLM_VAULT_DIR=data / "vault", **settings)
        assert key.split("\n")[2] not in done.stdout + done.stderr
        return json.loads(done.stdout)["vault"].get("problem")

    def given(name):
        line = f"[127.0.0.1]:{port} " + (tmp_path / name / "host.pub").read_text(encoding="utf-8")
        return {"BRAINLLM_GIT_KNOWN_HOSTS": f"# A comment\\n{line}"}

    with host(tmp_path / "first") as origin:
        assert not problem(origin)
    assert subprocess.check_output(["git", "-C", remote, "branch"])
    with host(tmp_path / "second") as origin:
        assert "HOST IDENTIFICATION HAS CHANGED" in str(problem(origin))
        assert "HOST IDENTIFICATION HAS CHANGED" in str(problem(origin, **given("first")))
        assert "BRAINLLM_GIT_KNOWN_HOSTS" in problem(origin, BRAINLLM_GIT_KNOWN_HOSTS="SHA256:a-fingerprint")
        assert not problem(origin, **given("second"))


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\\n", " ", ""], ids=ascii)
def test_a_key_works_however_a_form_changed_its_line_ends(tmp_path, line_end):
    key, public_key = key_pair(tmp_path / "key")
    ssh_command(tmp_path / "ssh", key.strip().replace("\n", line_end), None)
    derived = subprocess.check_output(["ssh-keygen", "-y", "-f", tmp_path / "ssh/key"], encoding="utf-8")
    assert derived.split() == public_key.split()


def test_what_is_not_a_usable_key_is_refused_by_name(tmp_path):
    key, public_key = key_pair(tmp_path / "key")
    for wrong in (public_key, key[:200], key[:100] + key[170:], key_pair(tmp_path / "locked", "sesame")[0]):
        with pytest.raises(SettingsError, match="BRAINLLM_GIT_SSH_KEY"):
            ssh_command(tmp_path / "ssh", wrong, None)
    with pytest.raises(SettingsError, match="only with BRAINLLM_GIT_SSH_KEY"):
        read_settings(environ={"BRAINLLM_DATA_DIR": str(tmp_path), "BRAINLLM_GIT_KNOWN_HOSTS": "host key"})
