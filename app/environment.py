"""Where the settings' texts come from. Apart from their model, whose library a hook cannot afford to load."""

import io
import re
from collections.abc import Mapping
from datetime import tzinfo
from pathlib import Path
from zoneinfo import ZoneInfoNotFoundError

import platformdirs
import tzlocal
from dotenv import dotenv_values
from dotenv.parser import parse_stream

from app.about import NAME
from brain.caller import FIRST
from brain.errors import BrainError

BRAINS = "brains"  # the folder, in the data directory, of all but the first person's
_SAFEGUARDS = "BRAINLLM_OWNER_TOTP_SECRET|BRAINLLM_OWNER_PASSWORD|MCP_AUTH_TOKEN"
# A line that means to set one, in any syntax: `NAME: x`, `NAME x`, `- NAME=x`, `set NAME=x`, `$env:NAME=x`.
_MEANT_SETTING = re.compile(
    rf"""[^\w#;/]*(?:(?i:export|setx?|env)(?:\s+["']?|:))?({_SAFEGUARDS})(?=["']?\s*[:=]|\s+[^\s#]+\s*$)"""
)


class SettingsError(BrainError):
    def __init__(self, detail: str, hint: str) -> None:
        super().__init__("invalid_setting", detail, hint)


def layered(env_file: Path | None, environ: Mapping[str, str]) -> dict[str, str]:
    """The environment over `env_file` over `.env` in the data directory. An empty value is no value.

    A `.env` in the working directory is not read, because clients start the server inside other people's projects.
    """
    values = (_read_file(env_file) if env_file else {}) | _given(environ)
    folder = data_dir(values)
    return _read_file(folder / ".env", optional=True) | values | {"BRAINLLM_DATA_DIR": str(folder)}


def machine_zone() -> tzinfo:
    try:
        return tzlocal.get_localzone()
    except (ZoneInfoNotFoundError, ValueError, OSError) as error:
        raise SettingsError(
            "This machine's time zone cannot be determined.",
            "Set BRAINLLM_TZ to an IANA time zone, such as Europe/Berlin.",
        ) from error


def _given(source: Mapping[str, str | None]) -> dict[str, str]:
    return {name: value for name in source if (value := (source[name] or "").strip())}


def _read_file(path: Path, *, optional: bool = False) -> dict[str, str]:
    try:
        text = path.read_text(encoding="utf-8-sig")  # The -sig codec drops the mark that Notepad writes.
    except OSError as error:
        if optional and isinstance(error, FileNotFoundError | NotADirectoryError):
            return {}
        raise SettingsError(
            f"The settings file {path} cannot be read: {error.strerror}.", "Check its path and permissions."
        ) from error
    except UnicodeDecodeError as error:
        raise SettingsError(f"The settings file {path} is not UTF-8 text.", "Save it as UTF-8.") from error
    _refuse_lost_settings(path, text)
    # No interpolation: a password may hold `${`.
    return _given(dotenv_values(stream=io.StringIO(text), interpolate=False))


def _refuse_lost_settings(path: Path, text: str) -> None:
    """dotenv skips what it cannot parse, so a typo could turn a safeguard off. Other lines may be anything."""
    for statement in parse_stream(io.StringIO(text)):
        numbered = enumerate(statement.original.string.split("\n"), statement.original.line)
        lines = [(number, line) for number, line in numbered if line.strip()]
        for number, line in lines:
            if not (meant := _MEANT_SETTING.match(line)):
                continue
            name, first = meant[1], lines[0][0]
            if number == first and statement.key != name:
                raise SettingsError(
                    f"Line {number} of {path} names {name} but cannot be read.",
                    f"Write it as {name}=value, with any quote closed, or remove the line.",
                )
            if number != first:
                raise SettingsError(
                    f"A quote on line {first} of {path} runs on over {name} on line {number}.",
                    f"Close the quote on line {first}.",
                )


def data_dir(values: Mapping[str, str]) -> Path:
    if chosen := values.get("BRAINLLM_DATA_DIR"):
        return absolute(chosen)
    if config := values.get("BRAINLLM_CONFIG"):
        return absolute(config).parent
    if volume := values.get("RAILWAY_VOLUME_MOUNT_PATH"):
        return absolute(volume)
    return platformdirs.user_data_path(NAME, appauthor=False)


def folder_at_address(brain: str) -> str:
    """Where a brain's copies lie, off the machine."""
    return "" if brain == FIRST else f"{BRAINS}/{brain}/"


def brain_folder(data: Path, brain: str) -> Path:
    return data if brain == FIRST else data / BRAINS / brain


def absolute(path: str) -> Path:
    try:
        return Path(path).expanduser().absolute()
    except RuntimeError as error:
        raise SettingsError(f"The home directory in {path} is unknown.", "Give the full path.") from error
