"""As `benchmarks.vaults`, for a Logseq graph.

    python -m benchmarks.logseq [--all] FOLDER ...

A page is rewritten on its way, so its blocks cannot be compared one by one. Instead each word, link, embed and
property must be in the exported page, each reference must lead to its block, and no item may have turned into code.
"""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from html import unescape
from pathlib import Path
from urllib.parse import unquote

from ruamel.yaml import YAML

from benchmarks import vaults

_UUID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_FRONTMATTER = re.compile(r"---\n(.*?\n)---(?:\n|\Z)", re.DOTALL)
_CODE = r"(?s:```.*?```|#\+BEGIN_(SRC|EXAMPLE|QUERY).*?#\+END_\w+)|`[^`\n]+`|\{\{(query|cards|function).*\}\}"
_PROPERTY = re.compile(r"^[ \t]*(?:[-*]+ )?(?:([\w.-]+)::|:([\w.-]+):(?= )|#\+(\w+):)(.*)$", re.MULTILINE)
_BECOME_FORM = ("id", "custom_id", "heading", "logseq.order-list-type")
# Words that are syntax, and come back as another.
_SYNTAX = re.compile(
    r"#\+(?i:BEGIN|END)_\w+|^[\s*]*:(PROPERTIES|LOGBOOK|END):|\{:(height|width)[^}]*\}"
    r"|\{\{(embed|video|youtube|tweet|cloze) "
    rf"|(?<=[-*] )(TODO|DOING|DONE|NOW|LATER|WAIT|WAITING|IN-PROGRESS|CANCELL?ED)\b( \[#[ABC]\])?|\(\({_UUID}\)\)"
    r"|^\s*\d+\. |</?[ib]>|\[file:|(SCHEDULED|DEADLINE): <|(?<=<\d{4}-\d\d-\d\d) [^>]*>",
    re.MULTILINE,
)
_ADDRESS = re.compile(r"https?://[^\s<>\[\]()\"}`]*[\w/]")


def _is_page(path: str) -> bool:
    return path.endswith((".md", ".org")) and not path.startswith("logseq/")


def _exported_path(path: str) -> str:
    return f"{posixpath.splitext(path)[0]}.md"


def _words(text: str) -> Counter[str]:
    return Counter(re.findall(r"[^\W_]+", unquote(unescape(text)).casefold()))


def compare(graph: Path, exported: Path, counts: Counter[str], report: str) -> Iterator[vaults.Loss]:
    before, after = vaults.files_in(graph), vaults.files_in(exported)
    pages = _Graph(before, after, report)
    for path, file in before.items():
        counts["Notes" if _is_page(path) else "Other files"] += 1
        if (_exported_path(path) if _is_page(path) else path) not in after:
            yield vaults.Loss(path, "path", "it is not there")
        elif _is_page(path):
            yield from (vaults.Loss(path, *each) for each in pages.differences(path, counts))
        elif file.read_bytes() != after[path].read_bytes():
            yield vaults.Loss(path, "bytes", "they differ")


