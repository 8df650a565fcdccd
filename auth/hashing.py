"""Secrets are stored and compared as SHA-256 hashes."""

import hashlib
import hmac


def hash_secret(secret: str) -> str:
    return hashlib.sha256(secret.encode("utf-8", "surrogatepass")).hexdigest()


def matches_hash(secret: str, expected_hash: str) -> bool:
    """Takes the same time wherever the secrets differ, and hides the real one's length."""
    return hmac.compare_digest(hash_secret(secret), expected_hash)
