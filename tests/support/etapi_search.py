"""As much of Trilium's search language as the recorded exchanges and the product use, traps included."""

import operator
import re
import unicodedata

_COMPARISONS = {"=": operator.eq, "<": operator.lt, ">=": operator.ge}


def _folded(text):
    return "".join(c for c in unicodedata.normalize("NFD", text.lower()) if not unicodedata.combining(c))


def _test(query, fast, body_of):
    def text(note):
        return re.sub("<[^>]*>", " ", body_of(note)) if note["type"] in ("text", "code", "mermaid") else ""

    def has(note, kind, name, value):
        found = (a for a in note["attributes"] if (a["type"], a["name"]) == (kind, name))
        return any(value is None or a["value"].lower() == value.lower() for a in found)

    if query.startswith(("#", "note.")) and " OR " in query:
        tests = [_test(each, fast, body_of) for each in query.split(" OR ")]
        return lambda note: any(test(note) for test in tests)
    if found := re.fullmatch(r"#(\w+)(?:=(?:'(.*)'|(\w+).*))?", query):  # unquoted, a value ends at a hyphen
        return lambda note: has(note, "label", found[1], found[2] or found[3])
    if found := re.fullmatch(r"~(\w+)\.noteId = (\w+)", query):
        return lambda note: has(note, "relation", found[1], found[2])
    if found := re.fullmatch(r"note\.(\w+) (\S+) '?(.*?)'?", query):
        name, comparison, value = found.groups()
        if name == "content" and comparison == "%=":
            return lambda note: re.search(value.replace("\\\\", "\\").lower(), _folded(text(note)))
        if name == "content":
            return lambda note: _folded(value) in _folded(text(note))
        if name == "ownedRelationCount":
            return lambda note: any(a["type"] == "relation" for a in note["attributes"])
        if name == "childrenCount":
            return lambda note: note["childNoteIds"]
        if name in ("type", "dateModified", "utcDateModified"):
            return lambda note: _COMPARISONS[comparison](note[name], value)
        return lambda note: True  # what cannot be parsed is dropped
    words = _folded(query).split()
    return lambda note: all(word in _folded(note["title"] + ("" if fast else text(note))) for word in words)


def search(notes, parameters, body_of):
    query, _, ordering = parameters["search"].partition(" orderBy ")
    found = list(filter(_test(query, parameters.get("fastSearch") == "true", body_of), notes))
    if parameters.get("includeArchivedNotes") != "true":
        found = [note for note in found if not any(a["name"] == "archived" for a in note["attributes"])]
    if "orderBy" in parameters:
        found.sort(
            key=lambda note: note[parameters["orderBy"]], reverse=True
        )  # whatever direction was asked for
    if inline := re.fullmatch(r"note\.(\w+) (asc|desc) limit (\d+)", ordering):
        found = sorted(found, key=lambda note: note[inline[1]], reverse=inline[2] == "desc")[: int(inline[3])]
    return found[: int(parameters.get("limit", len(found)))]
