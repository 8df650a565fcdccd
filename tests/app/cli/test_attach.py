"""`brainllm attach`."""

import asyncio

from PIL import Image

from benchmarks.sample_files import pdf
from brain.policy.write.attachments import MAX_BYTES
from tests.support.documents import passages
from tests.support.server import BEARER, COMMAND, TOKEN, run_command, serving, stdio_client


def test_files_go_to_a_note_by_title_and_replace_only_when_asked(brain, tmp_path):
    note, file = brain.note("Flat lease"), tmp_path / "Zoë's rent.csv"

    def attach(data, *more):
        file.write_bytes(data)
        return run_command(brain.data_dir, "attach", "flat lease", file, *more).stdout

    assert attach(b"a,1") == "Attached Zoë's rent.csv (3 bytes)\n"
    assert attach(b"a,2", file).splitlines() == [
        "Attached Zoë's rent (2).csv (3 bytes)",
        "Already there: Zoë's rent (2).csv (3 bytes)",
    ]
    assert attach(b"a,3", "--replace").startswith("Replaced")
    stored = brain.attach(noteId=note, title=file.name)
    assert (stored["mime"], stored["content"]) == ("text/csv", "a,3")


def test_the_command_reads_a_document_and_says_why_one_cannot_be_searched(brain, tmp_path):
    (lease := tmp_path / "lease.pdf").write_bytes(pdf(["No hose pipes."]))
    (scan := tmp_path / "scan.pdf").write_bytes(pdf([""]))
    ran = run_command(brain.data_dir, "attach", brain.note("Flat"), lease, scan)
    assert ran.returncode == 0 and "lease.pdf" not in ran.stderr
    assert "scan.pdf: Kept, but it cannot be searched. It has no text" in ran.stderr
    assert passages(brain, "hose") == ["[lease.pdf, page 1] No hose pipes."]


def test_one_file_that_is_too_large_stops_them_all(brain, tmp_path):
    note = brain.note("Flat lease")
    (small := tmp_path / "a.txt").write_bytes(b"x")
    (large := tmp_path / "film.mov").write_bytes(bytes(MAX_BYTES + 1))
    ran = run_command(brain.data_dir, "attach", note, small, large)
    assert ran.returncode == 1 and "film.mov has" in ran.stderr and not brain.stored(note).attachments


def test_a_title_must_name_one_note_that_the_client_sees(brain):
    ids = [brain.note("Setup", kind="information", domain=domain) for domain in ("Work", "Home")]
    file = {"name": "a.txt", "content": "eA=="}
    assert all(each in brain.error("attach_file", note="Setup", **file)["detail"] for each in ids)
    worker = brain.client("worker", domains=["work"])
    assert worker.attach_file(note="Setup", **file)["noteId"] == ids[0]
    assert worker.error("attach_file", note=ids[1], **file)["error"] == "not_found"


def test_a_name_tells_the_type_of_text_too(brain):
    note = brain.note("Rent")
    for title, mime in {"a.CSV": "text/csv", "a.md": "text/markdown", "a": "text/plain"}.items():
        assert brain.attach(noteId=note, title=title, content="a,1")["mime"] == mime


def test_a_hosted_brain_takes_a_picture_and_shows_it_through_the_stdio_bridge(tmp_path):
    Image.new("RGB", (20, 10)).save(file := tmp_path / "plate.png")
    with serving(tmp_path / "hosted") as server:
        made = {"kind": "user", "title": "Boiler", "body": "Old."}
        note = server.http.post("/api/tools/remember", json=made, headers=BEARER).json()["noteId"]
        ran = run_command(
            tmp_path / "here", "attach", "Boiler", file, "--url", server.url, MCP_AUTH_TOKEN=TOKEN
        )
        assert ran.stdout.startswith("Attached plate.png"), ran.stderr

        async def view():
            bridge = [*COMMAND, "--url", server.url]
            async with stdio_client(tmp_path / "here", command=bridge, MCP_AUTH_TOKEN=TOKEN) as client:
                return await client.call_tool("attach", {"noteId": note, "title": file.name, "view": True})

        assert [block.type for block in asyncio.run(view()).content] == ["text", "image"]
