import gzip
import json
import shutil
import zipfile
from datetime import UTC
from pathlib import Path

import pytest

from brain.formats import frontmatter
from brain.formats.dates import moment_in
from tests.support import needs
from tests.support.brain import Brain
from tests.support.server import run_command

FIXTURES = Path(__file__).with_name("fixtures")
FORMATS = {
    "obsidian": "markdown",
    "basic-memory": "basic-memory",
    "okf": "okf",
    "server-memory": "server-memory",
    "server-memory/memory.jsonl": "server-memory",
    "claude-code": "claude-code",
    "llm-brain": "llm-brain",
    "llm-brain/.llm-brain/brain.json": "llm-brain",
    "aigentry": "aigentry-brain",
    "mem0/get_all.json": "mem0",
    "mem0/mem0-export-ledger-2026-06-01.md": "mem0",
    "mem0": "mem0",
}


def losses(report):
    return [str(each) for each in report.problems if each.is_loss]


def links_of(brain, note):
    return {each["id"] for each in brain.read(ids=[note.id])["notes"][0]["links"]}


def folder(tmp_path, files):
    for name, content in files.items():
        (file := tmp_path / "source" / name).parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
    return tmp_path / "source"


@pytest.mark.parametrize(("path", "name"), FORMATS.items())
def test_detected_dry_run_imported_and_never_doubled(brain, imported, path, name):
    before = brain.last_change()
    preview = imported(brain, FIXTURES / path, dry_run=True)
    assert brain.last_change() == before
    report = imported(brain, FIXTURES / path)
    assert (report.format, losses(report)) == (name, [])
    assert report.counts["added"] == preview.counts["added"] > 0
    after = brain.last_change()
    brain.advance(days=1)
    assert imported(brain, FIXTURES / path).counts["already there"] == report.counts["added"]
    assert brain.last_change() == after


def test_obsidian(any_brain, imported, titled):
    brain = any_brain
    imported(brain, FIXTURES / "obsidian")
    plot, seeds, key = (titled(brain, title) for title in ("Plot", "Seeds", "Plot map"))
    saws = titled(brain, "Tools (Shed)")
    assert {saws.id, key.id} <= links_of(brain, plot) and plot.relates("supplier", seeds.id)
    assert plot.id in links_of(brain, seeds) and titled(brain, "Tools") and not titled(brain, "Old plan")
    assert set(plot.values("topic")) == {"home-garden", "outdoors", "spring"}
    assert [
        plot.label(name) for name in ("created", "alias", "rating", "source_status", "status", "run")
    ] == ["2025-04-12", "Allotment", "4", "growing", None, None]
    text = brain.content(plot.id)
    assert text.startswith("Four beds") and "[[Shed/Tools#Saws|the saws]]" in text
    assert (
        "[[Nowhere]]" in text
        and "`[[Seeds]]`" in text
        and f"![beds.svg](api/attachments/{plot.attachments[0].id}/" in text
    )
    assert key.has("private") and key.label("expires") == "2099-01-01"
    assert brain.tasks()["tasks"][0]["due"] == "2027-03-01"
    assert titled(brain, "A second water butt would last through June").kind == "thought"
    assert "Plot" in [each["title"] for each in brain.recall(query="allotment")["results"]]


def test_basic_memory_and_okf(brain, imported, titled):
    imported(brain, FIXTURES / "basic-memory")
    bread = titled(brain, "Sourdough")
    assert {r[:2] for r in bread.relations} == {
        ("requires", titled(brain, "Rye starter").id),
        ("goesWith", titled(brain, "Leek soup").id),
    }
    assert bread.label("updated") == "2026-02-01" and {"baking", "bread", "cold"} <= set(
        bread.values("topic")
    )
    imported(brain, FIXTURES / "okf", domain="Pottery")
    kiln, flue = titled(brain, "Kiln"), titled(brain, "Flue")
    assert links_of(brain, kiln) == {flue.id, titled(brain, "Fire bricks").id}
    assert (kiln.label("domain"), kiln.label("created"), kiln.label("expires")) == (
        "pottery",
        "2026-05-01",
        None,
    )
    assert "example.com/manual" in kiln.label("sources") and flue.archived and not titled(brain, "index")


