"""A person's vault comes back from an export, and lives on in the live vault, as they kept it."""

import shutil
from collections import Counter

import pytest

from benchmarks import vaults
from brain.vault.export import export
from tests.support import needs
from tests.support.brain import Brain
from tests.support.server import run_command
from tests.support.vault import edit, git, history_of, move

TOP = "Knowledge/Domains/Bakery"
FRONT = """\
# Tried twice.
rating: 7
done: false
code: "007"
baked: 2026-02-01
type: "[[Oven]]"
id: 20260201
status: proving
cast:
  - "[[Oven]]"
cover: "[[c.png]]"
empty:
sizes: {tin: 2, tags: [a, 1]}
Shelf life: 3 days
tags: [Food/Bread, rye]
aliases: Boule
"""
BODY = r"""# Loaf

![[p.png|100]] ![[t.webm]] ![[Tin#Size]] [[Tin#Size|size]] [[Tin#^lid]] [[Shed/Tools]] [[#Notes]] [[Nowhere]]

Literal \[\[Flour\]\] and `[[Flour]]`. See [the tin](../Tin.md#Size) and [[manual.pdf#page=3|page 3]]. #sour

# Notes

> [!tip]- Soak ==first==
> Overnight.[^1] %%Not in summer%%

[^1]: In a cool place.

###### Sums

$a_{1} * b_{2} * c^*$ costs $5, not [[_draft_]].

$$
\begin{matrix}
- a_1 & _b_ \\
\end{matrix}
$$

| Tin | Picture |
|---|---|
| [[Tin\|small]] | ![[p.png\|50]] |

<iframe src="https://example.org/v?a=1&b=2"></iframe>

**窯…**を**熱く**、**[[Oven]]**で、**[店](https://example.org)**へ。

\*\*細字\*\*

- ```
  $
  ```
- $_a_$

[Open](obsidian://open?file=Tin)
"""
FILES = {
    "Bread/Loaf.md": f"---\n{FRONT}---\n{BODY}",
    "Tin.md": "---\ntitle: Loaf tin\n---\n## Size\n\n2 lb ![[p.png]] ^lid\n",
    "Oven.md": "Hot, see [[Tools]].\n",
    "Flour.md": "Fine.\n",
    "index.md": "[[Sources]]\n",
    "Sources.md": "The mill.\n",
    "Shed/Tools.md": "Saw.\n",
    "Shed/Deep/List.md": "[[../Tools]]\n",
    "Kitchen/Tools.md": "Peel.\n",
    "Kitchen/List.md": "[[Tools]]\n",
    "Templates/Day.md": "---\ncreated: {{date}}\ntags: []\n---\n{{date:YYYY_MM_DD}} <% tp.a * tp.b * 2 %>\n",
    "Media/p.png": "picture",
    "Media/c.png": "cover",
    "Media/t.webm": "film",
    "Media/manual.pdf": "manual",
}


def write(folder, files):
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text, encoding="utf-8", newline="\n")
    return folder


def exported(brain, folder):
    export(brain.home, folder, lambda *_: None)
    return folder / TOP


def contents(folder):
    return {each.relative_to(folder): each.read_bytes() for each in folder.rglob("*") if each.is_file()}


def text(folder, path="Bread/Loaf.md"):
    return (folder / path).read_text(encoding="utf-8")


def linked(brain, note, way="links"):
    return {each["id"] for each in brain.read(ids=[note.id])["notes"][0].get(way, ())}


@pytest.fixture
def source(tmp_path):
    return write(tmp_path / "Bakery", FILES)


@pytest.fixture
def live(device, imported, source):
    brain = device()
    imported(brain, source)
    brain.sync()
    brain.top = brain.vault / TOP
    return brain


def test_it_comes_back_as_it_was(any_brain, imported, titled, source, tmp_path):
    assert [each.file for each in imported(any_brain, source).problems] == [
        "Templates/Day.md"
    ]  # its date is none
    top = exported(any_brain, tmp_path / "out")
    assert list(vaults.compare(source, top, Counter())) == []
    assert (
        text(top) == f"---\n{FRONT}brainllm_id: {text(top).split('brainllm_id: ')[1].split()[0]}\n---\n{BODY}"
    )
    assert titled(any_brain, "Loaf").id in text(top)
    assert text(top, "Templates/Day.md").count("{{date}}") == 1


