"""Tools that change a note's text."""

from app.tools.registry import Tool
from brain.policy import revise

TOOLS = (Tool("revise", "Revise", "destructive", "Change a note.", revise.revise, repeatable=True),)
