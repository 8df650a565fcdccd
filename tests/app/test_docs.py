"""The manual says only what the product does."""

import re
import shlex
from pathlib import Path

import pytest
import typer.main

from app.cli import cli
from app.settings import NAMES
from tests.support.server import run_command

ROOT = Path(__file__).parents[2]
PAGES = {page: page.read_text(encoding="utf-8") for page in (*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"))}
COMMANDS = typer.main.get_command(cli)


def anchors(page):
    headings = re.findall(r"^#+ (.+)", PAGES[page], re.MULTILINE)
    return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_commands_settings_and_targets_exist(page):
    text, makefile = PAGES[page], (ROOT / "Makefile").read_text(encoding="utf-8")
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        target = (page.parent / path).resolve() if path else page
        assert target.exists() and (not anchor or anchor in anchors(target)), (path, anchor)
    for line in re.findall(r"(?:^|`|bin/)brainllm ([^`\n#]*)", text, re.MULTILINE):
        command, words = COMMANDS, line.split()
        while words and hasattr(command, "commands") and re.fullmatch("[a-z]+", words[0]):
            command = command.commands[words.pop(0)]
        known = {"--help", *(option for parameter in command.params for option in parameter.opts)}
        assert set(re.findall(r"--[a-z-]+", line)) <= known, line
    assert set(re.findall(r"\b(?:BRAINLLM|TRILIUM(?!_TEST))_[A-Z_]+", text)) <= NAMES
    assert all(
        f"\n{target}:" in makefile
        for target in re.findall(r"(?:^|`)make (\w+)(?=`| +#|$)", text, re.MULTILINE)
    )


def test_every_setting_and_command_is_in_the_reference():
    reference = PAGES[ROOT / "docs/configuration.md"]
    assert [
        name
        for name in (*NAMES, *(f"brainllm {each}" for each in COMMANDS.commands))
        if f"`{name}" not in reference
    ] == []


@pytest.mark.parametrize("name", ["notes", "moving", "security", "connecting"])
def test_the_examples_run(tmp_path, name):
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes/Beans.md").write_text("Sow in May.", encoding="utf-8")
    blocks = "".join(re.findall(r"```sh\n(.*?)```", PAGES[ROOT / f"docs/{name}.md"], re.DOTALL))
    lines = re.findall(r"^brainllm (.*)", blocks, re.MULTILINE)
    assert lines
    home = dict.fromkeys(("HOME", "USERPROFILE"), str(tmp_path)) | {"CLAUDE_CONFIG_DIR": ""}
    for line in lines:
        words = [word.replace("~", str(tmp_path)) for word in shlex.split(line)]
        done = run_command(tmp_path / ".local/share/brainllm", *words, **home)
        assert done.returncode == 0, (line, done.stderr)