def test_an_export_is_stable_and_a_second_import_adds_nothing(brain, imported, source, tmp_path):
    imported(brain, source)
    before = brain.last_change()
    imported(brain, source)
    assert brain.last_change() == before
    for _ in range(2):
        exported(brain, tmp_path / "one")
    with Brain(tmp_path / "other") as other:
        assert imported(other, tmp_path / "one").problems == []
        exported(other, tmp_path / "two")
    assert contents(tmp_path / "one") == contents(tmp_path / "two")


def test_links_lead_where_they_led(brain, imported, titled, source):
    imported(brain, source)
    loaf, tin, oven = (titled(brain, each) for each in ("Loaf", "Loaf tin", "Oven"))
    peel, saw = titled(brain, "Tools"), titled(brain, "Tools (Shed)")
    assert linked(brain, loaf) == {tin.id, saw.id, oven.id}
    assert linked(brain, saw, "backlinks") == {loaf.id, oven.id, titled(brain, "List (Deep)").id}
    assert linked(brain, peel, "backlinks") == {titled(brain, "List").id}
    assert {each[:2] for each in loaf.relations} == {("type", oven.id), ("cast", oven.id)}
    assert {each.title for each in loaf.attachments} == {"p.png", "c.png", "t.webm", "manual.pdf"}
    brain.revise(noteId=tin.id, title="Pan")
    assert loaf.id in linked(brain, tin, "backlinks")


def test_properties_follow_their_labels_and_keep_their_types(brain, imported, titled, source, tmp_path):
    imported(brain, source)
    loaf = titled(brain, "Loaf").id
    changes = {"rating": "9", "done": "true", "code": "8", "cast": "[[Tin]]", "empty": "3", "mood": "calm"}
    for name, value in changes.items():
        brain.label(noteId=loaf, name=name, value=value)
    brain.label(noteId=loaf, name="Shelf_life", remove=True)
    brain.label(noteId=loaf, name="topic", value="rye", remove=True)
    brain.revise(noteId=loaf, mode="replace", body=brain.content(loaf).replace("Overnight", "For a day"))
    front, body = text(exported(brain, tmp_path / "out")).split("---\n", 2)[1:]
    assert front.startswith(
        'rating: 9\ndone: true\ncode: "8"\nbaked: 2026-02-01\ntype: "[[Oven]]"\nid: 20260201\n'
    )
    assert 'cast:\n  - "[[Tin]]"\ncover: "[[c.png]]"\nempty: 3\nsizes: {tin: 2, tags: [a, 1]}\n' in front
    assert (
        "tags:\n  - Food/Bread\naliases: Boule\n" in front
        and "mood: calm\n" in front
        and "Shelf" not in front
    )
    assert body == BODY.replace("Overnight", "For a day")
    shown = {each["name"] for each in brain.inspect(noteId=loaf)["labels"]}
    assert {each for each in shown if each.startswith("imported")} == {"imported", "importedPath"}


def test_a_note_that_is_split_off_keeps_its_folder_and_spelling(live, titled):
    live.split(noteId=titled(live, "Loaf").id, sections=["Notes"], into="Hints")
    live.sync()
    hints = text(live.top, "Bread/Hints.md")
    assert BODY[BODY.index("# Notes") :].replace("######", "###") in hints
    assert "api/" not in hints and "#root" not in hints
    edit(live.top / "Bread/Hints.md", "cool", "cold")
    live.sync()
    assert text(live.top, "Bread/Hints.md") == hints.replace("cool", "cold")


