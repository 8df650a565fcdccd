"""Every place that has one of the names: in notes, in their earlier versions and in conversations.

A search reads the whole brain, so its time grows with the brain. It does so outside the write lock.
"""

import json
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Literal, NamedTuple

from brain.document import attachment_link, find_section, linked_attachments, to_text, without_attachment_link
from brain.document.segments import segments
from brain.kinds import FORGOTTEN, IMPORTED_PROPERTY, SEAL_LABELS, SEAL_WITHHELD
from brain.policy.core import layout, markup
from brain.policy.documents import pages
from brain.policy.forgetting import cuts
from brain.policy.forgetting.names import Names, folded
from brain.store import EVERYTHING, Attachment, Entry, Label, Note, View, Where
from brain.store.conversations import erasure
from brain.store.erasure import ERASED_TITLE
from brain.store.keys import id_from

Place = Literal["text", "block", "title", "label", "attachment", "message"]

_SERVERS_LABELS = (
    *("noteType", "status", "created", "updated", "closed", "expires", "archived", "private", "iconClass"),
    *(*SEAL_LABELS, SEAL_WITHHELD, FORGOTTEN),
)
_ONLY_TEXT = ("user", "information", "thought")  # kinds that are nothing without it
_QUOTED = 100  # characters of a document
_FEW = 20  # notes, which are never too many


class Mention(NamedTuple):
    place: Place
    text: str
    message: int = 0  # its key
    file: str = ""  # the digest of the document whose text has it

    @property
    def key(self) -> str:
        return self.file or id_from(self.place, self.text, str(self.message))


@dataclass
class Found:
    """A note or a conversation."""

    id: str
    title: str
    kind: str
    is_about: bool  # all of it
    present: list[Mention]
    earlier: list[Mention] = field(default_factory=list)  # only in versions, or in messages that are hidden
    entry: Entry | None = None  # None for a deleted note, and for a conversation
    bodies: list[str] = field(default_factory=list)  # of each version that brought a mention
    sources: list[str] = field(default_factory=list)  # those of its `texts_of` that have a name

    @property
    def is_derived(self) -> bool:
        return self.kind in ("log", "graph")


def everywhere(view: View, names: Names) -> list[Found]:
    notes = (in_note(view, note_id, names) for note_id in view.log.note_ids())
    return [*filter(None, notes), *in_conversations(view, names)]


def in_note(view: View, note_id: str, names: Names) -> Found | None:
    may_be_in = cache(names.may_be_in)
    sources: dict[str, None] = {}

    @cache
    def in_document(attachment: Attachment) -> Mention | None:
        """The first place stands for all, since a file can only go whole."""
        if not (found := [each for each in pages.texts(view, attachment) if names.are_in(each[1])]):
            return None
        sources.update(dict.fromkeys(text for _, text in found))
        (page, text), more = found[0], f" and {len(found) - 1} more" * (len(found) > 1)
        told = f"The whole file {attachment.title}, for page {page}{more}: {excerpt(text, names, _QUOTED)}"
        return Mention("attachment", told, file=attachment.digest)

    seen: dict[Mention, None] = {}
    bodies: list[str] = []
    now = view.get(note_id)
    last = now
    settled = None  # a body whose mentions all end before it does, so that no addition changes them
    for last in view.log.every_version(note_id):
        head = list(_in_head(last, names))
        seen |= dict.fromkeys(head)
        seen |= dict.fromkeys(filter(None, map(in_document, last.attachments)))
        sources |= dict.fromkeys(each.text for each in head)
        content, was, settled = last.content, settled, None
        if was and content.startswith(was) and not names.may_be_in(content[len(was) :]):
            settled = content
        elif any(map(may_be_in, (each.html for each in segments(content)) if last.is_html else [content])):
            found = _in_body(last, names)
            if any(mention not in seen for mention, _ in found):
                sources |= dict.fromkeys(filter(names.are_in, cuts.texts(content, last.is_html)))
                seen |= dict.fromkeys(mention for mention, _ in found)
                bodies.append(content)
            if content.endswith(">") and all(cut.spans[-1][1] < len(content) for _, cut in found):
                settled = content
    if not seen or not (note := now or last):
        return None
    present = [*in_version(now, names), *filter(None, map(in_document, now.attachments))] if now else []
    earlier = [each for each in seen if each not in present and each.place != "block"]
    entry, place = view.entry(note_id), layout.place_of(view, note_id)
    is_about = not place and _is_about(view, note, names)
    kind = "graph" if place == "graph" else note.kind or "note"
    return Found(note_id, note.title, kind, is_about, present, earlier, entry, bodies, list(sources))


def in_version(note: Note, names: Names) -> list[Mention]:
    return list(dict.fromkeys([*_in_head(note, names), *(mention for mention, _ in _in_body(note, names))]))


def in_conversations(view: View, names: Names, only: str | None = None) -> Iterator[Found]:
    for each, messages in erasure.with_messages(view, only):
        present, hidden = [Mention("title", each.title)] * names.are_in(each.title), list[Mention]()
        for key, text, is_live in messages:
            if names.are_in(text):
                (present if is_live else hidden).append(Mention("message", text, key))
        filed = [
            Mention("label", f"project: {name}")
            for name in {each.project, each.domain}
            if name and names.are_in(name)
        ]
        if present or hidden or filed:
            is_about = bool(filed) or names.are_in(each.title)
            present += sorted(filed)[:1]
            sources = [mention.text for mention in (*present, *hidden)]
            yield Found(each.id, each.title, "conversation", is_about, present, hidden, sources=sources)


