"""Moving the vault's files from one tree to another, one atomic replacement at a time."""

from contextlib import suppress
from pathlib import Path

from brain.files import write_whole
from brain.vault.export import inside
from brain.vault.git import Entries, Objects, object_name


def differing(old: Entries, new: Entries) -> list[str]:
    """Removals first, since a file system may not tell a name from its new spelling."""
    paths = (path for path in old.keys() | new.keys() if old.get(path) != new.get(path))
    return sorted(paths, key=lambda path: (path in new, path))


def object_in(file: Path) -> str | None:
    return object_name(file.read_bytes()) if file.is_file() else None


def move(folder: Path, objects: Objects, old: Entries, new: Entries) -> list[str]:
    """Returns the files that are in neither state, because a person has just changed them. They are left alone."""
    edited = []
    for path in differing(old, new):
        file = inside(folder, path)
        held = object_in(file)
        if held == new.get(path):
            continue
        if held != old.get(path):
            edited.append(path)
        elif path in new:
            file.parent.mkdir(parents=True, exist_ok=True)
            write_whole(file, objects.read(new[path]), durable=False)
        else:
            file.unlink()
            for parent in Path(path).parents[:-1]:
                with suppress(OSError):  # it still holds something
                    (folder / parent).rmdir()
    return edited
