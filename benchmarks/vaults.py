"""Imports and exports a vault with the `brainllm` command, and lists each loss that the import did not report.

    python -m benchmarks.vaults [--all] FOLDER ...

It reads both sides with stock CommonMark and YAML parsers, and uses none of the product's code. `--all` lists the
reported losses too. The exit status is 1 if there is an unreported one.
"""

import os
import posixpath
import re
import subprocess
import sys
import tempfile
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.token import Token
from ruamel.yaml import YAML, YAMLError

from benchmarks.report import Figures, table

_COMMAND = (sys.executable, str(Path(__file__).parents[1] / "brainllm.py"))
_DOMAIN = "Vault"
MARKDOWN = MarkdownIt("commonmark", {"maxNesting": 100}).enable(["table", "strikethrough"])
_FRONTMATTER = re.compile(
    r"---[ \t]*\n((?:(?:[ \t]*(?:#[^\n]*)?\n)*[^\n]*:.*?\n)??)---[ \t]*(?:\n|\Z)", re.DOTALL
)
_AFTER_TABLE = re.compile(r"^\|.*\|[ \t]*\n(?=[^\s|][^|\n]*$)", re.MULTILINE)
_ROW = re.compile(r"^[ \t>]*\|.*", re.MULTILINE)  # in which a link's pipe is meant as its own, escaped or not
_CODE = re.compile(r"(?<!`)(`+)[^`].*?(?<!`)\1(?!`)", re.DOTALL)
_WIKILINK = re.compile(r"(?<!\\)(!?)\[\[([^][\n]+)\]\]")
_FORMULA = re.compile(r"\$\$(?:(?!\n\n).)+?\$\$|(?<!\\)\$[^\s$][^$\n]*(?<=\S)\$(?!\d)", re.DOTALL)
_SYNONYMS = {"b": "strong", "i": "em", "del": "s", "strike": "s"}
# What a remark on a file must say to account for each kind of loss in it.
_EVERYTHING = (
    "was added to the note|are not kept|cannot be read|--allow-secrets|larger than|left out|not followed"
)
_EXCUSES = {
    "path": "will name|No note links to|was not read",
    "link": "as Markdown links|unlinked a ",
    "markup": "Markup was changed",
}


class Loss(NamedTuple):
    file: str
    kind: str
    what: str


@dataclass
class Page:
    frontmatter: str = ""
    items: dict[str, list[str]] = field(default_factory=lambda: {"link": [], "embed": [], "formula": []})
    blocks: list[str] = field(default_factory=list)  # each with the marks of the blocks that hold it

    @classmethod
    def of(cls, file: Path, path: str, known: set[str]) -> "Page":
        text, page, within = file.read_text(encoding="utf-8-sig", errors="replace"), cls(), list[str]()
        if found := _FRONTMATTER.match(text):
            page.frontmatter, text = found[1], text[found.end() :]
        prose = re.sub(r"^[ \t>]+", "", _CODE.sub("", text), flags=re.MULTILINE)
        page.items["formula"] = ["".join(each.split()) for each in _FORMULA.findall(prose)]
        text = _ROW.sub(
            lambda row: _WIKILINK.sub(lambda link: re.sub(r"\\?\|", r"\\|", link[0]), row[0]), text
        )
        # A line with no pipe is taken to end a table, where GitHub would make a row of it.
        for token in MARKDOWN.parse(_AFTER_TABLE.sub("\\g<0>\n", text)):
            if token.nesting > 0:
                within.append(token.tag + "".join(map(str, token.attrs.values())))
            elif token.nesting < 0:
                within.pop()
            else:
                content = page.inline(token, path, known) if token.type == "inline" else token.content
                content = (
                    f"{token.info.strip()}\n{content.rstrip()}"
                    if token.tag == "code"
                    else " ".join(content.split())
                )
                page.blocks += (
                    [f"{'/'.join(filter(None, [*within, token.tag]))}: {content}"]
                    if content or token.tag
                    else []
                )
        return page

    def inline(self, token: Token, path: str, known: set[str]) -> str:
        prose = _CODE.sub("", token.content)
        for mark, inside in _WIKILINK.findall(prose):
            self.items["embed" if mark else "link"].append(inside)
        parts = []
        for each in token.children or ():
            html = each.content if each.type == "html_inline" else ""
            if image := re.fullmatch(r'<img src="([^"]*)"(?: alt="([^"]*)")? ?/?>', html):
                each = Token("image", "img", 0, attrs={"src": image[1]}, content=image[2] or "")
            anchor = re.fullmatch(r'<a href="([^"]*)">', html)
            if address := str(anchor[1] if anchor else each.attrs.get("href") or each.attrs.get("src") or ""):
                self.items["embed" if each.type == "image" else "link"].append(
                    _resolved(address, path, known)
                )
            if each.type == "html_inline" and (
                tag := re.fullmatch(r'<(/?)(\w+)(?: href="[^"]*")? ?/?>', each.content)
            ):
                parts.append("<br>" if tag[2] == "br" else f"<{tag[1]}{_SYNONYMS.get(tag[2], tag[2])}>")
            elif each.type == "html_inline":
                parts.append(
                    re.sub(r"(?<=<)\w+", lambda tag: _SYNONYMS.get(tag[0], tag[0]), each.content).replace(
                        "'", '"'
                    )
                )
            else:
                parts.append(
                    f"<{'/' * (each.nesting < 0)}{each.tag}>" * bool(each.tag)
                    + each.content
                    + str(each.attrs.get("title", ""))
                )
        return re.sub(r"\s*(<br>\s*)+", "<br>", "".join(parts)).removesuffix("<br>")


