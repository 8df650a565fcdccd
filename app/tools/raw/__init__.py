"""Full mode: ETAPI itself, with no placement, sanitising or revision policy."""

from app.tools.raw import calendar, files, notes, parts

TOOLS = (*notes.TOOLS, *parts.TOOLS, *files.TOOLS, *calendar.TOOLS)
