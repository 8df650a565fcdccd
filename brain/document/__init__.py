"""Pure functions on note bodies, which are stored as HTML and shown as Markdown (docs/bodies.md)."""

from brain.document.attachments import (
    attachment_link,
    keep_attachment_links,
    linked_attachments,
    without_attachment_link,
)
from brain.document.convert import Format, to_fragment, to_html
from brain.document.markdown import to_markdown
from brain.document.matching import MatchMode
from brain.document.pipes import split_row
from brain.document.replacing import Replacement, replace_text
from brain.document.sanitising import Converted, sanitise
from brain.document.structure import (
    Block,
    Heading,
    SectionMode,
    blocks,
    edit_section,
    find_section,
    heading_key,
    headings,
    section_at,
    splice,
)
from brain.document.text import escape, to_text
from brain.document.tree import MAX_DEPTH

__all__ = [
    "MAX_DEPTH",
    "Block",
    "Converted",
    "Format",
    "Heading",
    "MatchMode",
    "Replacement",
    "SectionMode",
    "attachment_link",
    "blocks",
    "edit_section",
    "escape",
    "find_section",
    "heading_key",
    "headings",
    "keep_attachment_links",
    "linked_attachments",
    "replace_text",
    "sanitise",
    "section_at",
    "splice",
    "split_row",
    "to_fragment",
    "to_html",
    "to_markdown",
    "to_text",
    "without_attachment_link",
]
