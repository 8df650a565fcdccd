"""What a test needs from the machine. A missing thing skips the test for a user, and fails it in CI."""

import importlib.util
import os
import shutil
from pathlib import Path

import pytest

TRILIUM_SKIP = "needs a real Trilium"

# Programs that are often installed outside PATH.
_ALSO_AT = {
    "chromium": [
        "chromium-browser",
        "google-chrome",
        "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
        r"C:\Program Files\Google\Chrome\Application\chrome.exe",
    ],
    "nginx": ["/usr/sbin/nginx"],
    "sshd": ["/usr/sbin/sshd"],
}


def missing(reason):
    if os.environ.get("CI") == "true":
        pytest.fail(f"CI must not skip: {reason}", pytrace=False)
    pytest.skip(reason, allow_module_level=True)


def program(name):
    """The path of a program."""
    for candidate in (name, *_ALSO_AT.get(name, ())):
        if path := shutil.which(candidate):
            return path
    return missing(f"needs the program {name}")


def module(name):
    if importlib.util.find_spec(name) is None:
        missing(f"needs the Python package {name}")


def path(location):
    """A file or folder that is not part of the repository."""
    if not Path(location).exists():
        missing(f"needs {location}")
    return Path(location)


def posix():
    if os.name != "posix":
        missing("needs POSIX signals and file modes")


def trilium(variable):
    """The value of the environment variable that points at a real Trilium: the one thing CI may lack."""
    if not os.environ.get(variable):
        pytest.skip(f"{TRILIUM_SKIP}: set {variable}", allow_module_level=True)
    return os.environ[variable]
