"""Attaching documents, and having them read at once."""

import base64


def attach(brain, note_id, title, data, mime="application/octet-stream", *, read=True):
    content = base64.b64encode(data if isinstance(data, bytes) else data.encode()).decode()
    brain.attach(noteId=note_id, title=title, content=content, mime=mime, encoding="base64")
    if read:
        brain.home.documents.catch_up()


def documents(client, note_id):
    return client.read(ids=[note_id])["notes"][0].get("documents")


def passages(client, query, **arguments):
    return [
        text for result in client.recall(query=query, **arguments)["results"] for text in result["passages"]
    ]
