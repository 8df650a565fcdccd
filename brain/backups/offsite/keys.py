"""Encryption with age. Files go through it as streams."""

import re
from pathlib import Path

from brain.backups.offsite.places import require_extra
from brain.errors import BrainError, Unavailable


def new_pair() -> tuple[str, str]:
    """The public key and the secret one."""
    require_extra("pyrage")
    from pyrage import x25519

    identity = x25519.Identity.generate()
    return str(identity.to_public()), str(identity)


def check_public(key: str) -> None:
    require_extra("pyrage")
    import pyrage

    try:
        pyrage.x25519.Recipient.from_str(key)
    except pyrage.RecipientError:
        raise Unavailable(
            "invalid_setting", "BRAINLLM_BACKUP_KEY has a typing error.", "Copy the public key again."
        ) from None


def encrypt(file: Path, target: Path, key: str) -> None:
    import pyrage

    with file.open("rb") as reader, target.open("wb") as writer:
        try:
            pyrage.encrypt_io(reader, writer, [pyrage.x25519.Recipient.from_str(key)])
        except pyrage.EncryptError as error:  # all that can fail here is the disk
            raise OSError(str(error)) from error


def decrypt(file: Path, target: Path, secrets: str) -> None:
    """`secrets` is a key file's text, with one key or several. Raises ValueError if the file is damaged."""
    require_extra("pyrage")
    import pyrage

    hint = "Give the file that `brainllm backup-key` wrote, or its line that starts with AGE-SECRET-KEY-1."
    try:
        identities = list(map(pyrage.x25519.Identity.from_str, re.findall(r"AGE-SECRET-KEY-1\w+", secrets)))
    except pyrage.IdentityError:
        raise BrainError(
            "wrong_key", "The secret key has a typing error. Nothing was changed.", hint
        ) from None
    if not identities:
        raise BrainError("wrong_key", "That is not an age secret key. Nothing was changed.", hint)
    with file.open("rb") as reader, target.open("wb") as writer:
        try:
            pyrage.decrypt_io(reader, writer, identities)
        except (pyrage.DecryptError, OSError) as error:
            if "No matching keys" in str(error):
                raise BrainError(
                    "wrong_key",
                    "The copy was encrypted to another key. Nothing was changed.",
                    "Use the secret half of the BRAINLLM_BACKUP_KEY that the server had then.",
                ) from None
            raise ValueError(str(error)) from error
