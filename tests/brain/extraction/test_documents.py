"""Documents as a client meets them."""

import json
import sqlite3
from contextlib import closing, suppress
from types import SimpleNamespace

import pytest
from filelock import FileLock

from app.runtime import open_toolbox
from app.settings import read_settings
from benchmarks.sample_files import docx, pdf
from brain.caller import CLI
from brain.errors import BrainError
from brain.extraction import extractor
from brain.policy.write import owner_edits
from brain.search.excerpts import json_size
from brain.store.search import documents as tables
from tests.support.brain import Brain, titles
from tests.support.documents import attach, documents, passages
from tests.support.forgetting import erase, traces
from tests.support.server import wait_until
from tests.support.vault import TEA, edit

MANUAL = pdf(["Unpack the machine.", "", "Error E24 means that the drain hose is kinked."])
HIT = "[manual.pdf, page 3] Error E24 means that the drain hose is kinked."
LONG = pdf([f"Step {at}: rinse the filter, and add salt from time to time." for at in range(1, 36)])


@pytest.fixture
def washer(brain):
    note_id = brain.note("Dishwasher", "Bought in 2021.")
    attach(brain, note_id, "manual.pdf", MANUAL)
    return note_id


def rows(brain, table):
    with closing(sqlite3.connect(brain.data_dir / "brain.db")) as connection:
        return connection.execute(f"SELECT count(*) FROM {table}").fetchone()[0]


def test_a_passage_is_found_under_its_note_and_its_page_can_be_read(any_brain):
    brain, note_id = any_brain, any_brain.note("Dishwasher", "Bought in 2021.")
    attach(brain, note_id, "manual.pdf", MANUAL, read=False)
    assert "Nothing matches" in (note := brain.recall(query="E24")["note"]) and "still being read" in note
    assert documents(brain, note_id) == [{"title": "manual.pdf", "remark": "It is still being read."}]
    assert brain.error("attach", noteId=note_id, title="manual.pdf", page=1)["error"] == "not_ready"
    assert brain.health()["documents"] == {"count": 1, "pending": 1, "unsearchable": 0}
    brain.home.documents.catch_up()

    found = brain.recall(query="What does error E24 mean on the dishwasher?")
    assert [(each["id"], HIT in each["passages"]) for each in found["results"]] == [(note_id, True)]
    assert "attach(" in found["hint"]
    assert passages(brain, "kinkd hose") == passages(brain, "", regex=r"E\d\d") == [HIT]
    assert documents(brain, note_id)[0]["pages"] == 3
    reader = brain.client("reader", access="read")
    page = reader.attach(noteId=note_id, title="manual.pdf", page=3)
    assert (page["pages"], page["content"]) == (3, HIT.partition("] ")[2])
    assert "no text" in reader.attach(noteId=note_id, title="manual.pdf", page=2)["remark"]
    assert "1 to 3" in reader.error("attach", noteId=note_id, title="manual.pdf", page=4)["hint"]


def test_a_format_without_pages_is_read_whole_in_parts(brain):
    note_id, lines = brain.note("Minutes"), [f"Item {at} was agreed by all who came." for at in range(300)]
    attach(brain, note_id, "minutes.docx", docx(lines))
    [about] = documents(brain, note_id)
    pages = [
        brain.attach(noteId=note_id, title="minutes.docx", page=at + 1)["content"]
        for at in range(about["pages"])
    ]
    assert len(pages) > 2 and "\n".join(pages).split("\n") == lines
    assert passages(brain, "item 299")[0].startswith(f"[minutes.docx, page {len(pages)}]")


def test_a_model_that_asks_the_wrong_way_is_shown_the_right_one(brain):
    note_id = brain.note("Flat")
    attach(brain, note_id, "a.docx", docx(["No pets."]), read=False)
    attach(brain, note_id, "a.pdf", MANUAL, "application/pdf", read=False)
    attach(brain, note_id, "a.png", b"\x89PNG", "image/png", read=False)
    assert all("page=1" in brain.attach(noteId=note_id, title=each)["hint"] for each in ("a.docx", "a.pdf"))
    assert "page=1" in brain.error("attach", noteId=note_id, title="a.docx", view=True)["hint"]
    assert "view=true" in brain.error("attach", noteId=note_id, title="a.png", page=1)["hint"]


