"""`search` and `fetch`, in the shape that ChatGPT's deep research and company knowledge require."""

from typing_extensions import TypedDict

from app.links import link
from app.toolkit.registry import Tool
from brain.home import Home
from brain.policy import recall
from brain.policy.read import plain
from brain.store import View


class Found(TypedDict):
    id: str
    title: str
    url: str


class Results(TypedDict):
    results: list[Found]


class Fetched(Found):
    text: str


def _search(view: View, home: Home, origin: str, *, query: str) -> Results:
    results: list[Found] = []
    for hit in recall.recall(view, recall.Search(query=query), home.meaning)["results"]:
        url = _url(origin, hit["id"], hit.get("kind") == "conversation", hit.get("offset"))
        title = plain.full_title(view, entry) if (entry := view.entry(hit["id"])) else hit.get("title", "")
        title += " (replaced)" * bool(hit.get("replacedBy"))
        results.append({"id": plain.reference(hit["id"], hit.get("offset")), "title": title, "url": url})
    return {"results": results}


def _fetch(view: View, origin: str, *, id: str) -> Fetched:
    page = plain.page(view, id)
    url = _url(origin, page.id, page.is_conversation, page.offset)
    return {"id": id, "title": page.title, "text": page.text, "url": url}


def _url(origin: str, found_id: str, is_conversation: bool, offset: int | None) -> str:
    return origin + (
        link("conversations", found_id, at=offset) if is_conversation else link("notes", found_id)
    )


TOOLS = (
    Tool(
        "search", "Search", "read", "Search the user's notes and past conversations.", _search, research=True
    ),
    Tool("fetch", "Fetch", "read", "The text of a search result, by its id.", _fetch, research=True),
)
