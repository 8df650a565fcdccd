"""What a graph's config.edn says of pages' names and journal days."""

import posixpath
import re
from contextlib import suppress
from datetime import date, datetime
from urllib.parse import unquote

PATH = "logseq/config.edn"

_STRING = r'"((?:[^"\\]|\\.)*+)"'
_TITLE_FORMAT, _FILE_FORMAT = "MMM do, yyyy", "yyyy_MM_dd"
# A link keeps its spelling when the owner chooses another format.
_OTHER_FORMATS = (_TITLE_FORMAT, "MMMM do, yyyy", "do MMM yyyy", "yyyy-MM-dd", "yyyy/MM/dd", _FILE_FORMAT)
_TOKEN = re.compile(r"'([^']*)'|do|y+|M+|d+|E+")
_CODES = {"yyyy": "%Y", "yy": "%y", "MMMM": "%B", "MMM": "%b", "MM": "%m", "dd": "%d", "EEEE": "%A"}
_CODES |= {"M": "%m", "d": "%d", "do": "%d", "EEE": "%a", "EE": "%a", "E": "%a"}


class Config:
    """The file may hold any Clojure, so only the keys that matter here are picked out of it."""

    def __init__(self, text: str) -> None:
        self._text = re.sub(rf"({_STRING})|;.*", lambda found: found[1] or "", text)
        self._title_format = self._get("journal/page-title-format") or self._get("date-formatter")
        self.journals = (self._get("journals-directory") or "journals").strip("./") + "/"
        self._is_legacy = not re.search(r":file/name-format\s+:triple-lowbar", self._text)
        found = re.search(rf":macros\s*\{{((?:[\s,]*{_STRING})*)", self._text)
        words = [re.sub(r'\\(["\\])', r"\1", each) for each in re.findall(_STRING, found[1] if found else "")]
        self.macros = dict(zip(words[::2], words[1::2], strict=False))

    def _get(self, key: str) -> str | None:
        found = re.search(rf":{key}\s+{_STRING}", self._text)
        return found and found[1]

    def page_names(self, path: str) -> list[str]:
        """The first is its title. Early versions wrote a slash as a dot, which may also be a dot."""
        name = unquote(posixpath.splitext(posixpath.basename(path))[0].replace("___", "/"))
        return [name, name.replace(".", "/")] if self._is_legacy and "." in name else [name]

    def journal_day(self, path: str) -> date | None:
        if not path.startswith(self.journals):
            return None
        name = re.sub(r"(?<=\d)(st|nd|rd|th)\b", "", posixpath.splitext(path.removeprefix(self.journals))[0])
        for pattern in filter(None, (self._get("journal/file-name-format"), _FILE_FORMAT, "yyyy-MM-dd")):
            codes = _TOKEN.sub(lambda token: token[1] or _CODES.get(token[0], token[0]), pattern)
            with suppress(ValueError, re.error):
                return datetime.strptime(name, codes).date()  # noqa: DTZ007
        return None

    def day_names(self, day: date) -> list[str]:
        """The first is its title."""
        return [_written(day, each) for each in (self._title_format or _TITLE_FORMAT, *_OTHER_FORMATS)]


def _written(day: date, pattern: str) -> str:
    ending = "th" if day.day in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(day.day % 10, "th")
    bare = {"do": f"{day.day}{ending}", "d": str(day.day), "M": str(day.month)}
    return _TOKEN.sub(
        lambda token: token[1] or bare.get(token[0]) or day.strftime(_CODES.get(token[0], token[0])), pattern
    )
