"""The note that holds the tasks, and its sections."""

from itertools import zip_longest

from brain.document import Heading, append_items, edit_section, escape, headings, match_section
from brain.errors import BrainError
from brain.policy.core import layout, markup, namesakes
from brain.policy.core.bodies import save_content
from brain.policy.core.titles import clean_title
from brain.policy.projects import task_series
from brain.store import Note, Transaction, View, Where

TASKS_LABEL = "tasks"
_FIRST_SECTION = "Inbox"


def task_lists(view: View) -> list[Note]:
    """One, unless a second was begun by a client that could not see the first, or on another device."""
    found = view.find(Where(has_label=TASKS_LABEL, unexpired_on=view.today))
    found.sort(key=lambda each: (not each.private, each.domain is not None))  # the first takes new tasks
    return [view.require(each.id) for each in found]


def body_of(view: View, note: Note) -> str:
    """As every task tool reads it. The next write of a task stores it so."""
    return task_series.continued(note.content, min(view.clock.day(note.modified_at), view.today))


def new_list(tx: Transaction) -> Note:
    labels = [(TASKS_LABEL, ""), ("iconClass", "bx bx-task")]
    folder = layout.ensure_place(tx, "memory")
    return tx.create(folder, namesakes.free_title(tx, folder, "Tasks"), f"<h2>{_FIRST_SECTION}</h2>", labels)


def absorb_other_lists(tx: Transaction, note_id: str) -> bool:
    """For a list that comes back into use: moves into it the tasks of the list that was begun meanwhile."""
    same_readers = Where(has_label=TASKS_LABEL, private=bool(tx.count(Where(ids=[note_id], private=True))))
    lists = {each.id: tx.require(each.id) for each in tx.find(same_readers)}
    if (note := lists.pop(note_id, None)) is None or not lists:
        return False
    html = note.content
    for other in lists.values():
        starts = headings(other.content)
        html = markup.appended(html, other.content[: starts[0].start if starts else None])
        for heading, following in zip_longest(starts, starts[1:]):
            html, target = _with_section(html, heading.text, create=True)
            body = other.content[heading.body_start : following.start if following else None]
            html = edit_section(html, target, "append", body)
        tx.save(other.with_labels(**{TASKS_LABEL: None}, archived="", closed=tx.today))
    save_content(tx, note, html, tx.today)
    return True


def placed(html: str, item: str, section: str | None, create: bool) -> tuple[str, str]:
    """With an item at the end of a section's own list, and that section's name."""
    html, heading = _with_section(html, section, create)
    subsection = next((each.start for each in headings(html) if each.start > heading.start), len(html))
    return append_items(html, [item], heading.body_start, subsection), heading.text


def section_of(html: str, name: str) -> Heading:
    if heading := match_section(html, name):
        return heading
    raise BrainError(
        "section_not_found",
        f"The tasks have no section {name[:80]!r}.",
        "Choose one of sections. A task can make a new one, with createSection=true.",
        sections=[each.text for each in headings(html)],
    )


def _with_section(html: str, name: str | None, create: bool) -> tuple[str, Heading]:
    if not name:
        name, create = next((each.text for each in headings(html)), _FIRST_SECTION), True
    if create and not match_section(html, name):
        name = clean_title(name, "section")
        html = markup.appended(html, f"<h2>{escape(name)}</h2>")
    return html, section_of(html, name)