def test_server_memory_claude_code_and_llm_brain(brain, imported, titled):
    for name in ("server-memory", "claude-code", "llm-brain"):
        imported(brain, FIXTURES / name)
    assert titled(brain, "Top hive").relates("standsIn", titled(brain, "Café garden").id)
    assert titled(brain, "Hive Club").relates("partOf", titled(brain, "County show").id)
    index, commits, role = (titled(brain, title) for title in ("Memory index", "short-commits", "role"))
    assert "Sunday" in index.content and index.relates("references", commits.id)
    assert (
        commits.label("updated") == "2026-08-01" and role.kind == "user" and "Role: maintains" in role.content
    )
    state = brain.handoff(project="tide-table")
    assert state["facts"]["stack"] == ["Go", "SQLite"] and state["decisions"][0]["reversible"] is False
    assert "harmonic" in titled(brain, "Session history").content


def test_what_was_deleted_expired_or_guarded_stays_so(brain, imported, titled, tmp_path):
    assert imported(brain, FIXTURES / "aigentry").counts["deleted or expired at the source"] == 2
    assert titled(brain, "Salary review is in April").has("private") and not titled(
        brain, "Takes tea without milk"
    ).has("private")
    assert titled(brain, "Takes tea without milk").label("expires").startswith("2126")
    report = imported(brain, FIXTURES / "mem0/get_all.json")
    assert "one page" in report.problems[0].cause and not titled(brain, "Has a train ticket")
    assert titled(brain, "Is allergic to walnuts").label("created") == "2026-05-02"
    with zipfile.ZipFile(tmp_path / "memories_export_owner.zip", "w") as archive:
        archive.writestr("memories.json", '{"memories": []}')
        archive.writestr("memories.jsonl.gz", gzip.compress((FIXTURES / "mem0/memories.jsonl").read_bytes()))
    assert imported(brain, tmp_path / "memories_export_owner.zip").counts["added"] == 2
    assert titled(brain, "Flew from Leeds").archived and not titled(brain, "Old passport number")
    imported(brain, FIXTURES / "mem0/mem0-export-ledger-2026-06-01.md")
    assert "Never floats" in titled(brain, "Amounts are whole pence").content


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("name", ["okf", "server-memory", "aigentry", "llm-brain", "mem0"])
def test_files_as_people_save_them_read_like_clean_ones(tmp_path, imported, everything, name, encoding):
    shutil.copytree(FIXTURES / name, tmp_path / name)
    for file in filter(Path.is_file, (tmp_path / name).rglob("*")):
        file.write_bytes(file.read_text(encoding="utf-8").replace("\n", "\r\n").encode(encoding))
    found = []
    for number, source in enumerate((FIXTURES / name, tmp_path / name)):
        with Brain(tmp_path / str(number)) as brain:
            named = encoding if number and encoding.endswith(("-le", "-be")) else None  # these have no mark
            assert losses(imported(brain, source, encoding=named)) == []
            found.append(
                sorted(
                    (note["title"], len(note["content"]), len(note["labels"]))
                    for note in everything(brain).values()
                )
            )
    assert found[0] == found[1]


@pytest.mark.parametrize(
    "spelling",
    ["2026-05-21", "2026/5/21", "21.05.2026", "21/05/2026", "5/21/2026", "May 21st, 2026",
     "21 May 2026 09:00", "2026-05-21 09:00:00 UTC", "Thu, 21 May 2026 09:00:00 GMT",
     1779354000, "1779354000000", "[[2026-05-21]]", "20260521", "21 May 2026 09.30"],
)  # fmt: skip
def test_date_spellings(spelling):
    assert moment_in(spelling, UTC).date().isoformat() == "2026-05-21"


