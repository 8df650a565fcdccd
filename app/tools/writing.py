"""Tools that add notes, retire them and bring them back."""

from app.toolkit.registry import Tool
from app.tools.forgetting import FORGET
from brain.policy import remember
from brain.policy.core import layout
from brain.policy.write import lifecycle

TOOLS = (
    Tool(
        "remember",
        "Remember",
        "write",
        "Save something lasting, as Markdown. By kind: user (a person or fact in the user's life; title), "
        "information (about a subject; domain+title), thread (ongoing work; title+goal, later title+body), "
        "threadEntry (in a collection thread), sources, thought (quick capture; body only), or a singleton "
        "(biography…selfcorrection; give section). An existing title is added to, never replaced. "
        "[[Title]] links.",
        remember.remember,
        choices=lambda grant: {"kind": remember.kinds_for(grant)},
        notes={
            "identity": "Optional: LLM · environment · mode",
            "supersedes": "Id of the old note",
            "aliases": "-Name removes",
            "expires": "Date, or 30d",
            "connect": {"items": {"type": "object"}, "description": "[{relation,toNoteId}]"},
            "revision": {"items": {"type": "object"}, "description": "sources: [{source,marker,date,from}]"},
        },
        lean=(
            "kind",
            "title",
            "body",
            "section",
            "goal",
            "domain",
            "topics",
            "aliases",
            "supersedes",
            "private",
            "expires",
        ),
        lean_description="Save something lasting, as Markdown. "
        "By kind: user (a person or fact in their life; title), "
        "information (on a subject; domain+title), thread (ongoing work; title+goal, later title+body), "
        "thought (quick capture; body), biography…selfcorrection (section). "
        "An existing title is added to, never replaced. [[Title]] links.",
        repeatable=True,
    ),
    Tool(
        "resolve",
        "Resolve",
        "write",
        "Archive a thread or note with its outcome.",
        lifecycle.resolve,
        lean=("noteId", "outcome"),
        repeatable=True,
        least_access="full",
    ),
    Tool(
        "withdraw",
        "Reopen thread",
        "write",
        "Reopen a resolved, dormant or archived thread.",
        lifecycle.withdraw,
        least_access="full",
    ),
    FORGET,
    Tool(
        "recover",
        "Recover",
        "write",
        "Bring back an archived note.",
        lifecycle.recover,
        lean=("noteId",),
        least_access="full",
    ),
    Tool(
        "bootstrap",
        "Build the brain",
        "write",
        "Build or mend the brain's folders. Rarely needed.",
        layout.bootstrap,
        purpose="build",
        least_access="full",
    ),
)
