"""The addresses of the owner's pages, without the origin."""

from urllib.parse import quote, urlencode

ROOT = "/brain"


def link(*parts: object, **query: object) -> str:
    given = {name: value for name, value in query.items() if value}
    return "/".join([ROOT, *(quote(str(part), safe="") for part in parts)]) + (
        f"?{urlencode(given)}" if given else ""
    )
