"""Tools for relations and labels."""

from app.toolkit.registry import Tool
from brain.policy.read import graph
from brain.policy.write import labels

TOOLS = (
    Tool(
        "connect",
        "Connect",
        "destructive",
        "Add or remove a relation between notes.",
        graph.connect,
        lean=("fromNoteId", "relation", "toNoteId", "remove"),
    ),
    Tool(
        "explore",
        "Explore",
        "read",
        "Follow a note's relations. path needs toNoteId.",
        graph.explore,
        lean=("noteId", "mode", "toNoteId", "depth", "offset"),
    ),
    Tool(
        "graph",
        "Draw graph",
        "write",
        "Draw the relations, or those around a note, as Mermaid, into the Graph note.",
        graph.graph,
        least_access="read",
    ),
    Tool(
        "label",
        "Label",
        "destructive",
        "Set or remove a label, such as status, topic, private or expires.",
        labels.label,
    ),
)
