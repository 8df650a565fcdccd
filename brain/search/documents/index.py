"""Keeping track of which notes hold which documents. brain/extraction/ adds their text later."""

from brain.search.chunks import stemmed
from brain.search.documents.formats import format_of
from brain.search.index import FORMAT as WORDS_FORMAT
from brain.search.text.snowball import stamped
from brain.store import Attachment, Note, rows
from brain.store.database import Connection
from brain.store.search import documents

FORMAT = 2  # raise it whenever the text or the pages that a file gives change
_STAMP = stamped(FORMAT * 1000 + WORDS_FORMAT)


class DocumentIndex:
    def is_current(self, connection: Connection) -> bool:
        return documents.has_format(connection, _STAMP)

    def rebuild(self, connection: Connection) -> None:
        documents.recreate(connection, _STAMP)
        for each in documents.ever_attached(connection):  # forgetting a name looks in earlier versions too
            if format := format_of(each.title, each.mime):
                documents.add(connection, each.digest, format)
        for key, note in rows.every(connection):
            self.update(connection, key, note, None)

    def update(self, connection: Connection, key: int, note: Note, before: Note | None) -> None:
        if (note.attachments or (before and before.attachments)) and _basis(note) != _basis(before):
            files = [
                (documents.add(connection, each.digest, format), each.title, _head(note, each))
                for each, format in documents_of(note)
            ]
            documents.set_files(connection, key, files)

    def remove(self, connection: Connection, key: int) -> None:
        documents.set_files(connection, key, ())

    def problems(self, connection: Connection) -> list[str]:
        if not self.is_current(connection):
            return ["The index of documents is missing or has another format."]
        wrong = documents.held(connection) ^ {
            (key, each.digest, format)
            for key, note in rows.every(connection)
            for each, format in documents_of(note)
        }
        return [f"Documents that the index lacks or has left over: {len(wrong)}."] if wrong else []


def documents_of(note: Note) -> list[tuple[Attachment, str]]:
    """Each under the name that reads it, with its format."""
    named = (each._replace(title=name) for name, each in note.files().items() if not note.protected)
    found = ((each, format_of(each.title, each.mime)) for each in named)
    return [(each, format) for each, format in found if format]


def _basis(note: Note | None) -> object:
    return note and (note.title, note.protected, note.attachments)


def _head(note: Note, attachment: Attachment) -> str:
    name = attachment.title.rpartition(".")[0] or attachment.title
    return stemmed([f"{name.replace('_', ' ')}\n{note.title}"])[0]
