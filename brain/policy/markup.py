"""The parts of a body that the server writes: headers, addenda and remarks."""

import re
from collections.abc import Iterator

from brain.document import Block, Heading, blocks, escape, headings, splice
from brain.kinds import KINDS

OPEN = "— open —"
RESOLUTION = "Resolution"
_HEADER_REACH = 2000
_MARKER = re.compile(r"Addendum\s*[—–-]\s*(\S.*)", re.IGNORECASE)


def remark(text: str) -> str:
    return f"<p><em>{escape(text)}</em></p>"


def header(*parts: str) -> str:
    return f"{remark(' · '.join(parts))}\n<hr>"


def joined(*parts: str) -> str:
    return "\n".join(filter(None, parts))


def split_header(html: str) -> tuple[str, str]:
    """The server's header, if the body opens with one, and the rest. Together they are the body."""
    rule = html.find("<hr", 0, _HEADER_REACH)
    end = html.find(">", rule) + 1
    if rule < 0 or "·" not in html[:rule]:
        return "", html
    match blocks(html[:end]):
        case [line, Block(tag="hr")] if line.tag == "p" and line.text.partition(" · ")[0] in (
            *KINDS,
            "knowledge",
        ):
            end += html.startswith("\n", end)
            return html[:end], html[end:]
    return "", html


def appended(html: str, new_html: str) -> str:
    return splice(html, len(html), len(html), new_html)


def marker_of(heading_text: str) -> str | None:
    """The time or date in an Addendum heading."""
    match = _MARKER.fullmatch(heading_text)
    return match and match[1]


def addenda(html: str) -> list[Heading]:
    return [each for each in headings(html) if marker_of(each.text)] if "ddendum" in html else []


def resolution(html: str) -> Heading | None:
    if RESOLUTION not in html:
        return None
    return next((each for each in headings(html) if each.level == 2 and each.text == RESOLUTION), None)


def with_addendum(html: str, day: str, new_html: str) -> str:
    """Adds a dated addendum, above the Resolution if there is one."""
    return with_section(html, f"<h2>Addendum — {day}</h2>\n{new_html}")


def with_section(html: str, section_html: str) -> str:
    position = closing.start if (closing := resolution(html)) else len(html)
    return splice(html, position, position, section_html)


def additions(html: str) -> Iterator[list[Block]]:
    """A body's blocks, grouped as they were added: the first text, then each addendum."""
    group: list[Block] = []
    for block in blocks(split_header(html)[1]):
        if block.level and (marker_of(block.text) or block.text == RESOLUTION):
            yield group
            group = []
        elif not block.is_empty:
            group.append(block)
    yield group


def same_blocks(some: list[Block], others: list[Block]) -> bool:
    """Equal as they read, however an editor has respelled their markup."""
    return len(some) == len(others) and all(
        one.html == other.html or one.markdown == other.markdown
        for one, other in zip(some, others, strict=True)
    )


def has_run(present: list[Block], new_html: str) -> bool:
    new = [block for block in blocks(new_html) if not block.is_empty]
    return any(
        same_blocks(present[start : start + len(new)], new) for start in range(len(present) - len(new) + 1)
    )


def already_added(html: str, new_html: str) -> bool:
    """Whether this very text was given before, as the first text or as an addendum."""
    new = [block for block in blocks(new_html) if not block.is_empty]
    return any(same_blocks(group[: len(new)], new) for group in additions(html))
