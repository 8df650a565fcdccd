"""Links in a note's text, on its page."""

import re

from tests.support.server import run_command


def test_a_wikilink_leads_to_its_note_and_back(owner):
    ines = owner.note("Ines Prado", aliases=["Nessa"])
    visit = owner.note("Visit", "[[Nessa|Ines & <co>]], `[[Nessa]]`, \\[\\[Nessa\\]\\] and [[Rui]].")
    page = owner.sign_in().http.get(f"/brain/notes/{visit}").text
    assert (
        f'<a href="/brain/notes/{ines}" rel="noopener noreferrer">Ines &amp; &lt;co&gt;</a>,'
        " <code>[[Nessa]]</code>, <span>[[Nessa]]</span> and [[Rui]]."
    ) in page
    assert f"/brain/notes/{visit}" in owner.http.get(f"/brain/notes/{ines}").text.partition("Backlinks")[2]


def test_the_editor_makes_a_link_and_keeps_an_escape(owner):
    ines, visit = owner.note("Ines"), owner.note("Visit", "Not \\[\\[Ines\\]\\].")
    text = owner.text(visit).replace("Not", "[[Ines]], not")
    assert owner.sign_in().post(f"notes/{visit}/edit", title="Visit", body=text, version=1).status_code == 303
    assert owner.text(visit) == text
    assert owner.agent("read", ids=[ines])["notes"][0]["backlinks"][0]["id"] == visit


def test_an_imported_vault_shows_its_links_and_pictures(owner, tmp_path):
    files = {
        "Loaf.md": "![[p.png|100]] [[Shed/tin#Size|size]]",
        "Shed/tin.md": "---\ntitle: Pan\n---",
        "p.png": "p",
    }
    for path, text in files.items():
        (file := tmp_path / "vault" / path).parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, encoding="utf-8")
    assert run_command(tmp_path, "import", tmp_path / "vault").returncode == 0
    loaf, pan = (owner.agent("recall", query=each)["results"][0]["id"] for each in ("Loaf", "Pan"))
    page = owner.sign_in().http.get(f"/brain/notes/{loaf}").text
    assert re.search(rf'<a href="/brain/notes/{pan}"[^>]*>size</a>', page) and "importedPath" not in page
    assert owner.http.get(re.search(r'<img src="([^"]+)"[^>]* width="100"', page)[1]).content == b"p"
    assert loaf in str(owner.agent("explore", noteId=pan, mode="backlinks"))