def _resolved(address: str, beside: str, known: set[str]) -> str:
    """The file that a Markdown link leads to, however it is spelled."""
    target, mark, anchor = map(unquote, address.partition("#"))
    near = posixpath.normpath(posixpath.join(posixpath.dirname(beside), target)).lstrip("/")
    for name in (near, f"{near}.md"):
        if target and name in known:
            return name + mark + anchor
    ending = (
        each
        for each in sorted(known, key=len)
        if f"/{each}".endswith((f"/{target.lstrip('/')}", f"/{target}.md"))
    )
    return next(ending, target) + mark + anchor


def _properties(frontmatter: str) -> list[tuple[Any, str]]:
    """With their types. A template's frontmatter is no YAML until it is filled in, so it is taken line by line."""
    try:
        if "{{" not in frontmatter:
            return [(key, repr(value)) for key, value in (YAML(typ="safe").load(frontmatter) or {}).items()]
    except (YAMLError, ValueError, TypeError, AttributeError):
        pass
    return [(line, "") for line in frontmatter.splitlines() if line.strip()]


def files_in(folder: Path) -> dict[str, Path]:
    paths = (
        (each.relative_to(folder).as_posix(), each) for each in sorted(folder.rglob("*")) if each.is_file()
    )
    return {unicodedata.normalize("NFC", path): each for path, each in paths if "/." not in f"/{path}"}


def compare(vault: Path, exported: Path, counts: Counter[str]) -> Iterator[Loss]:
    """`exported` is the folder in which the vault's files should be."""
    before, after = files_in(vault), files_in(exported)
    copies = Counter(hash(each.read_bytes()) for path, each in after.items() if not path.endswith(".md"))
    copies.subtract(hash(each.read_bytes()) for each in before.values())
    for path, file in before.items():
        counts["Notes" if path.endswith(".md") else "Other files"] += 1
        if path not in after:
            yield Loss(path, "path", "it is not there")
        elif path.endswith(".md"):
            old, new = Page.of(file, path, set(before)), Page.of(after[path], path, set(before))
            counts.update(
                Links=len(old.items["link"]), Embeds=len(old.items["embed"]), Blocks=len(old.blocks)
            )
            counts["Properties"] += len(re.findall(r"^[^\s#-].*?:", old.frontmatter, re.MULTILINE))
            yield from (Loss(path, *each) for each in _differences(old, new))
        elif file.read_bytes() != after[path].read_bytes():
            yield Loss(path, "bytes", "they differ")
        elif copies[hash(file.read_bytes())] > 0:
            yield Loss(path, "copies", "it was written more than once")


