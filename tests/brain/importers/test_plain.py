import json

import pytest

from brain.document import to_text
from tests.brain.importers.test_import import folder, losses

TEXTS = [
    "# of hives: 6", "-5 degrees", "1. place", "[x] marks the spot", "> 3 years", "---", "a\n===",
    "Uses <b>, *args and **kwargs** in `f`", "[[Mira]] and [a](b) &amp; \\*", "| a |\n|---|", "```\nx",
]  # fmt: skip
SHAPES = {
    "memory.jsonl": lambda text: {"type": "entity", "name": "Ana", "entityType": "x", "observations": [text]},
    "get_all.json": lambda text: {"results": [{"id": "1", "memory": text}]},
    "export.json": lambda text: {"id": "1", "content": text, "category": "fact"},
}


@pytest.mark.parametrize("file", SHAPES)
def test_plain_text_is_never_markup(brain, imported, everything, tmp_path, file):
    lines = [json.dumps(SHAPES[file](text)).replace("Ana", f"Ana {at}") for at, text in enumerate(TEXTS)]
    before = everything(brain)
    assert imported(brain, folder(tmp_path, {file: "\n".join(lines)})).problems == []
    made = [note for key, note in everything(brain).items() if key not in before]
    for text in TEXTS:
        assert any(to_text(note["content"]).endswith(f"\n{text}") for note in made), text
    assert not any(note["relations"] or "<input" in note["content"] for note in made)


def test_a_leading_sign_stays_in_the_title(brain, imported, titled, tmp_path):
    imported(brain, folder(tmp_path, {"a.json": json.dumps(SHAPES["get_all.json"]("-5 is too cold"))}))
    assert titled(brain, "-5 is too cold")


def test_an_escape_hides_no_secret(brain, imported, tmp_path):
    text = "Use _this_ key: sk-ant-api03-_a1B2c3D4_-e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
    report = imported(brain, folder(tmp_path, {"memory.jsonl": json.dumps(SHAPES["memory.jsonl"](text))}))
    assert "--allow-secrets" in losses(report)[0]


def test_an_entity_or_relation_that_comes_twice_is_not_doubled(brain, imported, titled, tmp_path):
    mira = {"type": "entity", "name": "Mira", "entityType": "person"}
    likes = {"type": "relation", "from": "Mira", "to": "Tea", "relationType": "likes"}
    lines = [
        mira | {"observations": ["Bees", "Oslo"]},
        likes,
        mira | {"observations": ["Bees", "Cats"]},
        likes,
    ]
    imported(brain, folder(tmp_path, {"memory.jsonl": "\n".join(map(json.dumps, lines))}))
    assert to_text(titled(brain, "Mira").content).split("\n")[1:] == ["Bees", "Oslo", "likes Tea", "Cats"]
