"""What the capped process runs. A file's bytes tell its format, since its name and type are often wrong.

HEIC is refused, because its decoders are not permissively licensed.
"""

from io import BytesIO

import pypdfium2
from PIL import Image, ImageOps, ImageStat, UnidentifiedImageError

from brain.errors import BrainError
from brain.pictures import MAX_BYTES, MAX_JPEG_PIXELS, MAX_PIXELS, Picture

# Named, because Pillow hands some others to Ghostscript.
_FORMATS = ("JPEG", "PNG", "GIF", "WEBP", "AVIF", "TIFF", "BMP")
_JPEG = ("JPEG", "MPO")  # a phone's JPEG with a depth or gain map is an MPO
_HEIC_BRANDS = (b"heic", b"heix", b"hevc", b"heim", b"heis", b"mif1", b"msf1")
_LIGHT = 200  # of 255


def fitted(data: bytes, side: int, page: int) -> Picture:
    Image.MAX_IMAGE_PIXELS = None  # the limits are ours
    try:
        source = Image.open(BytesIO(data), formats=_FORMATS)
    except UnidentifiedImageError:
        if b"%PDF-" not in data[:1024]:
            raise _not_a_picture(data) from None
        return _encoded(*_pdf_page(data, side, page), is_photo=False)
    is_jpeg = source.format in _JPEG
    _check_pixels(source, MAX_JPEG_PIXELS if is_jpeg else MAX_PIXELS)
    pages = 1 if is_jpeg else getattr(source, "n_frames", 1)
    _check_page(page, pages)
    if page > 1:
        source.seek(page - 1)
        _check_pixels(source, MAX_PIXELS)
    source.draft(None, (side, side))
    ImageOps.exif_transpose(source, in_place=True)
    image = _in_eight_bits(source).convert("RGBA" if source.has_transparency_data else "RGB")
    image.thumbnail((side, side), Image.Resampling.LANCZOS)
    return _encoded(_opaque(image), pages, is_photo=is_jpeg)


def _pdf_page(data: bytes, side: int, page: int) -> tuple[Image.Image, int]:
    try:
        document = pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        is_locked = error.err_code == pypdfium2.raw.FPDF_ERR_PASSWORD
        cause = "needs a password" if is_locked else "is damaged"
        raise BrainError("unreadable", f"The PDF {cause}.", "Ask the user for a copy that opens.") from error
    document.init_forms()  # or what was typed into a form is not drawn
    _check_page(page, len(document))
    sheet = document[page - 1]
    # Half a pixel less, because the size is rounded up.
    return sheet.render(scale=(side - 0.5) / max(sheet.get_size())).to_pil().convert("RGB"), len(document)


def _in_eight_bits(image: Image.Image) -> Image.Image:
    """Pillow would clip deeper greys to white."""
    if not image.mode.startswith(("I", "F")):
        return image
    deep = image.convert("F")
    white = 0xFFFF if image.mode.startswith("I;16") else deep.getextrema()[1]
    assert not isinstance(white, tuple)
    return deep.point(lambda value: value * (255 / (white or 1))).convert("L")


def _opaque(image: Image.Image) -> Image.Image:
    """On white, or on dark grey if what is drawn is itself nearly white. Clients differ in what they put behind."""
    if image.mode != "RGBA":
        return image
    drawn = ImageStat.Stat(image.convert("L"), image.getchannel("A"))
    is_light = drawn.count[0] and drawn.mean[0] > _LIGHT and drawn.extrema[0][0] > _LIGHT / 2
    ground = Image.new("RGB", image.size, "#333" if is_light else "white")
    ground.paste(image, mask=image)
    return ground


def _encoded(image: Image.Image, pages: int, *, is_photo: bool) -> Picture:
    """As a PNG if it fits, which keeps small print sharp."""
    image.info.clear()
    tries = [("png", 0)] * (not is_photo) + [("jpeg", 85), ("jpeg", 60)]
    for kind, quality in tries:
        image.save(buffer := BytesIO(), kind, quality=quality)
        if buffer.tell() <= MAX_BYTES:
            return Picture(buffer.getvalue(), f"image/{kind}", *image.size, pages)
    return _encoded(ImageOps.scale(image, 0.75), pages, is_photo=True)


def _check_pixels(image: Image.Image, most: int) -> None:
    if image.width * image.height > most:
        raise BrainError(
            "too_large",
            f"The picture has {image.width:,} × {image.height:,} pixels; the most is {most:,}.",
            "The file is kept. Ask the user for a smaller copy.",
        )


def _check_page(page: int, pages: int) -> None:
    if not 1 <= page <= pages:
        raise BrainError("invalid_value", f"There is no page {page}.", f"Give a page from 1 to {pages}.")


def _not_a_picture(data: bytes) -> BrainError:
    if data[4:8] == b"ftyp" and data[8:12] in _HEIC_BRANDS:
        detail = "The picture is in HEIC format, which this server cannot decode."
        hint = "The file is kept. Ask the user for a JPEG copy, or a screenshot of it."
    elif b"<svg" in data[:4096]:
        detail, hint = "An SVG drawing is text, and is not drawn here.", "Read it without view."
    else:
        detail = f"The file is not a PDF or a picture ({', '.join(_FORMATS)}), or it is damaged."
        hint = "Read it without view."
    return BrainError("unreadable", detail, hint)