def test_a_file_gives_way_to_a_folder_of_its_name(brain, imported, tmp_path):
    imported(brain, write(tmp_path / "a", {"Rye.md": "[[Licence]]", "Licence": "Free."}), domain="Bakery")
    imported(brain, write(tmp_path / "b", {"Licence/Old/Oat.md": "Paid."}), domain="Bakery")
    top = exported(brain, tmp_path / "out")
    assert text(top, "Rye.files/Licence") == "Free." and "Paid." in text(top, "Licence/Old/Oat.md")


@pytest.mark.parametrize("typed", ['"Zo\\xEB Hart"', ">\n  Zoë\n  Hart", "x # or Zoë Hart"])
def test_forgetting_finds_a_name_in_a_property_as_it_was_typed(brain, imported, titled, tmp_path, typed):
    imported(brain, write(tmp_path / "Bakery", {"Bun.md": f"---\nby: {typed}\n---\nSoft.\n"}))
    brain.label(noteId=titled(brain, "Bun").id, name="by", value="Ann")
    brain.forget(about="Zoë Hart", confirm=brain.forget(about="Zoë Hart")["confirm"])
    assert "Hart" not in str(titled(brain, "Bun"))
    assert "by: Ann" in text(exported(brain, tmp_path / "out"), "Bun.md")


def test_a_changed_file_changes_its_note(brain, imported, titled, source, tmp_path):
    imported(brain, source)
    for old, new in (("rating: 7", "rating: 8"), ("done: false", 'done: "false"')):
        edit(source / "Bread/Loaf.md", old, new)
        assert imported(brain, source).counts["updated"] == 1
    assert titled(brain, "Loaf").values("rating") == ["8"]
    assert list(vaults.compare(source, exported(brain, tmp_path / "out"), Counter())) == []


def test_a_file_that_one_note_replaces_stays_for_the_others(brain, imported, titled, source, tmp_path):
    imported(brain, source)
    brain.attach(noteId=titled(brain, "Loaf tin").id, title="p.png", content="new", encoding="text")
    top = exported(brain, tmp_path / "out")
    assert text(top, "Media/p.png") == "picture" and "![[p.png|100]]" in text(top)
    assert text(top, "Tin.files/p.png") == "new" and "(Tin.files/p.png" in text(top, "Tin.md")


def test_the_owner_edits_it_in_the_live_vault(live, titled):
    file = live.top / "Bread/Loaf.md"
    write(live.top, {"Media/new.png": "new"})
    edit(file, "rating: 7\n", 'rating: 8\nwith:\n  - "[[Flour]]"\nweight: 1.5\n')
    edit(file, "Overnight.", "Overnight, in [[Oven#Door|it]]. ![[new.png|20]] $x_1 * y_2 * z$")
    edited = text(live.top)
    live.sync()
    loaf = titled(live, "Loaf")
    assert (loaf.label("rating"), loaf.label("weight"), len(loaf.attachments)) == ("8", "1.5", 5)
    assert loaf.relates("with", titled(live, "Flour").id)
    live.revise(noteId=loaf.id, find="cool", body="cold")
    live.sync()
    assert text(live.top) == edited.replace("cool", "cold")
    assert not list(live.top.rglob("*.files")) and not git(live.vault, "status", "--porcelain")


def test_files_stay_where_the_owner_puts_them(live, titled):
    move(live.top, "Flour.md", "Larder/Rye flour.md")
    write(live.top, {"Bread/Bun.md": "---\nrating: 3\ntype: note\n---\n![[p.png]] [[Tin#Size]]\n"})
    before = set(contents(live.top))
    live.sync()
    assert set(contents(live.top)) == before and not titled(live, "Larder") and titled(live, "Rye flour")
    bun = text(live.top, "Bread/Bun.md")
    assert bun.startswith("---\nrating: 3\ntype: note\nid: ") and bun.endswith(
        "---\n![[p.png]] [[Tin#Size]]\n"
    )
    assert linked(live, titled(live, "Bun")) == {titled(live, "Loaf tin").id}


