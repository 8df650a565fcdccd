"""Links from a body to its attachments. Trilium erases an attachment that the body does not link."""

from collections.abc import Iterator
from urllib.parse import quote

from brain.deferral import deferrable
from brain.document.html.sanitiser import sanitise
from brain.document.html.tree import Node, parse
from brain.document.links import attachment_of as attachment_of
from brain.document.links import element
from brain.document.structure import blocks, splice


def attachment_address(tag: str, note_id: str, attachment_id: str, title: str) -> str:
    if tag == "img":
        return f"api/attachments/{attachment_id}/image/{quote(title, safe='')}"
    return f"#root/{note_id}?viewMode=attachments&attachmentId={attachment_id}"


def _links(root: Node) -> Iterator[tuple[str, Node]]:
    for node in root.walk():
        if node.tag in ("a", "img") and (
            found := attachment_of(node.attrs.get("href" if node.tag == "a" else "src", ""))
        ):
            yield found, node


def attachment_link(note_id: str, attachment_id: str, title: str) -> str:
    """A block that links an attachment."""
    return f"<p>{element('a', attachment_address('a', note_id, attachment_id, title), title)}</p>"


@deferrable
def linked_attachments(html: str) -> set[str]:
    """The ids of attachments that the body links or shows as images."""
    return {found for found, _ in _links(parse(html).root)} if "attachment" in html else set()


@deferrable
def keep_attachment_links(before_html: str, after_html: str) -> str:
    """`after_html`, with each attachment link that the rewrite lost put back at the end."""
    if "attachment" not in before_html:
        return after_html
    present = linked_attachments(after_html)
    lost = []
    for found, node in _links(parse(before_html).root):
        if found not in present:
            present.add(found)
            lost.append(sanitise(before_html[node.start : node.end]).html)
    return splice(after_html, len(after_html), len(after_html), "\n".join(lost)) if lost else after_html


def without_attachment_link(html: str, attachment_id: str) -> str:
    """Drop links to an attachment. A block that held nothing else goes; a sentence keeps the words."""
    for block in reversed(blocks(html)):
        links = [node for found, node in _links(block.node) if found == attachment_id]
        if not links:
            continue
        inside = {part for link in links for part in link.walk()}
        others = (part for part in block.node.walk() if part not in inside)
        if not any(part.text.strip() or part.tag in ("img", "a", "table") for part in others):
            html = splice(html, block.start, block.end, "")
            continue
        cuts = [cut for link in links for cut in ((link.start, link.inner_start), (link.inner_end, link.end))]
        for start, end in sorted(cuts, reverse=True):
            html = html[:start] + html[end:]
    return html


def remote_images_as_links(before_html: str, html: str) -> str:
    """Trilium downloads every image that a body names, which would let a model make it call any address."""
    if "<img" not in html:
        return html
    known = {node.attrs.get("src") for node in parse(before_html).root.walk() if node.tag == "img"}
    for node in reversed([node for node in parse(html).root.walk() if node.tag == "img"]):
        source = node.attrs.get("src", "")
        if source not in known and not source.startswith(("api/", "data:")):
            link = element("a", source, node.attrs.get("alt") or source)
            html = html[: node.start] + link + html[node.end :]
    return html
