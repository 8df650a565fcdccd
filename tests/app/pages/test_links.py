"""Links in a note's text, on its page."""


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