def test_a_long_document_leaves_the_notes_as_they_were(brain):
    shelf = brain.note("Shelf", "Papers.")
    for title in ("Salt", "Kettle", "Pasta"):
        brain.note(title, f"Add salt to the {title} water.")
    queries = ("salt", "dentist appointment time", "When is the time for my passport renewal?")
    before = [brain.recall(query=each, verbose=True)["results"] for each in queries]
    attach(brain, shelf, "manual.pdf", LONG)
    after = [brain.recall(query=each, verbose=True)["results"] for each in queries]
    assert [after[0][:3], *after[1:]] == before and after[0][3]["id"] == shelf
    for room in (300, 600, 1500):
        reply = brain.recall(query="salt", maxChars=room)
        assert reply["results"][0]["id"] != shelf and json_size(reply) <= room
    assert titles(brain, "salt", limit=1) == [before[0][0]["title"]]


def test_a_note_whose_title_is_asked_for_comes_before_a_manual_that_has_every_word(brain):
    pages = [f"Step {at}: type the user name into the text editor. " * 12 for at in range(20)]
    attach(brain, brain.note("Shelf"), "manual.txt", "\n\n".join(pages))
    brain.note("Editor", "Helix.")
    brain.note("Name", "Ana Prado.")
    for query, title in {"which text editor do I use": "Editor", "user's name": "Name"}.items():
        assert titles(brain, query)[:2] == [title, "Shelf"] and json_size(brain.recall(query=query)) < 2000


def test_a_shared_file_stands_under_the_note_that_fits(brain):
    ids = {}
    for domain in ("Cottage", "Office"):
        brain.advance(days=1)
        ids[domain] = brain.note(f"{domain} kitchen", kind="information", domain=domain)
        attach(brain, ids[domain], "manual.pdf", MANUAL)

    def holders(client, query, **more):
        return [
            each["id"] for each in client.recall(query=query, **more)["results"] if HIT in each["passages"]
        ]

    cottage = [ids["Cottage"]]
    assert holders(brain, "E24") == [ids["Office"]]
    assert holders(brain, "E24 at the cottage") == holders(brain, "E24", domain="Cottage") == cottage
    assert holders(brain.client("guest", domains=["cottage"]), "E24") == cottage
    brain.connect(fromNoteId=brain.note("We moved"), relation="corrects", toNoteId=ids["Office"])
    assert holders(brain, "E24") == cottage
    brain.undo(changeId=brain.last_change())
    brain.forget(noteId=ids["Office"])
    assert holders(brain, "E24", includeArchived=True) == cottage


def test_what_is_done_to_a_file_in_trilium_is_seen(trilium, copy):
    def found(query):
        copy.recall(query=query)
        copy.home.documents.catch_up()
        return passages(copy, query)

    note_id = copy.note("Dishwasher")
    file = trilium.attach(note_id, "manual.pdf", "application/pdf", MANUAL)
    copy.home.synchronise(lambda *_: None)
    assert found("E24") == [HIT]
    trilium.write(file, pdf(["Error E15 means a leak."]), "attachments")
    assert not passages(copy, "E24") and found("E15")
    trilium.ask("DELETE", f"attachments/{file}")
    assert documents(copy, note_id) is None and not found("E15")

    for text in (b"A gecko.", b"A walrus."):
        file = trilium.attach(note_id, "a.txt", "text/plain", text)
    copy.home.synchronise(lambda *_: None)
    assert found("walrus") == [f"[{file}/a.txt, page 1] A walrus."]
    assert copy.attach(noteId=note_id, title=f"{file}/a.txt", page=1)["content"] == "A walrus."


def test_a_file_arrives_from_the_vault_and_is_replaced_there(tea):
    def found(query):
        tea.sync()
        tea.home.documents.catch_up()
        return passages(tea, query)

    (tea.vault / TEA).with_name("manual.pdf").write_bytes(MANUAL)
    edit(tea.vault / TEA, "Last.", "![[manual.pdf]]")
    assert found("E24") == [HIT]
    (tea.vault / TEA).with_name("Tea.files").joinpath("manual.pdf").write_bytes(pdf(["E15 means a leak."]))
    assert found("E15") and not found("E24")


def test_rights_cover_documents(brain):
    note_id = brain.note("Dishwasher", kind="information", domain="Home")
    attach(brain, note_id, "manual.pdf", MANUAL)
    home, work = brain.client("home", domains=["home"], private=False), brain.client("work", domains=["work"])
    assert (passages(home, "E24"), passages(work, "E24"), passages(work, "", regex="E24")) == ([HIT], [], [])
    assert "documents" not in work.health()
    brain.label(noteId=note_id, name="private", value="")
    assert home.recall(query="E24") == home.recall(query="E25")
    assert home.error("attach", noteId=note_id, title="manual.pdf", page=3)["error"] == "not_found"
    brain.forget(noteId=note_id)
    assert (passages(brain, "E24"), passages(brain, "E24", includeArchived=True)) == ([], [HIT])


