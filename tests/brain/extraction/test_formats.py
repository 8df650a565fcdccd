"""What is taken from each kind of file. The readers run here, not in a child, for speed."""

import io
import zipfile

import pytest

from benchmarks.sample_files import docx, pdf, word_file
from brain.errors import BrainError
from brain.extraction import limits, reading, word
from brain.search.chunks import Chunk
from brain.search.documents.formats import format_of

LOCKED = f"/ID[<00><00>]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'11' * 32}>/U<{'22' * 32}>>>"
TABLE = 'Name;Straße;Betrag\r\nZoë;"Am Markt; 3";12,50\r\nBo;;7,00\r\n'
ROWS = [
    "Name | Straße | Betrag",
    "Name: Zoë | Straße: Am Markt; 3 | Betrag: 12,50",
    "Name: Bo | Betrag: 7,00",
]


@pytest.fixture(autouse=True)
def _not_nice(monkeypatch):
    monkeypatch.setattr("os.nice", int, raising=False)


def passages(data, format):
    rows, _, _ = reading.read(data, format)
    return [each for row in rows for each in Chunk.from_row((0, 0, 0, row.body)).passages]


def texts(data, format):
    return [each.text for each in passages(data, format)]


@pytest.mark.parametrize(
    ("name", "mime", "format"),
    [
        ("Lease.PDF", "application/octet-stream", "pdf"),
        ("lease", "application/pdf", "pdf"),
        ("bank.csv", "application/vnd.ms-excel", "csv"),
        ("bank.csv", "text/plain; charset=UTF-8", "csv"),
        ("old.txt", "text/plain; charset=cp1251", "text;cp1251"),
        ("setup.py", "text/x-python", "text"),
        ("pdf", "application/octet-stream", None),
        ("photo.jpg", "image/jpeg", None),
    ],
)
def test_the_type_comes_from_the_media_type_or_the_name(name, mime, format):
    assert format_of(name, mime) == format


def test_a_pdfs_lines_are_joined_and_its_hyphens_mended():
    page = "The respon-\nsible tenant of the self-\nservice laundry in Baden-\nBaden likes\nself-service."
    expected = "The responsible tenant of the self-service laundry in Baden-Baden likes self-service."
    assert texts(pdf([page]), "pdf") == [expected]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("opening", ["", "sep=;\r\n", "\r\n"])
def test_a_tables_rows_carry_their_columns_names(encoding, opening):
    assert texts((opening + TABLE).encode(encoding), "csv") == ROWS


@pytest.mark.parametrize("title", ["Kontoauszug", "Kontoauszug;;"])
def test_a_title_above_a_table_is_not_its_header(title):
    assert texts(f"{title}\r\n\r\n{TABLE}".encode(), "csv") == ["Kontoauszug", *ROWS]


def test_a_first_row_of_values_names_no_columns():
    rows = ["2026-01-02 | Baker | -12.50", "2026-01-03 | Grocer | 7.00"]
    assert texts("\n".join(rows).replace(" | ", ",").encode(), "csv") == rows
    assert texts(b"Crop,2025\nPlums,7", "csv")[1] == "Crop: Plums | 2025: 7"


def test_an_encoding_that_is_assumed_is_remarked_on_and_can_be_named():
    data = "Привет".encode("cp1251")
    assert "Windows-1252" in reading.read(data, "text")[2]
    assert (texts(data, "text;cp1251"), reading.read(data, "text;cp1251")[2]) == (["Привет"], None)


def test_a_web_page_keeps_its_headings_and_headers_and_loses_its_scripts():
    page = """<html><head><meta charset="shift_jis"><style>p {}</style></head><body><table><tr><td>
    <h1>料金</h1><script>track()</script><p>Ask the care&shy;taker <a href="https://x.example">here</a>.
    <table><tr><td>Item<td>Price<tr><td>Key<td>45</table></td></tr></table></body></html>"""
    assert passages(page.encode("shift_jis"), "html") == [
        ("料金", "Ask the caretaker here.", ""),
        ("料金", "| Key | 45 |", "| Item | Price |"),
    ]


def test_a_word_is_whole_however_it_is_styled_and_a_head_need_not_be_closed():
    page = "<html><head><title>Lease</title><meta charset=utf-8><body><p><b>Land</b>lo<span>rd</span> pays."
    assert texts(page.encode(), "html") == ["Landlord pays."]


def test_what_word_saves_around_a_text_changes_it_only_where_it_is_meant():
    def run(text, style=""):
        return (
            f'<w:r w:rsidR="1"><w:rPr><w:sz w:val="22"/>{style}</w:rPr><w:t>{text}</w:t></w:r><w:proofErr/>'
        )

    runs = [
        *(run("Land", "<w:b/>"), run("lord pays "), run("half ", "<w:strike/>"), run("10")),
        run("3", '<w:vertAlign w:val="superscript"/>'),
        f"<w:del>{run('never')}</w:del><w:ins>{run(' now')}</w:ins>",
    ]
    body = f'<w:p><w:pPr><w:pStyle w:val="Heading1"/></w:pPr>{run("Rent")}</w:p><w:p>{"".join(runs)}</w:p>'
    assert passages(word_file(body), "docx") == [("Rent", "Landlord pays ~~half~~ 10<sup>3</sup> now", "")]
    slim = word._slimmed(io.BytesIO(f'<w:body xmlns:w="w">{body * 100}</w:body>'.encode()))
    assert b"sz" not in slim and b"proofErr" not in slim and slim.count(b">Landlord pays <") == 100


@pytest.mark.parametrize(
    ("make", "format"),
    [
        (str.encode, "text"),
        (lambda text: pdf([text]), "pdf"),
        (lambda text: docx(text.split("\n")), "docx"),
        (lambda text: f"<pre>{text}</pre>".encode(), "html"),
        (lambda text: f'site,notes,password\nbank,"{text}",tr0ub4dor77\n'.encode(), "csv"),
    ],
)
def test_secrets_are_left_out(make, format):
    key = "\n".join(
        ["-----BEGIN PRIVATE KEY-----", *["MIIEvQIBADANBg" * 4] * 30, "-----END PRIVATE KEY-----"]
    )
    found = " ".join(texts(make(f"Use ghp_{'a1' * 18} there.\n{key}"), format))
    assert "[redacted: a GitHub token] there" in found
    assert not any(each in found for each in ("a1a1", "MIIE", "tr0ub4dor"))


def bomb():
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", b" " * (limits.UNPACKED + 1))
    return file.getvalue()


@pytest.mark.parametrize(
    ("make", "format", "cause"),
    [
        (lambda: pdf(["", ""]), "pdf", "scan"),
        (lambda: pdf(["Hush."], LOCKED), "pdf", "encrypted"),
        (lambda: pdf(["Cut short."])[:90], "pdf", "damaged"),
        (lambda: b"", "pdf", "damaged"),
        (lambda: pdf([""] * (limits.PAGES + 1)), "pdf", "more than 5,000 pages"),
        (lambda: b"\xd0\xcf\x11\xe0\xa1\xb1", "docx", "encrypted"),
        (lambda: docx(["Cut short."])[:90], "docx", "damaged"),
        (bomb, "docx", "when unpacked"),
        (lambda: b"a" * (limits.CHARACTERS + 1), "text", "characters"),
        (lambda: b"\x89PNG\0\0\1", "text", "not text"),
        (lambda: b" \n", "csv", "no text"),
    ],
)
def test_a_file_that_cannot_be_searched_says_why(make, format, cause):
    with pytest.raises(BrainError, match=cause):
        reading.read(make(), format)
