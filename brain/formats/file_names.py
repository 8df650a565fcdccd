"""Paths that Windows and macOS can hold, and that no other program takes for its own."""

import re
import unicodedata

DEVICE = re.compile(r"(con|prn|aux|nul|conin\$|conout\$|com[\d¹²³]|lpt[\d¹²³])( *\..*)?", re.IGNORECASE)
INSTRUCTIONS = ("claude", "claude.local", "agents", "gemini")  # agents obey Markdown files with these names

_FORBIDDEN = re.compile(r'[<>:"\\|?*\x00-\x1f\ud800-\udfff]')
_MOST_BYTES = 220  # of the 255 that file systems allow, which leaves room for an id
_DEEPEST = 20


def portable(path: str) -> str:
    """The path of a person's file, changed no more than it must be."""
    *folders, name = unicodedata.normalize("NFC", path).split("/")
    stem, dot, suffix = name.rpartition(".")
    stem, suffix = (stem, f".{suffix}") if dot and suffix.isalnum() and len(suffix) <= 16 else (name, "")
    stem += "_" * (suffix.lower() == ".md" and stem.lower() in INSTRUCTIONS)
    # A folder must not pass for a note, or for one's attachments.
    folders = [
        re.sub(r"\.(?=(md|markdown|files)$)|^(?=node_modules$)", "_", _part(each), flags=re.I)
        for each in folders
    ]
    return "/".join([*folders[:_DEEPEST], _part(stem, suffix)])


def _part(stem: str, suffix: str = "") -> str:
    name = (_FORBIDDEN.sub("_", stem).encode()[:_MOST_BYTES].decode(errors="ignore") + suffix).rstrip(". ")
    return f"_{name}" if not name or name.startswith(".") or DEVICE.fullmatch(name) else name


def folded(path: str) -> str:
    """The same for two paths that some file system takes for one."""
    return unicodedata.normalize("NFD", path.upper().casefold())