@pytest.mark.parametrize("kind", ["user", "information"])
@pytest.mark.parametrize("to", ["Work", "Health"])
def test_a_document_leaves_a_clients_reach_with_its_note(brain, kind, to):
    health = brain.remember(kind="information", title="Scan", body="Fine.", domain="Health")["domainId"]
    brain.label(noteId=health, name="private")
    note_id = brain.note("Dishwasher", kind=kind, domain="Home")
    attach(brain, note_id, "manual.pdf", MANUAL)
    client = brain.client("limited", private=False, **({"domains": ["home"]} if to == "Work" else {}))
    assert passages(client, "E24") == [HIT]
    brain.label(noteId=note_id, name="domain", value=to)
    assert client.recall(query="E24") == client.recall(query="E25")
    assert passages(client, "manual") == passages(client, "", regex="E24") == []
    for how in ({"page": 3}, {"page": 3, "view": True}, {}):
        assert client.error("attach", noteId=note_id, title="manual.pdf", **how)["error"] == "not_found"
    assert passages(brain, "E24") == [HIT]


def test_restoring_a_version_brings_back_no_older_file(brain, washer):
    def restore(version):
        brain.as_owner(lambda tx: owner_edits.restore(tx, washer, version))
        brain.home.documents.catch_up()

    with_manual = brain.stored(washer).version
    brain.revise(noteId=washer, find="2021", body="2022")
    attach(brain, washer, "manual.pdf", pdf(["Error E15 means a leak."]))
    for version in (with_manual, 1):
        restore(version)
        assert "2021" in brain.content(washer) and "manual.pdf" in brain.content(washer)
        assert not passages(brain, "E24") and passages(brain, "E15")
        assert "E15" in brain.attach(noteId=washer, title="manual.pdf", page=1)["content"]
    brain.detach(noteId=washer, title="manual.pdf")
    restore(with_manual)
    assert passages(brain, "E24") == passages(brain, "E15") == [] and documents(brain, washer) is None


def test_it_follows_replacing_removing_undoing_and_renaming(brain, washer):
    attach(brain, washer, "manual.pdf", pdf(["Error E15 means a leak."]))
    assert not passages(brain, "E24") and passages(brain, "E15")
    brain.undo(changeId=brain.last_change())
    assert passages(brain, "E24") == [HIT] and not passages(brain, "E15")
    brain.detach(noteId=washer, title="manual.pdf")
    assert not passages(brain, "E24") and documents(brain, washer) is None
    brain.undo(changeId=brain.last_change())
    brain.revise(noteId=washer, title="Geschirrspüler")
    assert HIT in passages(brain, "Geschirrspüler hose")
    assert brain.home.disagreements() == []
    brain.home.rebuild_index()
    brain.home.documents.catch_up()
    assert passages(brain, "E24") == [HIT]


def test_a_document_comes_with_the_note_that_corrects_its_own(brain, washer):
    newer = brain.note("Kitchen", "We wash by hand now.")
    brain.connect(fromNoteId=newer, relation="corrects", toNoteId=washer)
    assert [(each["id"], each.get("replacedBy")) for each in brain.recall(query="E24")["results"]] == [
        (newer, None),
        (washer, newer),
    ]


def test_the_same_bytes_are_read_once_and_erased_with_their_last_note(brain, washer):
    other = brain.note("Holiday flat")
    attach(brain, other, "copy.pdf", MANUAL, read=False)
    assert documents(brain, other)[0]["pages"] == 3 and len(passages(brain, "E24")) == 1
    brain.home.erase(washer)
    assert passages(brain, "E24") == [HIT.replace("manual", "copy")]
    assert traces(brain.data_dir, "kink")
    brain.home.erase(other)
    assert not traces(brain.data_dir, "kink", "e24 ") and not rows(brain, "document_chunks")


def test_forgetting_a_name_covers_documents_and_their_earlier_versions(brain, washer):
    attach(brain, washer, "receipt.docx", docx(["Sold by Ines Prado."]))
    attach(brain, washer, "warranty.pdf", pdf(["Two years.", "Signed, Ines\nPrado."]))
    attach(brain, washer, "receipt.docx", docx(["Sold by the shop."]))
    preview = brain.forget(about=["Ines Prado"])
    [row] = preview["found"]
    assert (row["passages"], row["earlierPassages"]) == (
        ["The whole file warranty.pdf, for page 2: Signed, Ines Prado."],
        1,
    )
    brain.forget(about=["Ines Prado"], confirm=preview["confirm"])
    assert not passages(brain, "Prado")
    erase(brain, "Ines Prado")
    assert not traces(brain.data_dir, "prado") and rows(brain, "documents") == rows(brain, "blobs") == 2
    assert [each["title"] for each in documents(brain, washer)] == ["manual.pdf", "receipt.docx"]


