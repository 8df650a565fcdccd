"""A client's own mode, which chooses the tools that it is shown."""

from typing import cast, get_args

from auth.errors import BadChoice
from brain.caller import ClientMode

MODE_HEADER = "BrainLLM-Mode"


def chosen_mode(text: str | None) -> ClientMode | None:
    """None, for no text, leaves it to the server."""
    mode = (text or "").strip().lower()
    if mode and mode not in get_args(ClientMode):
        raise BadChoice("That is not a client's mode.", "Choose lean or core.")
    return cast(ClientMode, mode) or None


def first_mode(server_mode: str) -> ClientMode | None:
    """For a new client. An owner who set the server to lean or full has chosen already."""
    return "lean" if server_mode == "core" else None
