"""Pictures as a model gets them."""

import base64
import json
import random
import struct
import zlib
from io import BytesIO

import pytest
from PIL import Image

from brain import pictures
from brain.errors import BrainError
from brain.pictures.decoding import fitted

RED, BLUE = (255, 0, 0), (0, 0, 255)


def saved(image, kind, **options):
    image.save(buffer := BytesIO(), kind, **options)
    return buffer.getvalue()


def several(kind, **options):
    first, second = (Image.new("RGB", (60, 80), colour) for colour in (RED, BLUE))
    return saved(first, kind, save_all=True, append_images=[second], **options)


def shown(data, page=1):
    return Image.open(BytesIO(fitted(data, pictures.SIDE, page).data))


def is_near(pixel, colour):
    return all(abs(one - other) < 12 for one, other in zip(pixel, colour, strict=True))


def claiming(width, height):
    """A PNG's header, without the pixels."""
    header = b"IHDR" + struct.pack(">2I", width, height) + bytes([8, 2, 0, 0, 0])
    small = saved(Image.new("RGB", (1, 1)), "png")
    return small[:12] + header + struct.pack(">I", zlib.crc32(header)) + small[33:]


def store(brain, title, data):
    note = brain.note("Boiler")
    brain.attach(noteId=note, title=title, content=base64.b64encode(data).decode(), encoding="base64")
    return {"noteId": note, "title": title}


def test_a_phones_photo_comes_upright_and_small_even_to_a_client_that_only_reads(brain):
    photo = Image.new("RGB", (4000, 3000), BLUE)
    photo.paste(RED, (0, 0, 2000, 3000))
    exif = Image.Exif()
    exif[0x0112], exif[0x010F] = 6, "Maker of phones"
    file = store(brain, "plate.jpg", data := saved(photo, "jpeg", exif=exif))
    reader = brain.client("reader", access="read")

    text, block = reader.request("call_tool", "attach", file | {"view": True}).content

    image = Image.open(BytesIO(sent := base64.b64decode(block.data)))
    assert (block.type, block.mime_type, image.size) == ("image", "image/jpeg", (1176, 1568))
    assert is_near(image.getpixel((588, 10)), RED) and is_near(image.getpixel((588, 1500)), BLUE)
    assert b"Maker" not in sent
    assert json.loads(text.text)["image"] == {"mime": "image/jpeg", "width": 1176, "height": 1568}
    as_before = reader.attach(**file)
    assert (
        base64.b64encode(data).decode().startswith(as_before["content"]) and "view=true" in as_before["hint"]
    )
    assert brain.client("other", domains=["work"]).error("attach", **file, view=True)["error"] == "not_found"


def test_a_picture_that_hardly_compresses_arrives_whole_within_the_limit(brain):
    noise = Image.frombytes("RGB", (1568, 1568), random.Random(1).randbytes(1568 * 1568 * 3))
    file = store(brain, "noise.bmp", saved(noise, "bmp"))
    _, block = brain.request("call_tool", "attach", file | {"view": True}).content
    assert 200_000 < len(block.data) < 1_000_000
    Image.open(BytesIO(base64.b64decode(block.data))).load()


@pytest.mark.parametrize(
    ("mode", "colour", "kind", "expected"),
    [
        ("CMYK", (0, 255, 255, 0), "jpeg", RED),
        ("I;16", 0x8000, "png", (128, 128, 128)),
        ("I;16B", 0x8000, "tiff", (128, 128, 128)),
        ("F", 0.7, "tiff", (255, 255, 255)),
        ("1", 0, "tiff", (0, 0, 0)),
        ("RGBA", (0, 0, 0, 0), "png", (255, 255, 255)),
        ("LA", (0, 128), "png", (127, 127, 127)),
        *(("RGB", RED, kind, RED) for kind in ("webp", "avif", "gif", "bmp")),
    ],
)
def test_colours_survive(mode, colour, kind, expected):
    image = shown(saved(Image.new(mode, (30, 20), colour), kind))
    assert image.size == (30, 20) and is_near(image.getpixel((5, 5)), expected)


@pytest.mark.parametrize(("ink", "ground"), [("black", (255, 255, 255)), ("white", (51, 51, 51))])
def test_a_drawing_on_nothing_stays_visible(ink, ground):
    logo = Image.new("RGBA", (40, 40))
    logo.paste(ink, (10, 10, 30, 30))
    assert shown(saved(logo, "png")).getpixel((0, 0)) == ground


@pytest.mark.parametrize("kind", ["gif", "png", "webp", "tiff", "pdf"])
def test_page_chooses_a_page_or_a_frame(kind):
    data = several(kind)
    assert is_near(shown(data).getpixel((9, 9)), RED) and is_near(shown(data, 2).getpixel((9, 9)), BLUE)
    with pytest.raises(BrainError, match="no page 3"):
        shown(data, 3)


def test_a_scan_is_seen_page_by_page(brain):
    file = store(brain, "scan.pdf", several("pdf"))
    brain.home.documents.catch_up(lambda *_: None)
    assert "view=true" in brain.error("attach", **file, page=2)["hint"]
    text, block = brain.request("call_tool", "attach", file | {"view": True, "page": 2}).content
    about = json.loads(text.text)
    assert (about["page"], about["pages"], about["image"]["height"]) == (2, 2, 1568)
    assert is_near(Image.open(BytesIO(base64.b64decode(block.data))).getpixel((50, 50)), BLUE)


@pytest.mark.parametrize(
    ("data", "said"),
    [
        (b"\0\0\0\x18ftypheic\0\0\0\0mif1heic" + bytes(64), "HEIC"),
        (b'<?xml version="1.0"?><svg xmlns="http://www.w3.org/2000/svg"/>', "SVG"),
        (b"Just words.", "not a PDF or a picture"),
        (b"%PDF-1.7 and no more", "damaged"),
        (saved(Image.effect_mandelbrot((300, 300), (-2, -1, 1, 1), 50), "jpeg")[:1500], "damaged"),
        (claiming(8000, 7000), "the most is 50,000,000"),
    ],
    ids=["heic", "svg", "text", "pdf", "cut short", "pixels"],
)
def test_what_cannot_be_shown_says_why(brain, data, said):
    assert said in brain.error("attach", **store(brain, "file.png", data), view=True)["detail"]


def test_a_preview_has_the_size_asked_for():
    picture = pictures.scaled(saved(Image.new("RGB", (900, 300)), "png"), side=300)
    assert picture[1:] == ("image/png", 300, 100, 1)


@pytest.mark.parametrize(
    "given", [{"view": True, "content": "x"}, {"upload": True, "content": ""}, {"upload": True, "view": True}]
)
def test_forms_of_attach_do_not_mix(brain, given):
    assert "does not go with" in brain.error("attach", noteId=brain.note("Tea"), title="a", **given)["detail"]