def test_a_shared_file_follows_its_notes(live, titled):
    notes = [titled(live, each).id for each in ("Loaf", "Loaf tin")]
    write(live.top, {"Media/p.png": "retouched"})
    live.sync()
    assert [
        each.size for note in notes for each in live.stored(note).attachments if each.title == "p.png"
    ] == [9, 9]
    for note, is_left in zip(notes, (True, False), strict=True):
        live.label(noteId=note, name="private")
        live.sync()
        assert (live.top / "Media/p.png").exists() == is_left and not (live.top / "Media/c.png").exists()


def test_no_ones_file_is_overwritten(device, imported, source):
    brain = device()
    brain.sync()
    top = write(brain.vault / TOP, {"Media/p.png": "mine"})
    brain.sync()
    imported(brain, source)
    brain.sync()
    assert (text(top, "Media/p.png"), text(top, "Tin.files/p.png")) == ("mine", "picture")


def test_two_devices_settle(device, remote, imported, titled, source):
    one, other = device("a", remote), device("b", remote)
    imported(one, source)
    for brain in (one, other):
        brain.sync()
    edit(other.vault / TOP / "Bread/Loaf.md", "done: false", "done: true")
    one.label(noteId=titled(one, "Loaf").id, name="rating", value="9")
    for brain in (one, other, one, other):
        brain.sync()
    assert "rating: 9\ndone: true\n" in text(one.vault / TOP)
    head = git(remote, "rev-parse", "HEAD")
    one.sync()
    assert (
        contents(one.vault / TOP) == contents(other.vault / TOP) and git(remote, "rev-parse", "HEAD") == head
    )


def test_a_note_that_a_release_imported_is_not_doubled_or_moved(brain, imported, tmp_path):
    source = write(tmp_path / "Bakery", {"Bread/Bun.md": "---\nrating: 3\n---\nSoft.\n"})
    note = brain.note("Bun", "Soft.", kind="information", domain="Bakery")
    brain.label(
        noteId=note, name="imported", value="mOCxY7WSbtbI:a74584df1f33:b5pcDd5T9zqh:made"
    )  # format 5's
    assert imported(brain, source).counts["already there"] == 1
    assert (exported(brain, tmp_path / "out") / "Bun.md").exists()


def test_a_file_name_and_the_title_that_it_spells_are_one_note(brain, imported, titled, tmp_path):
    imported(
        brain,
        write(tmp_path / "a", {"bike-repairs.md": "Chain.", "to_do.md": "A", "To do.md": "B"}),
        domain="Home",
    )
    brain.remember(kind="information", domain="Home", title="Bike Repairs", body="Brakes.")
    imported(brain, write(tmp_path / "b", {"Bike Repairs.md": "Bell."}), domain="Home")
    assert all(each in titled(brain, "bike-repairs").content for each in ("Chain", "Brakes", "Bell"))
    assert not titled(brain, "Bike Repairs") and titled(brain, "to_do") and titled(brain, "To do")
    roof = brain.note("Roof Repairs", kind="information", domain="Home")
    imported(brain, write(tmp_path / "c", {"roof-repairs.md": "Slates."}), domain="Home")
    assert "Slates" in brain.content(roof)
    assert brain.note("Re-sign") != brain.note("Re sign")


def test_what_cannot_be_kept_is_reported(tmp_path):
    needs.posix()
    files = {
        "Why?.md": "Because.",
        "CLAUDE.md": "Be brief.",
        "A.md": "[[Why?#Now|why]]\n\n<div>Boxed</div>\n\n```js title=a\nb\n```\n",
        "Map.canvas": "{}",
    }
    source = write(tmp_path / "vault", files)
    top, report = vaults.round_trip(source, tmp_path, "--format", "markdown")
    losses = list(vaults.compare(source, top, Counter()))
    assert {each.file for each in losses} == set(files) and "[why](Why_.md#Now)" in text(top, "A.md")
    assert [each for each in losses if not vaults.is_reported(each, report)] == []