class _Graph:
    def __init__(self, before: Mapping[str, Path], after: Mapping[str, Path], report: str) -> None:
        self._before = {path: file.read_text("utf-8-sig") for path, file in before.items() if _is_page(path)}
        self._after = {path: file.read_text("utf-8") for path, file in after.items() if _is_page(path)}
        self._lost = before.keys() - after.keys()
        self._homes = {
            uuid: _exported_path(path)
            for path, text in self._before.items()
            for uuid in re.findall(rf"(?i)id::? ({_UUID})", text)
        }
        self._dropped = re.findall(r"(\S+) \([\d,]+\)", "".join(re.findall(r".*for its own use.*", report)))
        macros = re.findall(r'"([\w-]+)" "', before["logseq/config.edn"].read_text("utf-8"))
        self._macros = re.compile(rf"\{{\{{({'|'.join(macros)})\b")

    def differences(self, path: str, counts: Counter[str]) -> Iterator[tuple[str, str]]:
        old, new = self._before[path], self._after[_exported_path(path)]
        head = _FRONTMATTER.match(new)
        fields, body = (YAML(typ="base").load(head[1]), new[head.end() :]) if head else ({}, new)
        prose = re.sub(_CODE + r"|(?<!\S)[~=]\S.*?[~=]" * path.endswith(".org"), " ", old)
        yield from self._properties(prose, fields, body, counts)
        yield from self._links(path, prose, f"{fields}\n{body}", counts)
        said = _PROPERTY.sub(lambda found: "" if self._is_form(found) else found[4], old)
        for word in _words(_SYNTAX.sub(" ", self._macros.sub(" ", said))) - _words(f"{fields} {body}"):
            yield (
                "markup"
                if re.search(rf"(?i)<\w[^<>\n]*\b{word}\b|\]\((file|javascript):.*{word}|</?{word}\b", old)
                else "text",
                word,
            )
        bullet = r"\*+" if path.endswith(".org") else r"[ \t]*-"
        blocks = len(re.findall(rf"(?m)^{bullet} +(?![\w.-]+::)\S", prose))
        counts["Blocks"] += blocks
        made = Counter(token.type for token in vaults.MARKDOWN.parse(body))
        if made["list_item_open"] + made["heading_open"] + made["hr"] < blocks:
            yield "text", f"its {blocks} blocks are fewer now"
        if made["code_block"] + made["fence"] > len(
            re.findall(r"(?is)```.*?```|#\+BEGIN_(?:SRC|EXA|QUE)|<pre", old)
        ):
            yield "text", "some of it became code"

    def _is_form(self, found: re.Match[str]) -> bool:
        return (found[1] or found[2] or found[3]).lower() in (*_BECOME_FORM, *self._dropped)

    def _properties(
        self, prose: str, fields: Mapping[str, object], body: str, counts: Counter[str]
    ) -> Iterator[tuple[str, str]]:
        for found in _PROPERTY.finditer(prose):
            counts["Properties"] += 1
            key = (found[1] or found[2] or found[3]).lower()
            held = [str(fields.get("aliases" if key == "alias" else key, ""))]
            held += re.findall(rf"(?i){re.escape(key)}::?(.*)", body)
            value = _words(_SYNTAX.sub(" ", self._macros.sub(" ", found[4])))
            if not self._is_form(found) and all(value - _words(each) for each in held):
                yield "property", found[0].strip()

    def _links(self, path: str, prose: str, new: str, counts: Counter[str]) -> Iterator[tuple[str, str]]:
        prose = re.sub(r"(?im)^(alias|tags)::.*|\[https?://[^]]*(?=\]\()", "", prose)  # names, and labels
        now = unquote(unescape(new)).replace("\\", "")
        wanted = Counter[tuple[str, str]]()  # each kind, with a pattern for what it should have become
        for embed, name in re.findall(r"(\{\{embed +)?\[\[([^][\n]+)\]\]", prose):
            if not re.match(r"https?:|file:|\.+/", name):
                name = re.escape(name.strip())
                wanted["embed" if embed else "link", rf"{'!' * bool(embed)}\[\[? *{name} *[]|]"] += 1
        for embed, uuid in re.findall(rf"(\{{\{{embed +)?\(\(({_UUID})\)\)", prose):
            home = self._homes.get(uuid)
            if home and f"^{uuid[-8:]}" not in re.sub(r"#\^\w+", "", self._after.get(home, "")):
                yield "link", f"{home} has no anchor for {uuid}"
            start = r"!\[\[[^]]*" * bool(embed)
            wanted["embed" if embed else "link", rf"{start}#\^{uuid[-8:]}" if home else uuid] += 1
        for embed, file in re.findall(r"(!?)\[[^]\n]*\]\((?:\.\./|/)?(assets/[^)\n]+)\)", prose):
            if unquote(file) in self._lost:
                yield "embed", f"{file} is not there"
            wanted["embed" if embed else "link", rf"\]\(<?[./]*{re.escape(unquote(file))}"] += 1
        for address in _ADDRESS.findall(prose):
            is_framed = re.search(rf"src=\"{re.escape(address)}", prose)
            wanted["markup" if is_framed else "link", re.escape(unquote(unescape(address)))] += 1
        for (kind, pattern), number in wanted.items():
            counts["Embeds" if kind == "embed" else "Links"] += number
            if len(re.findall(pattern, now)) < number:
                yield kind, pattern.replace("\\", "")


if __name__ == "__main__":
    vaults.main(compare)