def short_forms(view: View, names: Names, gone: Collection[str]) -> list[str]:
    """Single words of the names that stand alone in a note which is not among those `gone`."""
    unseen = {word: Names([word]) for word in names.parts()}
    seen: list[str] = []
    for entry in view.find(Where(without_kinds=["log"])) if unseen else ():
        note = None if entry.id in gone else view.get(entry.id)
        if (
            note
            and note.is_html
            and any(each.may_be_in(f"{note.title} {note.content}") for each in unseen.values())
        ):
            rest = names.blanked(f"{note.title}\n{to_text(note.content)}")
            seen += [word for word, each in unseen.items() if each.are_in(rest)]
            unseen = {word: each for word, each in unseen.items() if word not in seen}
    return seen


def texts_of(view: View, holder: str) -> Iterator[str]:
    """Each text of a note or conversation in which a name is looked for."""
    attached: set[Attachment] = set()
    for note in view.log.every_version(holder):
        attached.update(note.attachments)
        yield from (note.title, *(each.title for each in note.attachments))
        yield from (_of_label(each).text for each in note.labels)
        yield from cuts.texts(note.content, note.is_html)
    yield from (text for each in attached for _, text in pages.texts(view, each))
    for each, messages in erasure.with_messages(view, holder):
        yield from (each.title, f"project: {each.project}", f"project: {each.domain}")
        yield from (text for _, text, _ in messages)


def is_too_common(view: View, found: list[Found]) -> bool:
    """Whether a third of the notes in use have it. What is filed in a domain of that name counts once."""
    about = {each.entry.domain for each in found if each.kind == "domain" and each.is_about and each.entry}
    entries = [each.entry for each in found if each.entry and each.present and not each.is_derived]
    count = sum(not (each.archived or each.is_record or each.domain in about) for each in entries)
    return count > max(_FEW, view.count(Where(records=False, typed=True, without_kinds=["log"])) / 3)


def without(note: Note, names: Names, keys: Collection[str]) -> Note:
    """A version of a note, less the mentions with these keys."""
    chosen = [cut for mention, cut in _in_body(note, names) if mention.key in keys]
    content = cuts.without(note.content, note.is_html, chosen)
    if chosen and note.is_html:
        content = _with_links(note, content, names)
    gone = [
        each
        for each in note.attachments
        if each.digest in keys or Mention("attachment", each.title).key in keys
    ]
    for attachment in gone if note.is_html else ():
        content = without_attachment_link(content, attachment.id)
    return replace(
        note,
        title=ERASED_TITLE if Mention("title", note.title).key in keys else note.title,
        content=content,
        labels=tuple(each for each in note.labels if _of_label(each).key not in keys),
        attachments=tuple(each for each in note.attachments if each not in gone),
    )


def excerpt(text: str, names: Names, size: int) -> str:
    """Around the first name in it."""
    text = " ".join(text.split())
    plain = folded(text)
    at = min(names.places(plain), default=(0, 0))[0] * len(text) // max(len(plain), 1)
    start = max(0, min(at - size // 3, len(text) - size))
    return "…" * bool(start) + text[start : start + size] + "…" * (start + size < len(text))


def _with_links(note: Note, content: str, names: Names) -> str:
    """Trilium would erase a file whose only link stood in a passage that went."""
    lost = linked_attachments(note.content) - linked_attachments(content)
    for each in note.attachments:
        if each.id in lost:
            title = "Attachment" if names.are_in(each.title) else each.title
            content = markup.appended(content, attachment_link(note.id, each.id, title))
    return content


def _is_about(view: View, note: Note, names: Names) -> bool:
    entry = view.entry(note.id)
    called = [note.title, *note.values("alias"), (entry.domain if entry else note.label("domain")) or ""]
    if note.is_record or note.kind == "log":
        return False
    if any(map(names.are_in, called)):
        return True
    if note.kind == "thread" and note.is_html and (goal := find_section(note.content, "Goal")):
        return _is_emptied(note.content[goal.body_start : goal.end], names)
    if note.kind not in _ONLY_TEXT or not note.is_html or note.attachments:
        return False
    text = markup.split_header(note.content)[1]
    return _is_emptied(text, names) and not view.count(replace(EVERYTHING, parent=note.id))


def _is_emptied(html: str, names: Names) -> bool:
    found = cuts.cuts(html, True, names.are_in)
    return bool(found) and not markup.has_text(cuts.without(html, True, found))


def _in_head(note: Note, names: Names) -> Iterator[Mention]:
    if names.are_in(note.title):
        yield Mention("title", note.title)
    for label in note.labels:
        is_ours = label.name in ("topic", "alias", "domain")
        if label.name not in _SERVERS_LABELS and names.are_in(
            label.value if is_ours else _of_label(label).text
        ):
            yield _of_label(label)
    yield from (Mention("attachment", each.title) for each in note.attachments if names.are_in(each.title))


def _in_body(note: Note, names: Names) -> list[tuple[Mention, cuts.Cut]]:
    if note.type in ("file", "image") or not names.may_be_in(note.content):
        return []
    found = cuts.cuts(note.content, note.is_html, names.are_in)
    blocks = cuts.record_blocks(note.content, found) if note.is_record else []
    return [
        *((Mention("text", cut.text), cut) for cut in found),
        *((Mention("block", cut.text), cut) for cut in blocks),
    ]


def _of_label(label: Label) -> Mention:
    if label.name == IMPORTED_PROPERTY:
        with suppress(ValueError, TypeError):  # one that was spoilt in Trilium is searched as it is
            _position, _label, _digest, *said = json.loads(label.value)
            return Mention("label", " ".join(" ".join(said).split()))
    return Mention("label", f"{label.name}: {label.value}")
