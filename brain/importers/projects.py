"""A file that belongs to a project goes to that project's domain, which is named as the hooks name it."""

from brain.agents.folders import project_of
from brain.importers.records import Record
from brain.policy.conversations import projects
from brain.store import Transaction
from brain.transcript import Project


def projects_of(records: list[Record]) -> dict[str, Project]:
    """By folder. This asks Git, so it stays outside a transaction."""
    return {folder: project_of(folder) for folder in dict.fromkeys(each.folder for each in records) if folder}


def register(tx: Transaction, found: dict[str, Project]) -> dict[str, str]:
    """Each folder's domain."""
    return {folder: projects.register(tx, project).name for folder, project in found.items()}