def test_a_file_that_cannot_be_read_is_kept_and_says_why(brain):
    attach(brain, note_id := brain.note("Lease"), "lease.pdf", b"%PDF-1.4 and no more")
    assert "damaged" in documents(brain, note_id)[0]["remark"]
    assert "damaged" in brain.error("attach", noteId=note_id, title="lease.pdf", page=1)["detail"]
    assert (
        brain.attach(noteId=note_id, title="lease.pdf", encoding="text")["content"] == "%PDF-1.4 and no more"
    )
    assert brain.health()["documents"]["unsearchable"] == 1


@pytest.mark.parametrize(
    ("fault", "tries", "remark"),
    [(BrainError("too_slow", "It took long.", ""), 2, "took long"), (SystemExit(), 3, "cut short")],
)
def test_a_poison_file_is_given_up(brain, monkeypatch, fault, tries, remark):
    calls = []

    def fail(*_, **__):
        calls.append(1)
        raise fault

    monkeypatch.setattr(extractor, "run_capped", fail)
    attach(brain, note_id := brain.note("Lease"), "lease.pdf", MANUAL, read=False)
    for _ in range(5):
        with suppress(SystemExit):
            brain.home.documents.catch_up()
    assert len(calls) == tries and remark in documents(brain, note_id)[0]["remark"]


@pytest.mark.parametrize("is_erased", [False, True])
def test_storing_can_be_interrupted(brain, monkeypatch, is_erased):
    attach(brain, note_id := brain.note("Shelf"), "manual.pdf", LONG, read=False)

    def interrupt(_seconds):
        monkeypatch.undo()
        if not is_erased:
            raise SystemExit
        brain.home.erase(note_id)

    monkeypatch.setattr(extractor, "time", SimpleNamespace(sleep=interrupt, monotonic=float))
    with suppress(SystemExit):
        brain.home.documents.catch_up()
    assert rows(brain, "document_chunks") == (0 if is_erased else 10)
    brain.home.documents.catch_up()
    assert rows(brain, "document_chunks") == rows(brain, "document_text") == (0 if is_erased else 35)


def test_a_server_catches_up_on_old_attachments_when_it_is_its_turn(tmp_path):
    with Brain(tmp_path) as brain:
        attach(brain, brain.note("Dishwasher"), "manual.pdf", MANUAL, read=False)
        with brain.home.store.database.writing() as connection:
            tables.recreate(connection, 0)
    with Brain(tmp_path) as brain:
        with FileLock(tmp_path / "documents.lock"):
            brain.home.documents.catch_up()
            assert brain.health()["documents"]["pending"] == 1
        brain.home.start()
        wait_until(lambda: passages(brain, "E24") == [HIT])


def test_a_single_command_leaves_a_slow_document_to_a_server(brain, monkeypatch):
    attach(brain, note_id := brain.note("Dishwasher"), "manual.pdf", MANUAL, read=False)
    monkeypatch.setattr(extractor, "time", SimpleNamespace(sleep=float, monotonic=float))
    assert len(brain.home.documents.catch_up(seconds=0.001)) == 1
    assert not brain.home.documents.catch_up(seconds=0.001)
    assert "still being read" in documents(brain, note_id)[0]["remark"]
    brain.home.documents.catch_up()
    assert passages(brain, "E24") == [HIT]


def test_a_single_command_reads_what_it_attached(tmp_path, monkeypatch):
    monkeypatch.setattr(extractor, "_PARTING_SECONDS", 600)

    def call(tool, **arguments):
        with closing(
            open_toolbox(
                read_settings(None, {"BRAINLLM_DATA_DIR": str(tmp_path), "BRAINLLM_EMBEDDING_MODEL": "off"})
            )
        ) as toolbox:
            return json.loads(toolbox.call(CLI, tool, arguments).text)

    note_id = call("remember", kind="user", title="Bees", body="Six hives.")["noteId"]
    call("attach", noteId=note_id, title="log.txt", content="Saw varroa mites.")
    assert call("recall", query="varroa")["results"][0]["passages"] == ["[log.txt, page 1] Saw varroa mites."]
