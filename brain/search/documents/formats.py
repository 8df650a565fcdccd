"""Which attachments are documents."""

import re

_BY_MIME = {
    "application/pdf": "pdf",
    "application/vnd.openxmlformats-officedocument.wordprocessingml.document": "docx",
    "application/xhtml+xml": "html",
    "text/html": "html",
    "text/csv": "csv",
    "text/tab-separated-values": "csv",
}
_BY_SUFFIX = {
    "pdf": "pdf",
    "docx": "docx",
    **dict.fromkeys(("csv", "tsv"), "csv"),
    **dict.fromkeys(("html", "htm", "xhtml"), "html"),
    **dict.fromkeys(("txt", "text", "log", "md", "markdown", "org", "rst"), "text"),
}
_CHARSET = re.compile(r'charset="?([\w-]+)')


def format_of(name: str, mime: str = "") -> str | None:
    """pdf, docx, html, csv or text, and then ";" and the encoding if the media type names one other than UTF-8."""
    kind, _, parameters = mime.lower().partition(";")
    _, dot, suffix = name.lower().rpartition(".")
    found = _BY_MIME.get(kind.strip()) or _BY_SUFFIX.get(dot and suffix) or kind.startswith("text/") * "text"
    if not found or kind.startswith("image/"):
        return None
    charset = _CHARSET.search(parameters)
    return f"{found};{charset[1]}" if charset and charset[1] != "utf-8" else found
