"""For sources whose text is not Markdown, so that "# of hives: 6" and "<b>" read as they were typed."""

import re

from brain.document import to_markdown
from brain.document.text import paragraphs
from brain.document.wikilinks import LITERAL_START, WIKILINK
from brain.importers.records import title_from
from brain.policy.core.secrets import redacted


def markdown_of(text: str) -> str:
    markdown = to_markdown(WIKILINK.sub(rf"{LITERAL_START}\g<0></span>", paragraphs(text)))
    # An escape inside a key must not carry it past the check for secrets.
    return text if markdown != text and redacted(text)[1] > redacted(markdown)[1] else markdown


def item_of(text: str) -> str:
    """One line of a list, with its line end."""
    return "- " + re.sub(r"^(?=\[[ xX]\])", r"\\", markdown_of(text)).replace("\n", "\n  ") + "\n"


def title_of(text: str) -> str:
    """A leading sign, as in "-5 degrees", is part of it."""
    words = text.lstrip("#*->` ")
    return text.removesuffix(words)[:10] + title_from(words) if words else "Memory"
