"""A real OpenSSH server on loopback, which lets in one key as the user who runs the tests."""

import getpass
import os
import subprocess
from contextlib import contextmanager
from pathlib import Path

from tests.support import needs
from tests.support.server import PATIENCE, is_listening, wait_until


def key_pair(path, passphrase=""):
    """The private and the public key, as ssh-keygen writes them."""
    command = [needs.program("ssh-keygen"), "-q", "-t", "ed25519", "-C", "", "-N", passphrase, "-f", path]
    subprocess.run(command, check=True)
    return path.read_text(encoding="utf-8"), Path(f"{path}.pub").read_text(encoding="utf-8")


@contextmanager
def sshd(folder, port, public_key):
    """Gives its address. Its own key is `host` in the folder, made if it is not there."""
    needs.posix()
    program = needs.program("sshd")
    folder.mkdir(exist_ok=True)
    if not (folder / "host").exists():
        key_pair(folder / "host")
    (folder / "authorized").write_text(public_key, encoding="utf-8")
    if os.geteuid() == 0:
        Path("/run/sshd").mkdir(exist_ok=True)
    options = {
        "ListenAddress": f"127.0.0.1:{port}",
        "HostKey": folder / "host",
        "AuthorizedKeysFile": folder / "authorized",
        "AuthenticationMethods": "publickey",
        "StrictModes": "no",
        "PidFile": "none",
        "LogLevel": "ERROR",
    }
    flags = [f"-o{name}={value}" for name, value in options.items()]
    with subprocess.Popen([program, "-D", "-e", "-f", os.devnull, *flags]) as process:
        try:
            wait_until(lambda: process.poll() is not None or is_listening(port), "sshd")
            assert process.poll() is None, "sshd did not start"
            yield f"ssh://{getpass.getuser()}@127.0.0.1:{port}"
        finally:
            process.terminate()
            process.wait(PATIENCE)
