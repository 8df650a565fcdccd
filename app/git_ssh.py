"""SSH for the vault's remote on a host that has no ~/.ssh, or loses it at each deploy."""

import shlex
from pathlib import Path

from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization

from app.settings import SettingsError
from brain.files import write_whole


def ssh_command(folder: Path, key: str, known_hosts: str | None) -> str:
    """Writes the files that ssh needs. With no `known_hosts`, it trusts a host's first key and then only that."""
    for each in (folder.parent, folder):
        each.mkdir(mode=0o700, parents=True, exist_ok=True)
    write_whole(folder / "key", _key_file(key))
    hosts = folder / ("given_hosts" if known_hosts else "known_hosts")
    if known_hosts:
        write_whole(hosts, _lines(known_hosts))
    options = {
        "IdentityFile": _quoted(folder / "key"),
        "IdentitiesOnly": "yes",
        "UserKnownHostsFile": _quoted(hosts),
        "StrictHostKeyChecking": "yes" if known_hosts else "accept-new",
        "BatchMode": "yes",
        # Or its banners would crowd the cause out of Git's message.
        "LogLevel": "ERROR",
    }
    return shlex.join(["ssh", *(f"-o{name}={value}" for name, value in options.items())])


def _key_file(key: str) -> bytes:
    """Written anew, since ssh refuses a key whose line ends a settings form has changed."""
    try:
        loaded = serialization.load_ssh_private_key(_lines(key), None)
    except (ValueError, TypeError, UnsupportedAlgorithm):
        raise SettingsError(
            "BRAINLLM_GIT_SSH_KEY is not a whole OpenSSH private key without a passphrase.",
            "Make one with `ssh-keygen -t ed25519 -N '' -f vault-key`, and paste all of vault-key, not vault-key.pub.",
        ) from None
    return loaded.private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.OpenSSH, serialization.NoEncryption()
    )


def _lines(value: str) -> bytes:
    return value.replace("\\n", "\n").encode() + b"\n"


def _quoted(path: Path) -> str:
    return '"{}"'.format(path.as_posix().replace("%", "%%").replace('"', '\\"'))