@pytest.mark.parametrize(
    ("old", "new", "kind"),
    [
        ("[[Tin#Size|size]]", "[[Tin|size]]", "link"),
        ("Tin.md#Size", "Tin.md", "link"),
        (r"\[\[Flour\]\]", "[[Flour]]", "link"),
        ("![[t.webm]]", "[[t.webm]]", "embed"),
        ("p.png|100", "p.png", "embed"),
        ("rating: 7", 'rating: "7"', "property"),
        ('cast:\n  - "[[Oven]]"', 'cast: "[[Oven]]"', "property"),
        ("empty:\n", "", "property"),
        ("rating: 7\ndone: false", "done: false\nrating: 7", "property"),
        ("_b_", "*b*", "formula"),
        ("###### Sums", "#### Sums", "text"),
        (" %%Not in summer%%", "", "text"),
    ],
)
def test_the_comparison_sees_a_loss(source, tmp_path, old, new, kind):
    copy = shutil.copytree(source, tmp_path / "copy")
    edit(copy / "Bread/Loaf.md", old, new)
    (copy / "Flour.md").unlink()
    write(copy, {"Tin.files/p.png": "picture"})
    report = "Bread/Loaf.md:1: Markup was changed: removed a stray </p>."
    found = {
        each[:2] for each in vaults.compare(source, copy, Counter()) if not vaults.is_reported(each, report)
    }
    assert found >= {("Bread/Loaf.md", kind), ("Flour.md", "path"), ("Media/p.png", "copies")}


def test_names_are_utf_8_under_an_ascii_locale(tmp_path):
    needs.posix()
    needs.program("git")
    plain = {
        "LC_ALL": "C",
        "PYTHONUTF8": "0",
        "PYTHONCOERCECLOCALE": "0",
        "BRAINLLM_VAULT_DIR": tmp_path / "live",
    }
    source = write(tmp_path / "Café", {"Zoë.md": "[[Zoë]]", "Zoë.canvas": "{}"})
    said = [
        run_command(tmp_path / "data", *each, **plain)
        for each in (("import", source), ("sync",), ("export", tmp_path / "out"))
    ]
    assert [each.returncode for each in said] == [0, 0, 0] and "Zoë.canvas" in said[0].stdout
    assert all((tmp_path / each / "Knowledge/Domains/Café/Zoë.md").exists() for each in ("live", "out"))


def test_two_vaults_in_one_domain_keep_their_own_links(brain, imported, titled, tmp_path):
    for name, home in (("Rye", "Dark loaves."), ("Oat", "Porridge first.")):
        files = {"Home.md": home, f"{name}.md": "[[Home]] ![[p.png]]", "p.png": name}
        imported(brain, write(tmp_path / name, files), domain="Bakery")
    top = exported(brain, tmp_path / "out")
    assert "Porridge" in text(top, "Home 2.md") and "[Home](Home%202.md)" in text(top, "Oat.md")
    assert linked(brain, titled(brain, "Rye")) == {titled(brain, "Home").id}
    assert sorted(each.read_bytes() for each in top.rglob("p.png")) == [b"Oat", b"Rye"]


def test_marked_private_by_hand_it_leaves_with_its_own_files(live, titled):
    edit(live.top / "Bread/Loaf.md", "rating: 7\n", "private: true\n  oops\nnote: a: b\nrating: 7\n")
    edit(live.top / "Bread/Loaf.md", "Overnight", "Secretly")
    live.sync()
    assert titled(live, "Loaf").has("private") and "Secretly" not in history_of(live.vault)
    assert {each.name for each in (live.top / "Media").iterdir()} == {"p.png"}


def test_a_renamed_domain_takes_the_paths_along(live, titled):
    before = contents(live.top).keys()
    live.top.rename(live.top.with_name("Shop"))
    live.sync()
    assert contents(live.top.with_name("Shop")).keys() == before and not live.top.exists()
    assert titled(live, "Loaf").label("domain") == "shop"


def test_a_linked_file_outside_the_domains_folder_is_followed(live):
    write(live.vault, {"Papers/lease.txt": "old"})
    with (live.top / "Tin.md").open("a", encoding="utf-8") as file:
        file.write("\n![[lease.txt]]\n")
    live.sync()
    write(live.vault, {"Papers/lease.txt": "new"})
    live.sync()
    assert text(live.top, "Tin.files/lease.txt") == "new"
