"""Reads a posted form, with its files, within a size and a time."""

import hashlib
import json
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import BinaryIO, cast
from urllib.parse import parse_qsl

from starlette.datastructures import ImmutableMultiDict, UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.requests import Request

from app.forms.bodies import MAX_BYTES, UnreadableBody, read_form, stream_body

Fields = ImmutableMultiDict[str, str]

_BESIDE_FILES = 2**20  # the other fields, and the parts' headers
_MOST_FILES = 100


@dataclass(frozen=True)
class Form:
    fields: Fields
    files: ImmutableMultiDict[str, UploadFile] = field(default_factory=ImmutableMultiDict)

    def content(self, without: Collection[str] = ()) -> str:
        """Equal for two forms that say the same. Reads every file."""
        said: list[object] = [each for each in self.fields.multi_items() if each[0] not in without]
        for name, upload in self.files.multi_items():
            digest = hashlib.sha256()
            while block := upload.file.read(2**20):
                digest.update(block)
            upload.file.seek(0)
            said.append((name, upload.filename, digest.hexdigest()))
        return json.dumps(said)

    def close(self) -> None:
        for _, upload in self.files.multi_items():
            upload.file.close()


class _Parser(MultiPartParser):
    """Starlette would use the system's temporary folder, which may be small or in memory."""

    folder: Path | None = None

    def on_headers_finished(self) -> None:
        super().on_headers_finished()
        if self.folder and (upload := self._current_part.file):
            spool = SpooledTemporaryFile(self.spool_max_size, dir=str(self.folder))  # noqa: SIM115
            self._files_to_close_on_error.append(spool)
            upload.file = cast(BinaryIO, spool)


async def read(
    request: Request, most: int = MAX_BYTES, file_bytes: int = 0, folder: Path | None = None
) -> Form:
    """Takes files, of `file_bytes` together, only if that is given. Large ones wait in temporary files."""
    if not (file_bytes and request.headers.get("content-type", "").startswith("multipart/form-data")):
        return Form(Fields(parse_qsl(await read_form(request, most), keep_blank_values=True)))
    too_large = UnreadableBody(
        413, "That is too large. Nothing was saved.", f"Choose at most {file_bytes / 2**20:.4g} MB at a time."
    )
    stream = stream_body(request, file_bytes + _BESIDE_FILES, too_large)
    parser = _Parser(request.headers, stream, max_files=_MOST_FILES)
    parser.folder = folder
    try:
        parts = (await parser.parse()).multi_items()
    except OSError as error:
        raise UnreadableBody(507, "The server could not store that.", f"{error.strerror}.") from error
    except MultiPartException as error:
        raise UnreadableBody(400, "The form cannot be read.", error.message) from error
    # A file field that was left empty is sent as a file with no name.
    files = [(name, each) for name, each in parts if isinstance(each, UploadFile) and each.filename]
    form = Form(
        Fields([(name, each) for name, each in parts if isinstance(each, str)]), ImmutableMultiDict(files)
    )
    if sum(each.size or 0 for _, each in files) > file_bytes:
        form.close()
        raise too_large
    return form