@pytest.mark.parametrize(
    "text",
    ["03/04/2026", "3-4-2026 09:00", "21/05/26", "May 2026", "Monday May 2026", "May 21", "2026", "2026-13-05",
     "2026-02-30", "1.2.3", "2026 " + "9" * 40 + " m", "1-3 March 2026", "March 1-3, 2026", "1/2 March 2026",
     "1 and 3 March 2026", "2026-03-01 - 2026-03-05", "1.2.3.2026"],
)  # fmt: skip
def test_part_of_a_date_or_one_that_could_be_two_is_refused(text):
    assert moment_in(text, UTC) is None


@pytest.mark.parametrize(
    "text", ["03.04.2026", "2026/4/3", "2026年4月3日", "Friday, April 3rd, 2026 at 9:30 PM"]
)
def test_a_spelling_settles_the_order_of_day_and_month(text):
    assert moment_in(text, UTC).isoformat() == "2026-04-03T00:00:00+00:00"


def test_frontmatter_is_written_as_earlier_releases_wrote_it():
    fields = {"title": "Thé: 🍵", "created": "2026-05-21", "no": "1.10", "private": True, "empty": ""}
    fields |= {"tags": ["hot drinks", "[[A/b]]"], "long": "word " * 40 + "end"}
    assert frontmatter.written(fields) == (
        '---\ntitle: "Thé: 🍵"\ncreated: 2026-05-21\n"no": "1.10"\nprivate: true\nempty: ""\n'
        f'tags:\n  - hot drinks\n  - "[[A/b]]"\nlong: {fields["long"]}\n---\n'
    )


def test_fenced_data_and_unknown_fields_are_kept(brain, imported, tmp_path):
    state = {
        "project": "Kiln",
        "mood": "good",
        "knownIssues": [{"issue": "Leak", "severity": "High", "since": "May"}],
        "facts": {},
    }
    assert (
        losses(imported(brain, folder(tmp_path, {"brain.json": f"```json\n{json.dumps(state)}\n```"}))) == []
    )
    kept = brain.handoff(project="Kiln")
    assert (
        kept["facts"]["custom"] == ["mood: good", "since: May"]
        and kept["knownIssues"][0]["severity"] == "high"
    )
    assert losses(imported(brain, folder(tmp_path, {"brain.json": ""}))) == ["brain.json:1: It is empty."]


def test_a_bad_record_is_reported_and_stops_no_other(tmp_path):
    lines = [
        '{"type":"entity","name":"A","observations":["x"]}',
        '{"type":"entity","name":',
        '{"type":"entity"}',
        "7",
        '{"type":"entity","name":"B","observations":["\\ud800"]}',
    ]
    source = folder(tmp_path, {"memory.jsonl": "\n".join(lines)})
    done = run_command(tmp_path / "data", "import", str(source))
    assert done.returncode == 1 and "2 added, 3 not imported" in done.stdout
    assert [line.split(": ")[0] for line in done.stderr.splitlines() if "jsonl" in line] == [
        f"memory.jsonl:{n}" for n in (2, 3, 4)
    ]


def test_bad_markdown_is_reported_or_read_loosely(brain, imported, titled, tmp_path):
    bomb = "".join(f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9) if n else 'x'}]\n" for n in range(12))
    files = {
        "loose.md": "---\ntitle: Loose: yes\ntags:\n\t- one\ntags: [two]\ncreated: 03/04/2026\n---\nText.",
        "rule.md": "---\nJust a line between rules.\n---\nText.",
        "bomb.md": f"---\n{bomb}---\nText.",
        "binary.md": b"ok\n\x00\x01\x02 and a lot more text after it",
        "secret.md": "-----BEGIN OPENSSH PRIVATE KEY-----\n" + "b3BlbnNzaC1rZXktdjEAAAAA" * 4,
        "empty.md": "",
    }
    report = imported(brain, folder(tmp_path, files))
    assert [each.split(" ")[0] for each in losses(report)] == ["binary.md:2:", "secret.md:1:"]
    loose = titled(brain, "Loose: yes")
    assert loose.values("topic") == ["one", "two"] and loose.label("source_created") == "03/04/2026"
    assert "Just a line" in titled(brain, "rule").content and titled(brain, "bomb") and titled(brain, "empty")
    assert imported(brain, tmp_path / "source", allow_secrets=True).counts["added"] == 1


