"""What makes two titles the same, and the names that notes and domains are filed under."""

import hashlib
import json
import secrets
import string
import unicodedata

_ID_ALPHABET = string.ascii_letters + string.digits
_SLUG_LENGTH = 60
# Latin letters whose stroke is no combining mark, typographic quotes, and characters that draw nothing.
_SPELLINGS = str.maketrans("øłđħı‘’“”", "oldhi''\"\"", "\u00ad\u200b\u2060\ufe0e\ufe0f\ufeff")
_SLUG_SYMBOLS = {"#": "-sharp", "+": "-plus"}


def new_id() -> str:
    """An id in Trilium's style, so that a note keeps it when it moves there."""
    return "".join(secrets.choice(_ID_ALPHABET) for _ in range(12))


def id_from(*parts: str) -> str:
    """The id that every device and every run gives to one thing."""
    digest = hashlib.sha256(json.dumps(parts).encode()).digest()
    return "".join(_ID_ALPHABET[byte % len(_ID_ALPHABET)] for byte in digest[:12])


def conversation_id(source: str, source_id: str) -> str:
    return id_from("conversation", source, source_id)


def title_key(title: str) -> str:
    """Blind to case, spacing and Latin accents. Symbols, numbers and other scripts' marks count."""
    words = _fold(title).split()
    if title.isascii():
        return " ".join(words)
    key = words[0] if words else ""
    for word in words[1:]:
        key += word if _is_unspaced(key[-1]) and _is_unspaced(word[0]) else f" {word}"
    return key


def slug(name: str) -> str:
    """A label value for a domain or topic, in any script. Empty when the name has nothing to keep."""
    kept: list[str] = []
    previous = ""
    for char in _fold(name).replace("&", " and "):
        if char in _SLUG_SYMBOLS and (previous.isalpha() or previous == "+"):
            kept.append(f"{_SLUG_SYMBOLS[char]}-")  # C, C# and C++ are three subjects
        else:
            kept.append(char if unicodedata.category(char)[0] in "LMN" else "-")
        previous = char
    return "-".join(filter(None, "".join(kept).split("-")))[:_SLUG_LENGTH].rstrip("-")


def _fold(text: str) -> str:
    if text.isascii():
        return text.lower()
    kept: list[str] = []
    after_latin = False
    for char in unicodedata.normalize("NFD", text.casefold()).translate(_SPELLINGS):
        if not unicodedata.combining(char):
            if unicodedata.decomposition(char).startswith("<wide>"):
                char = unicodedata.normalize("NFKC", char)
            after_latin = unicodedata.name(char, "").startswith("LATIN")
        elif after_latin:
            continue
        kept.append(char)
    return unicodedata.normalize("NFC", "".join(kept))


def _is_unspaced(char: str) -> bool:
    return not char.isascii() and unicodedata.name(char, "").startswith(
        ("CJK", "HIRAGANA", "KATAKANA", "THAI")
    )


def blob_digest(data: bytes) -> str:
    """The key under which an attachment's bytes are stored."""
    return hashlib.sha256(data).hexdigest()