def _differences(old: Page, new: Page) -> Iterator[tuple[str, str]]:
    was, now = _properties(old.frontmatter), _properties(new.frontmatter)
    yield from (("property", f"{key} {value}") for key, value in was if (key, value) not in now)
    if [each for each in was if each in now] != [each for each in now if each in was]:
        yield "property", "their order"
    for kind, items in old.items.items():
        yield from ((kind, each) for each in (Counter(items) - Counter(new.items[kind])).elements())
    if len(new.items["link"]) > len(old.items["link"]):
        yield "link", f"these were added: {list(Counter(new.items['link']) - Counter(old.items['link']))}"
    for change, start, end, new_start, new_end in SequenceMatcher(
        None, old.blocks, new.blocks, False
    ).get_opcodes():
        if change != "equal":
            lost, given = "\n".join(old.blocks[start:end]), "\n".join(new.blocks[new_start:new_end])
            yield _kind(lost, given), f"{lost!r} became {given!r}"


def _kind(lost: str, given: str) -> str:
    """Markup may be respelled with a remark, but no remark accounts for words that have gone."""
    bare = re.sub(r"<(script|style)\b.*?</\1>|<[^<>]*>|^\S*: (?:.*(?=\n))?", " ", lost, flags=re.MULTILINE)
    if Counter(re.findall(r"\w+", bare)) - Counter(re.findall(r"\w+", given)):
        return "link" if "[[" in lost and "<a>" in given else "text"
    is_markup = re.search(r"^: |<\w+ |<(?!br|strong|em|code|a>|img>)\w|code: \S+ ", lost, re.MULTILINE)
    return "markup" if is_markup else "link" if "[[" in lost and "<a>" in given else "text"


def is_reported(loss: Loss, report: str) -> bool:
    excuse = "|".join(filter(None, (_EVERYTHING, _EXCUSES.get(loss.kind))))
    parts = loss.file.split("/")  # a folder that was left out stands for its files
    names = "|".join(re.escape("/".join(parts[:depth])) for depth in range(2, len(parts)))
    folders = rf"|left out: (.*, )?({names})[,.]" if names else ""
    naming = re.compile(rf"(^|: |, |name ){re.escape(loss.file)}[:,. ]{folders}")
    lines = unicodedata.normalize("NFC", report).splitlines()
    return any(naming.search(line) and re.search(excuse, line) for line in lines)


def round_trip(vault: Path, scratch: Path, *flags: str) -> tuple[Path, str]:
    """The vault's folder in the export, and all that the import printed."""
    environment = {
        name: value for name, value in os.environ.items() if not name.startswith(("BRAIN", "TRILIUM"))
    }
    environment["BRAINLLM_DATA_DIR"] = str(scratch / "data")

    def run(*arguments: str) -> str:
        done = subprocess.run(
            [*_COMMAND, *arguments], env=environment, cwd=scratch, capture_output=True, encoding="utf-8"
        )
        if not done.stdout:
            raise SystemExit(done.stderr)
        return done.stderr + done.stdout

    report = run("import", str(vault.resolve()), "--domain", _DOMAIN, *flags)
    run("export", str(scratch / "export"))
    return scratch / "export/Knowledge/Domains" / _DOMAIN, report


def main(compare: Callable[[Path, Path, Counter[str], str], Iterable[Loss]]) -> None:
    """`compare` gets the vault, its folder in the export, the counts to add to, and the import's report."""
    rows: dict[str, Figures] = {}
    for vault in (Path(each) for each in sys.argv[1:] if each != "--all"):
        counts = Counter[str]()
        with tempfile.TemporaryDirectory() as scratch:
            exported, report = round_trip(vault, Path(scratch))
            losses = {each: is_reported(each, report) for each in compare(vault, exported, counts, report)}
        for loss, is_told in losses.items():
            if not is_told or "--all" in sys.argv:
                print(
                    f"{'reported' if is_told else 'UNREPORTED'} {vault / loss.file}: {loss.kind}: {loss.what}"
                )
        told = [loss.kind for loss, is_told in losses.items() if is_told]
        rows[vault.name] = {
            **{
                name: counts[name]
                for name in ("Notes", "Other files", "Links", "Embeds", "Properties", "Blocks")
            },
            "Reported: files": told.count("path"),
            "Reported: other": len(told) - told.count("path"),
            "Unreported": len(losses) - len(told),
        }
    print(table(rows, 0))
    raise SystemExit(any(each["Unreported"] for each in rows.values()))


if __name__ == "__main__":
    main(lambda vault, exported, counts, _: compare(vault, exported, counts))
