"""What a person pastes to connect a client."""

import re
import shlex

from app.about import NAME
from app.modes import MODE_HEADER
from brain.caller import ClientMode


def client_headers(token: str | None, mode: ClientMode | None) -> dict[str, str]:
    return ({MODE_HEADER: mode} if mode else {}) | ({"Authorization": f"Bearer {token}"} if token else {})


def claude_code_command(origin: str, token: str | None, mode: ClientMode | None = None) -> str:
    command = f"claude mcp add --transport http --scope user {NAME} {shell_word(f'{origin}/mcp')}"
    headers = (
        f"--header {shell_word(f'{name}: {value}')}" for name, value in client_headers(token, mode).items()
    )
    return " ".join([command, *headers])


def shell_word(text: str) -> str:
    """Quoted for a shell; in double quotes where they are enough, since Windows knows no others."""
    quoted = shlex.quote(text)
    return f'"{text}"' if quoted != text and not re.search(r'["$`\\!]', text) else quoted
