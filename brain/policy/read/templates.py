"""`template`: what each kind of note looks like. The detail that the tools' descriptions leave out is here."""

from typing_extensions import TypedDict

from brain.document import to_markdown
from brain.kinds import SINGLETONS, Kind
from brain.policy.core import domains, layout, markup, threads
from brain.policy.core.required_sections import REQUIRED_SECTIONS

_TIMELESS = "Say what is true now. When it changes, revise the sentence; what happened belongs in a thread."
_TITLED = "One subject a note, under a title of a few words with no date or version."
_RECORD = "A record: blocks are added under the time and the writer's identity, and never changed."
_BLOCK = "## Addendum — HH:mm\n\n### LLM · environment · mode\n\n"
_RULES = {
    "user": [
        'Write it with remember(kind="user", title, body): a person, place, habit or event in the owner\'s life.',
        _TITLED,
        _TIMELESS,
    ],
    "information": [
        'Write it with remember(kind="information", domain, title, body). A new domain is made on the way.',
        _TITLED,
        _TIMELESS,
        'mandate=true marks a standing brief. label(name="register") allows dates in its tables.',
    ],
    "thread": [
        'Open it with remember(kind="thread", title, goal). End it with resolve(noteId, outcome).',
        "Log progress with revise(noteId, body): it goes into that day's entry.",
        'shape="collection" holds titled entries in place of dated ones.',
        'An idle thread turns dormant and is later archived, unless label(name="status", value="eternal").',
    ],
    "threadEntry": [
        'In a collection thread: remember(kind="threadEntry", thread, title, body). Titles are unique there.',
        f"In a dated thread, the server makes one for each day. {_RECORD}",
    ],
    "sources": [
        'remember(kind="sources", domain, body) merges list items under their group headings.',
        "Mark an item ❇️ when found and ✅ once used. Sending it again changes the mark.",
        "revision=[{source, marker, date}] sets a row of the Revision table; from renames one.",
    ],
    "domain": [
        "A folder, made with its Sources note by its first information note.",
        "Rename it with revise(title).",
    ],
    "session": ["close(summary, learned) writes it.", _RECORD],
    "diary": ["diary(body) writes it: your own account of the work, not a summary for the owner.", _RECORD],
    "log": [
        "The server rebuilds it at each close, from the day's changes, and seals the day's records on it."
    ],
    "claim": [
        "Register it with claim(assertion, check). The server never runs the check.",
        "After you have checked: claim(claimId, holds, evidence). It lapses after intervalDays.",
    ],
    "thought": [
        'remember(kind="thought", body) needs no title.',
        "Later, file it as a note and forget(noteId) it.",
    ],
}
_SKELETONS = {
    "user": "What is true, in a sentence or two.\n\n## A section, if it needs them",
    "threadEntry": f"{_BLOCK}What was done, and what comes next.",
    "session": f"{_BLOCK}## Summary\n\n## Learned",
    "diary": f"{_BLOCK}How the work went.",
    "log": "## Created\n\n## Updated\n\n## Deleted",
    "claim": "## Check\n\n## Verifications",
    "domain": "Sources, and one information note for each subject.",
    "thought": "Whatever was said.",
}
_CONVENTIONS = [
    "Write Markdown. The server adds headers, dates, labels and icons.",
    "revise(section, body) replaces a section; mode append, prepend, before, after or remove does that instead.",
    "revise(find, body) replaces text copied from read; edits=[{find, body}] makes several such changes.",
    'revise(find, within="tr"|"li"|"p", body) acts on the element around the match; a row is "a | b".',
    'revise(append={table: heading, row: "a | b"}) adds a table row.',
    'revise(find, within="tr", mode="remove", closure={thread, body} or {note, table, row}) moves a row out; '
    "moves=[{find, row}] moves several.",
    "revise(domain, find, body) previews a change to every note of a domain; dryRun=false makes it.",
]


class Template(TypedDict):
    kind: Kind
    structure: list[str]
    rules: list[str]
    skeleton: str
    conventions: list[str]


def template(*, kind: Kind) -> Template:
    rules = _RULES.get(kind) or [
        f'There is one. Add with remember(kind="{kind}", section, body), or change it with revise(noteId, section).',
        "Keep it short: start reads it in every conversation.",
        _TIMELESS,
    ]
    return {
        "kind": kind,
        "structure": list(REQUIRED_SECTIONS.get(kind, ())),
        "rules": rules,
        "skeleton": _skeleton(kind),
        "conventions": _CONVENTIONS,
    }


def _skeleton(kind: str) -> str:
    if kind in SINGLETONS:
        html = layout.skeleton(kind)
    elif kind == "thread":
        html = threads.opening_body("<p>What would make it done.</p>", "", "YYYY-MM-DD")
    elif kind == "sources":
        html = domains.sources_skeleton("Name", "YYYY-MM-DD")
    else:
        return _SKELETONS["user" if kind == "information" else kind]
    return to_markdown(markup.split_header(html)[1])
