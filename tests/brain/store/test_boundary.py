"""import-linter keeps sqlite3 inside the stores. This keeps a borrowed connection from being used outside them."""

import ast
from pathlib import Path

ROOT = Path(__file__).parents[3]
RAW = {"execute", "executemany", "executescript", "_connection"}


def raw_uses(folder):
    return {
        path.relative_to(ROOT).as_posix()
        for path in (ROOT / folder).rglob("*.py")
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.Attribute) and node.attr in RAW
    }


def test_only_the_store_runs_sql_on_the_brain():
    inside = raw_uses("brain/store")
    assert "brain/store/view.py" in inside
    assert (raw_uses("app") | raw_uses("brain")) - inside == {
        "brain/db/sqlite.py",
        "brain/db/postgres.py",
        "brain/db/postgres_connection.py",
    }


def test_only_the_store_runs_sql_on_sign_in_state():
    inside = raw_uses("auth/store")
    assert "auth/store/connections.py" in inside
    assert raw_uses("auth") == inside