def test_nothing_outside_the_source_is_read(brain, imported, everything, tmp_path):
    needs.posix()
    (tmp_path / "outside.md").write_text("Outsider", encoding="utf-8")
    (tmp_path / "outside.png").write_text("Outsider", encoding="utf-8")
    source = folder(
        tmp_path,
        {"a.md": f"![x](../outside.png) ![[../outside.png]] ![y]({tmp_path}/outside.png) ![[in.png]]"},
    )
    (source / "link.md").symlink_to(tmp_path / "outside.md")
    (source / "in.png").symlink_to(tmp_path / "outside.png")
    (source / "up").symlink_to(tmp_path)
    assert len(losses(imported(brain, source))) == 3
    with zipfile.ZipFile(tmp_path / "notes.zip", "w") as archive:
        archive.writestr("../escape.md", "Outsider")
        archive.writestr("fine.md", "Fine.")
    assert len(losses(imported(brain, tmp_path / "notes.zip"))) == 1
    assert not any(
        "Outsider" in note["content"] or note["attachments"] for note in everything(brain).values()
    )


def test_a_changed_source_updates_its_note_and_keeps_later_edits(brain, imported, titled, tmp_path):
    ours = brain.note("Ours", "Mine.", kind="information", domain="source")
    imported(brain, folder(tmp_path, {"Plain.md": "One.", "Edited.md": "One.", "Ours.md": "One."}))
    brain.revise(noteId=titled(brain, "Edited").id, body="Mine.")
    assert (
        imported(brain, folder(tmp_path, dict.fromkeys(("Plain.md", "Edited.md", "Ours.md"), "Two."))).counts[
            "updated"
        ]
        == 3
    )
    assert brain.content(titled(brain, "Plain").id) == "Two."
    for note in (ours, titled(brain, "Edited").id):
        assert all(word in brain.content(note) for word in ("One.", "Mine.", "Two."))


@pytest.mark.parametrize("content", [None, "", json.dumps({"unrelated": 1})])
def test_an_unknown_source_gets_one_message(tmp_path, content):
    source = tmp_path / "absent" if content is None else folder(tmp_path, {"data.json": content})
    done = run_command(tmp_path / "data", "import", str(source))
    assert done.returncode == 1 and done.stderr.startswith("brainllm: ") and done.stderr.count("\n") == 1


def test_a_second_source_with_much_the_same_page_adds_to_the_first(brain, imported, titled, tmp_path):
    work, home = (folder(tmp_path / name, {"Notes.md": f"At {name}."}) for name in ("work", "home"))
    imported(brain, work)
    imported(brain, home)
    imported(brain, folder(tmp_path / "work", {"Notes.md": "Later."}))
    text = brain.content(titled(brain, "Notes").id)
    assert all(words in text for words in ("At work.", "At home.", "Later."))
    before = brain.last_change()
    for source in (work, home, shutil.copytree(home, tmp_path / "moved" / "source")):
        assert imported(brain, source).counts["already there"] == 1
    assert brain.last_change() == before


def test_a_title_that_another_record_has_is_not_joined(brain, imported, titled, tmp_path):
    imported(brain, folder(tmp_path, {"Tools.md": "Saw."}))
    assert imported(brain, folder(tmp_path, {"Kitchen/Tools.md": "Whisk."})).counts["added"] == 1
    imported(brain, folder(tmp_path, {"Kitchen/Tools.md": "Ladle."}))
    assert [brain.content(titled(brain, each).id) for each in ("Tools", "Tools (Kitchen)")] == [
        "Saw.",
        "Ladle.",
    ]


@pytest.mark.parametrize("ending", ["expires: 2020-01-01", "archived: true"])
def test_a_source_ends_only_a_note_that_is_its_alone(brain, imported, titled, tmp_path, ending):
    def has_ended(title):
        return titled(brain, title).archived or titled(brain, title).has("expires")

    names = ("Ours.md", "Shared.md", "Alone.md")
    brain.note("Ours", "Mine.", kind="information", domain="source")
    imported(brain, folder(tmp_path, dict.fromkeys(names, "One.")))
    imported(brain, folder(tmp_path / "other", {"Shared.md": "One more."}))
    imported(brain, folder(tmp_path, dict.fromkeys(names, f"---\n{ending}\n---\nOne.")))
    assert [has_ended(title) for title in ("Ours", "Shared", "Alone")] == [False, False, True]
    assert imported(brain, folder(tmp_path / "other", {"Alone.md": "One lasting."})).counts["added"] == 1
    assert brain.recall(query="lasting")["results"]


