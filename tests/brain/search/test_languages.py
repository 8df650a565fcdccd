import pytest

from tests.support.brain import titles
from tests.support.transcripts import chat, import_chats

# A query, a note that it must find, and one that it must not.
INFLECTIONS = [
    ("Wo wohne ich?", "Ich wohnte in Kiel.", "Ich bin in Kiel."),
    ("Wo wohne ich?", "Wohnort: Kiel", "Ich bin in Kiel."),
    ("wohnen", "Sie wohnt in Kiel.", "Sie ist wohl in Kiel."),
    ("Häusern", "Das Haus ist alt.", "Die Haut ist alt."),
    ("kaufen", "Wir haben Brot gekauft.", "Wir haben kaum Brot."),
    ("Gehalt", "Die Gehälter sind da.", "Wir halten an der Ecke."),
    ("cheval", "Les chevaux sont dehors.", "Les cheveux sont longs."),
    ("Où habitons-nous ?", "Elle habitait à Lyon.", "Elle est habile."),
    ("¿Dónde vivimos?", "Ella vivía en Lugo.", "Ella viaja a Lugo."),
    ("canciones", "Una canción para ti.", "Una cancha para ti."),
    ("viagens", "Eu viajo: a viagem é longa.", "A vigia é longa."),
    ("mangiato", "Noi mangiamo alla una.", "La mancia della sera."),
    ("huizen", "Het huis is oud.", "De huid is oud."),
    ("bilen", "Vi har två bilar och en båt.", "Vi har två bilder och en båt."),
    ("bilerne", "Jeg har en bil.", "Jeg har et billede."),
    ("hyttene", "Jeg liker hytta.", "Jeg liker hyllen."),
    ("talossa", "Tämä talo on vanha.", "Tämä talvi on kylmä."),
    ("kitaplar", "Bu kitabı çok sevdim.", "Bu kiraz çok güzel."),
    ("samochodem", "Nie mam samochodu.", "Nie mam samolotu."),
    ("Где я живу?", "Он живёт в Туле.", "Он жуёт в Туле."),
    ("врачами", "Был у врача.", "Был у врага."),
    ("подарки", "Купил подарок.", "Купил подушку."),
    ("wonen", "Hij woont in het dorp.", "Hij wint in het dorp."),
    ("oturdum", "Bu evde oturuyorum.", "Bu çok güzel bir otobüs."),
]
COMPOUNDS = [
    ("Haftpflicht", "Berufshaftpflicht", "Die Pflicht ruft."),
    ("Haftpflicht", "My Berufshaftpflichtversicherung is due in the spring.", "My rent is due."),
    ("Berufshaftpflichtversicherung", "Berufshaftpflicht", "Der Beruf ist schwer."),
    ("Berufshaftpflichtversicherung", "Haftpflicht-Versicherung", "Der Beruf ist schwer."),
    ("Arzt", "Der Zahnarzttermin ist am Montag.", "Der Termin ist am Montag."),
    ("Reise", "Die Dienstreisen sind teuer.", "Der Kaufpreis ist hoch."),
    ("Zahnarzttermin", "Ich muss zum Zahnarzt.", "Ich muss zum Training."),
    ("verzekering", "De reisverzekering is betaald.", "De reis is betaald."),
    ("försäkring", "Min hemförsäkring är dyr.", "Mitt hem är dyrt."),
    ("Zahlung", "Die Ratenzahlung ist fällig.", "Die Rate ist fällig."),
    ("césped", "Ella tiene un cortacésped.", "Ella tiene una cesta."),
    ("ремонт", "Начался евроремонт.", "Купил ремень."),
    ("board", "The whiteboard is clean.", "All aboard."),
]
ENGLISH = [
    ("art", "We start at noon.", "Der Ofen ist heiß."),
    ("ration", "The operation went well.", "Der Ofen ist heiß."),
    ("bar", "Barn door.", "Jag har en båt."),
    ("port", "Passport, transportation, reports.", "Der Ofen ist heiß."),
    ("password", "We pass the word on.", "Der Ofen ist heiß."),
    ("mark", "Das ist gut und nicht teuer. The supermarket is in the town.", "Der Ofen ist heiß."),
    ("news", "A new kiln.", "Der Ofen ist heiß."),
]


@pytest.mark.parametrize(("query", "body", "decoy"), [*INFLECTIONS, *COMPOUNDS])
def test_finds_what_shares_a_root(brain, query, body, decoy):
    brain.note("Wanted", body)
    brain.note("Decoy", decoy)
    found = brain.recall(query=query)
    assert [each["title"] for each in found["results"]] == ["Wanted"]
    assert "fuzzy" not in found


@pytest.mark.parametrize(("query", "body", "beside"), ENGLISH)
def test_english_words_have_no_parts(brain, query, body, beside):
    brain.note("English", body)
    brain.note("Other", beside)
    assert titles(brain, query) == []


def test_the_word_comes_before_its_forms_and_those_before_its_compounds(brain):
    for title, word in [("Exact", "Vertrag"), ("Form", "Verträgen"), ("Compound", "Mietvertrag")]:
        brain.note(title, f"Das ist zum Thema {word}.")
    assert titles(brain, "Vertrag") == ["Exact", "Form", "Compound"]
    assert titles(brain, '"Vertrag"') == titles(brain, "Vertrag", fuzzy=False) == ["Exact"]


def test_conversations_are_searched_alike(brain):
    said = {
        "Haftpflicht": "Meine Berufshaftpflicht ist teuer.",
        "cheval": "Les chevaux sont là.",
        "врачом": "Был у врача.",
    }
    import_chats(brain.home, *(chat(f"Chat {at}", text) for at, text in enumerate(said.values())))
    assert [titles(brain, query) for query in said] == [["Chat 0"], ["Chat 1"], ["Chat 2"]]


def test_a_hidden_note_does_not_tell_the_language_of_a_word(brain):
    brain.note("Seen", "Chevaux", kind="information", domain="Open")
    limited = brain.client("limited", domains=["open"])
    before = limited.recall(query="cheval", verbose=True)
    brain.note("Hidden", "Les chevaux sont là.", kind="information", domain="Closed")
    assert sorted(titles(brain, "cheval")) == ["Hidden", "Seen"]
    assert limited.recall(query="cheval", verbose=True) == before


def test_one_note_may_mix_languages(brain):
    brain.note("Mixed", "We moved in the spring. Die Häuser sind alt. Les chevaux sont là. Был у врача.")
    for query in ("Haus", "cheval", "врачом", "moving"):
        assert titles(brain, query) == ["Mixed"]
