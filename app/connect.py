"""What a person pastes to connect a client."""

import re
import shlex

from app.about import NAME


def claude_code_command(origin: str, token: str | None) -> str:
    command = f"claude mcp add --transport http --scope user {NAME} {shell_word(f'{origin}/mcp')}"
    return f"{command} --header {shell_word(f'Authorization: Bearer {token}')}" if token else command


def shell_word(text: str) -> str:
    """Quoted for a shell; in double quotes where they are enough, since Windows knows no others."""
    quoted = shlex.quote(text)
    return f'"{text}"' if quoted != text and not re.search(r'["$`\\!]', text) else quoted
