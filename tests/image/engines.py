"""Building the image and running containers, with Docker or else with buildah.

Containers share the host's network, so that they reach the check's servers on loopback.
"""

import json
import os
import shutil
import ssl
import subprocess
import uuid
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

import pytest
from platformdirs import user_cache_path

from tests.support.server import ROOT

IMAGE = "brainllm-check"


class Container(NamedTuple):
    """Commands for the host to run."""

    start: list
    inside: list  # Followed by a program, runs it beside the first.
    terminate: list


def output(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout.strip()


def chosen(folder):
    if shutil.which("docker") and subprocess.run(["docker", "info"], capture_output=True).returncode == 0:
        return Docker()
    if shutil.which("buildah") and shutil.which("debootstrap") and os.geteuid() == 0:
        return Buildah(folder)
    return pytest.fail(
        "Start a Docker engine, or install buildah and debootstrap and be root.", pytrace=False
    )


def _env_flags(settings):
    return [f"--env={name}={value}" for name, value in settings.items()]


class Docker(ExitStack):
    def build(self):
        """Returns the image's configuration."""
        subprocess.run(["docker", "build", "--tag", IMAGE, ROOT], check=True)
        return json.loads(output("docker", "image", "inspect", IMAGE))[0]["Config"]

    def volume(self):
        """An empty one, which belongs to root."""
        name = output("docker", "volume", "create")
        self.callback(output, "docker", "volume", "rm", name)
        return name

    def container(self, program, volumes, settings):
        name = f"{IMAGE}-{uuid.uuid4().hex}"
        self.callback(output, "docker", "rm", "--force", name)
        # Without nocopy, Docker gives a new volume the owner of the image's folder.
        mounts = [f"--mount=source={volume},target={path},volume-nocopy" for path, volume in volumes.items()]
        options = ["--name", name, "--network=host", *mounts, *_env_flags(settings)]
        start = ["docker", "run", *options, "--entrypoint", program[0], IMAGE, *program[1:]]
        return Container(start, ["docker", "exec", name], ["docker", "kill", "--signal=TERM", name])


class Buildah(ExitStack):
    """For a machine that can run no engine and reach no image registry. Debian's Python stands in for the base.

    Containers are isolated only by chroot. The stand-in is kept in ~/.cache/brainllm-image, and DEBIAN_MIRROR and
    PIP_INDEX_URL choose where packages come from.
    """

    def __init__(self, folder):
        super().__init__()
        self._folder = folder
        # Storage of its own, so that no other build takes the stand-in for the real base.
        storage = ["--root", str(folder / "storage"), "--runroot", str(folder / "run")]
        self._buildah = ["buildah", "--storage-driver=vfs", *storage]
        self.callback(shutil.rmtree, folder)

    def build(self):
        self._make_base((ROOT / "Dockerfile").read_text(encoding="utf-8").split()[1])
        options = ["--isolation=chroot", "--format=docker", "--pull-never", "--tag", IMAGE]
        subprocess.run([*self._buildah, "build", *options, ROOT], check=True)
        return json.loads(output(*self._buildah, "inspect", "--type=image", IMAGE))["Docker"]["config"]

    def volume(self):
        (path := self._folder / uuid.uuid4().hex).mkdir(mode=0o755)
        return path

    def container(self, program, volumes, settings):
        name = output(*self._buildah, "from", "--pull-never", IMAGE)
        mounts = [f"--volume={volume}:{path}" for path, volume in volumes.items()]
        inside = [*self._buildah, "run", "--isolation=chroot", *mounts, *_env_flags(settings), name, "--"]
        # buildah answers a SIGTERM of its own with SIGKILL, so the signal goes to the first process directly.
        start = [*inside, "sh", "-c", 'echo $$ > /first.pid && exec "$@"', "sh", *program]
        return Container(start, inside, [*inside, "sh", "-c", 'kill "$(cat /first.pid)"'])

    def _make_base(self, tag):
        container = output(*self._buildah, "from", "scratch")
        root = Path(output(*self._buildah, "mount", container))
        output("cp", "--archive", f"{_debian(tag.rpartition('-')[2])}/.", root)
        # The build reaches packages as the host does.
        shutil.copy(ssl.get_default_verify_paths().cafile, root / "etc/ssl/certs/ca-certificates.crt")
        settings = {
            name: os.environ[name] for name in os.environ.keys() & {"PIP_INDEX_URL", "PIP_DEFAULT_TIMEOUT"}
        }
        settings["PATH"] = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
        output(*self._buildah, "config", *_env_flags(settings), container)
        output(*self._buildah, "commit", "--quiet", "--rm", container, tag)


def _debian(release):
    """A minimal system with Python, kept between runs."""
    system = user_cache_path("brainllm-image", ensure_exists=True) / release
    if not system.exists():
        unfinished = system.with_suffix(f".{uuid.uuid4().hex}")  # debootstrap cannot resume a failed run
        packages = "--include=python3-venv,python-is-python3,ca-certificates"
        mirror = os.environ.get("DEBIAN_MIRROR", "").split()
        subprocess.run(
            ["debootstrap", "--variant=minbase", packages, release, unfinished, *mirror], check=True
        )
        unfinished.rename(system)
    return system