@pytest.mark.parametrize(
    "block",
    ["# mine\ntitle: Re: pay\nprivate: true", "title: Re: pay\nprivate:true",
     "tags:a\ntitle: Re: pay\nprivate: true #keep",
     "stray\ntitle: Re: pay\nprivate: true\nstray", "title: Re: pay # old\n  private: true",
     "  title: Re: pay\n  # mine\n  sensitivity: secret # very"],
)  # fmt: skip
def test_no_fault_in_frontmatter_makes_a_private_note_public(brain, imported, titled, tmp_path, block):
    imported(brain, folder(tmp_path, {"a.md": f"---\n{block}\n---\nText."}))
    note = titled(brain, "Re: pay")
    assert note.has("private") and brain.content(note.id) == "Text."


@pytest.mark.parametrize("line", ["# Heading", "https://example.com/a", "10:30 at the gate"])
def test_text_between_rules_is_no_frontmatter(line):
    text = f"---\n{line}\n---\nText."
    assert frontmatter.split(text) == ({}, text)


def test_an_unquoted_wikilink_in_frontmatter_is_a_link(brain, imported, titled, tmp_path):
    plot = "---\nowner: [[Ines]]\nhelpers:\n  - [[Ines|her]]\n  - [[Berg, Ola]]\n---\nText."
    imported(brain, folder(tmp_path, {"Plot.md": plot, "Ines.md": "Bees.", "Berg, Ola.md": "Hens."}))
    ines, ola = titled(brain, "Ines").id, titled(brain, "Berg, Ola").id
    assert {r[:2] for r in titled(brain, "Plot").relations} == {
        ("owner", ines),
        ("helpers", ines),
        ("helpers", ola),
    }


ENTITY = '{"type":"entity","name":"Ines","entityType":"person","observations":["Keeps bees"]}'
STATE = '{"project":"Kiln","nextSteps":["Fire"]}'


@pytest.mark.parametrize(
    ("files", "name", "unread"),
    [
        ({".claude/CLAUDE.md": "Be kind.", "One.md": "1"}, "markdown", {".claude/CLAUDE.md": "claude-code"}),
        ({".claude/CLAUDE.md": "Be kind.", "README.md": "1"}, "claude-code", {"README.md": "markdown"}),
        ({"memory.jsonl": ENTITY, "README.md": "1"}, "server-memory", {"README.md": "markdown"}),
        ({"brain.json": STATE, "readme.md": "1"}, "llm-brain", {"readme.md": "markdown"}),
        ({".llm-brain/brain.json": STATE, "Notes.md": "1"}, "llm-brain", {"Notes.md": "markdown"}),
        ({"memory.jsonl": ENTITY, "Notes.md": "1"}, "markdown", {"memory.jsonl": "(server-memory"}),
        ({"memory.jsonl": ENTITY, "ci.yml": "on: push"}, "server-memory", {"ci.yml": "("}),
        ({"README.md": "1"}, "markdown", {}),
        ({".claude/CLAUDE.md": "Be kind."}, "claude-code", {}),
    ],
)
def test_a_stray_file_decides_no_format_and_what_is_unread_is_named(
    brain, imported, tmp_path, files, name, unread
):
    report = imported(brain, folder(tmp_path, files))
    assert (report.format, report.counts["added"], losses(report)) == (name, 1, [])
    assert [each.file for each in report.problems] == list(unread)
    assert all(f"--format {unread[each.file]}" in each.cause for each in report.problems)


def test_the_files_that_belong_to_a_format_draw_no_remark(brain, imported):
    for name in ("llm-brain", "claude-code", "obsidian"):
        problems = imported(brain, FIXTURES / name).problems
        assert [
            each for each in problems if not each.file.startswith("raw/thoughts/")
        ] == []  # they lose their paths


