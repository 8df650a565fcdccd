"""The smallest valid PDF and DOCX files that hold a given text."""

import io
import zipfile
from collections.abc import Iterable, Sequence
from xml.sax.saxutils import escape

_WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"


def pdf(pages: Sequence[str], trailer: str = "") -> bytes:
    """A line of text is a line on the page. It must fit Windows-1252."""
    kids = " ".join(f"{4 + 2 * at} 0 R" for at in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]/MediaBox[0 0 595 842]/Resources<</Font<</F 3 0 R>>>>>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>",
    ]
    for page in pages:
        lines = " ".join(f"<{line.encode('cp1252').hex()}> Tj T*" for line in page.splitlines())
        stream = f"BT /F 10 Tf 14 TL 50 800 Td {lines} ET"
        objects.append(f"<</Type/Page/Parent 2 0 R/Contents {len(objects) + 2} 0 R>>")
        objects.append(f"<</Length {len(stream)}>>\nstream\n{stream}\nendstream")
    file = io.StringIO()
    file.write("%PDF-1.4\n")
    table = [f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"]
    for number, each in enumerate(objects, 1):
        table.append(f"{file.tell():010} 00000 n \n")
        file.write(f"{number} 0 obj\n{each}\nendobj\n")
    ending = f"trailer\n<</Size {len(objects) + 1}/Root 1 0 R{trailer}>>\nstartxref\n{file.tell()}\n%%EOF\n"
    return "".join([file.getvalue(), *table, ending]).encode()


def docx(paragraphs: Iterable[str]) -> bytes:
    return word_file("".join(f"<w:p><w:r><w:t>{escape(each)}</w:t></w:r></w:p>" for each in paragraphs))


def word_file(body: str) -> bytes:
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(
            "word/document.xml", f'<w:document xmlns:w="{_WORD}"><w:body>{body}</w:body></w:document>'
        )
    return file.getvalue()
