"""The search page."""

import re
from html import unescape


def test_a_match_stands_with_its_later_additions(owner):
    for text in ("Takes metoprolol.", "Halved.", "Doubled.", "Paused.", "Stopped."):
        owner.note("Medication", text)
    page = owner.sign_in().http.get("/brain/search?q=%22metoprolol%22").text
    assert page.index("Stopped.") < page.index("Halved.") < page.index("<mark>metoprolol</mark>")


def test_the_form_that_matched_is_marked(owner):
    owner.note("Versicherung", "Meine Berufshaftpflicht ist bei der Allianz.")
    http = owner.sign_in().http
    for query, word in (("Haftpflicht", "Berufshaftpflicht"), ("Alianz", "Allianz")):
        assert f"<mark>{word}</mark>" in http.get("/brain/search", params={"q": query}).text
    assert "more matches" not in http.get("/brain/search", params={"q": "list all Allianz"}).text


def test_former_text_is_a_link_away_and_stands_after_the_present(owner):
    rooms = "".join(f"\n\n## {room}\n\nI live in the {room}." for room in ("loft", "den", "hall", "shed"))
    note = owner.note("Home", f"I live in Hamburg.{rooms}")
    owner.agent("revise", noteId=note, find="Hamburg", body="Kiel")
    http = owner.sign_in().http
    page = http.get("/brain/search", params={"q": "do I live in Hamburg?"}).text
    assert "Replaced: held" not in page
    page = http.get(unescape(re.search(r'href="([^"]+)">Show it', page)[1])).text
    assert page.index("Kiel") < page.index("Replaced: held") < page.index("<mark>Hamburg</mark>")