@pytest.mark.parametrize(
    ("file", "content", "name"),
    [
        ("a.yaml", """entries:\n- content: 'It has "state": "active" in it'""", "aigentry-brain"),
        ("a.json", '[{"content":"Tea","metadata":{"memory":"x"},"policy":{}}]', "aigentry-brain"),
        (
            "a.json",
            '{"all":{"entries":[{"content":"Tea","state":"active","deleted":false}]}}',
            "aigentry-brain",
        ),
        ("a.json", '{"results":[{"memory":"Tea","metadata":{"type":"entity"}}]}', "mem0"),
        ("a.jsonl", '{"content":"Tea","state":"active","metadata":{"project":"a","facts":1}}', "mem0"),
        ("a.json", '{"project":"Kiln","facts":{"environment":{"type":"entity"}}}', "llm-brain"),
        ("a.jsonl", '{"type":\n' + ENTITY + "\n" + ENTITY, "server-memory"),
    ],
)
def test_a_data_file_is_known_by_its_records_own_keys(brain, imported, tmp_path, file, content, name):
    report = imported(brain, folder(tmp_path, {file: content}))
    assert (report.format, report.counts["added"]) == (name, 1)


def test_server_memory_names_are_exact(brain, imported, titled, tmp_path):
    targets = {
        "Apple": "Apple (2)",
        "C#": "C#",
        "a|b": "a|b",
        "x[0]": "x[0]",
        "std::io": "std::io",
        "../ü": "../ü",
    }
    lines = [
        {"type": "entity", "name": name, "entityType": "thing"} for name in ("apple", "C", "a", *targets)
    ]
    lines += [{"type": "relation", "from": "Tim", "to": name, "relationType": "likes"} for name in targets]
    assert (
        imported(brain, folder(tmp_path, {"memory.jsonl": "\n".join(map(json.dumps, lines))})).problems == []
    )
    tim, ids = titled(brain, "Tim"), [titled(brain, title).id for title in targets.values()]
    assert [r[:2] for r in tim.relations] == [("likes", each) for each in ids]
    assert all(f"(#root/{each})" in brain.content(tim.id) for each in ids)


def test_an_invalid_item_becomes_a_fact_and_the_hand_off_goes_in(brain, imported, tmp_path):
    state = {
        "project": "Kiln",
        "facts": {
            "stack": ["Go", None],
            "architecture": ["CLI"],
            "environment": {"os": "Linux", "cores": [2]},
        },
        "knownIssues": [{"issue": "Leak", "severity": "minor"}, {"issue": "Slow", "severity": "low"}],
        "decisions": [{"what": " ", "why": "Cheap"}],
        "preferences": "terse",
        "nextSteps": ["Fire"],
    }
    report = imported(brain, folder(tmp_path, {"brain.json": json.dumps(state)}))
    assert losses(report) == [] and len(report.problems) == 5
    kept = brain.handoff(project="Kiln")
    assert (kept["nextSteps"], kept["knownIssues"]) == (["Fire"], [{"issue": "Slow", "severity": "low"}])
    assert kept["facts"] == {
        "stack": ["Go"],
        "environment": {"os": "Linux"},
        "custom": [
            "facts.architecture: CLI",
            "facts.environment.cores: 2",
            'knownIssues: {"issue": "Leak", "severity": "minor"}',
            'decisions: {"what": " ", "why": "Cheap"}',
            "preferences: terse",
        ],
    }


def test_a_secret_after_a_line_break_in_a_hand_off_is_not_imported(brain, imported, tmp_path):
    state = json.loads((FIXTURES / "llm-brain/.llm-brain/brain.json").read_text(encoding="utf-8"))
    state["nextSteps"] = ["Rotate:\nghp_" + "a" * 36]
    (file := tmp_path / "brain.json").write_text(json.dumps(state), encoding="utf-8")
    assert "GitHub token" in str(imported(brain, file).problems)
    assert brain.recall(regex="ghp_")["results"] == []
