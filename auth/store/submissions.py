"""The latest submission from each showing of a page, with its encrypted outcome once it has one."""

from auth.store.database import Transaction


def claim(
    db: Transaction, page: str, fingerprint: str, now: float, expires_at: float
) -> tuple[bool, str | None]:
    """Whether this submission is new, and otherwise the outcome so far."""
    db.execute("DELETE FROM submissions WHERE expires_at <= ?", (now,))
    query = "SELECT outcome FROM submissions WHERE page = ? AND fingerprint = ?"
    if earlier := db.execute(query, (page, fingerprint)).fetchone():
        return False, earlier[0]
    db.execute("INSERT INTO submissions VALUES (?, ?, NULL, ?)", (page, fingerprint, expires_at))
    return True, None


def settle(db: Transaction, page: str, fingerprint: str, expires_at: float, outcome: str | None) -> None:
    """With no outcome, the submission may be made again. Safe to repeat: `expires_at` tells its claim from another."""
    ours = "page = ? AND fingerprint = ? AND expires_at = ? AND outcome IS NULL"
    claimed = page, fingerprint, expires_at
    if outcome is None:
        db.execute(f"DELETE FROM submissions WHERE {ours}", claimed)
    elif db.execute(f"UPDATE submissions SET outcome = ? WHERE {ours}", (outcome, *claimed)).rowcount:
        # It ends the page's earlier ones: to archive, recover and archive again is no repeat.
        query = "DELETE FROM submissions WHERE page = ? AND fingerprint != ? AND outcome IS NOT NULL"
        db.execute(query, (page, fingerprint))
