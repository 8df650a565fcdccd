"""Receipts kept by request id, so that a retried write happens once."""

import json
from typing import Any

from brain.db.sql import POSITION, upsert
from brain.errors import BrainError
from brain.store.transaction import Transaction


def earlier_receipt(tx: Transaction, request_id: str, fingerprint: str) -> Any:
    row = tx._connection.execute(
        "SELECT fingerprint, receipt FROM requests WHERE client_id = ? AND request_id = ?",
        (tx.caller.id, request_id),
    ).fetchone()
    if row and row[0] != fingerprint:
        raise BrainError(
            "request_id_reused",
            "This requestId was already used with other arguments. Nothing was changed.",
            "Give each new write its own requestId; repeat one only to retry the same call.",
        )
    return row and json.loads(row[1])


def with_ids(receipt: Any, renamed: dict[str, str]) -> Any:
    """A receipt with the ids that Trilium chose for attachments, in place of ours."""
    if isinstance(receipt, dict):
        return {name: with_ids(each, renamed) for name, each in receipt.items()}
    if isinstance(receipt, list):
        return [with_ids(each, renamed) for each in receipt]
    return renamed.get(receipt, receipt) if isinstance(receipt, str) else receipt


def correct_receipts(tx: Transaction, old_id: str, new_id: str) -> None:
    found = tx._connection.execute(
        f"SELECT client_id, request_id, receipt FROM requests WHERE {POSITION}(receipt, ?) > 0", (old_id,)
    )
    for client_id, request_id, receipt in found.fetchall():
        corrected = with_ids(json.loads(receipt), {old_id: new_id})
        tx._connection.execute(
            "UPDATE requests SET receipt = ? WHERE client_id = ? AND request_id = ?",
            (json.dumps(corrected, ensure_ascii=False), client_id, request_id),
        )


def keep_receipt(tx: Transaction, request_id: str, fingerprint: str, receipt: Any) -> None:
    tx._connection.execute(
        upsert("requests", "client_id, request_id", "fingerprint, receipt"),
        (tx.caller.id, request_id, fingerprint, json.dumps(receipt, ensure_ascii=False)),
    )
