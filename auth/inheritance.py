"""Takes over the sign-ins of the original server from its brainllm.oauth.json, which is only read.

An approval that was under way is not taken over, and must be repeated.
"""

from collections.abc import Sequence
from pathlib import Path
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from pydantic.alias_generators import to_camel

from auth.errors import Misconfigured
from auth.hashing import hash_secret
from auth.names import UNNAMED, clean_name
from auth.oauth import redirects
from auth.oauth.client_documents import BUILT_IN
from auth.oauth.clients import Client
from auth.oauth.signing import MIN_SECRET_LENGTH, Signer
from auth.principal import Rights
from auth.sign_in.totp import FINGERPRINT_LENGTH
from auth.store import keys, totp_state
from auth.store.clients import Clients
from auth.store.connections import (
    INHERITED_ACCESS_ID,
    INHERITED_PREFIX,
    REFRESH_SECONDS,
    Connections,
    new_connection_id,
)
from auth.store.database import Transaction

FILE_NAME = "brainllm.oauth.json"
# Kept outside the store, or deleting a damaged store would bring revoked tokens back.
MARKER_NAME = "auth.inherited"
# How long the original's access tokens live. After that its key opens nothing.
ACCESS_SECONDS = 3600


class _Record(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, allow_inf_nan=False)


class _Registration(_Record):
    redirect_uris: list[str]
    client_name: str | None = None


class _RefreshToken(_Record):
    client_id: str
    expires_at: float  # Epoch milliseconds.


class _UsedCode(_Record):
    secret_id: str = Field(min_length=FINGERPRINT_LENGTH, max_length=FINGERPRINT_LENGTH)
    last_step: int = Field(lt=2**63)


class Inheritance(_Record):
    secret: str = Field(min_length=MIN_SECRET_LENGTH, repr=False)
    clients: dict[str, _Registration] = {}
    refresh: dict[str, _RefreshToken] = Field({}, repr=False)
    totp: _UsedCode | None = None
    replay_state_lost: bool = False

    def store(self, db: Transaction, connections: Connections, now: float) -> None:
        """Safe to repeat. The original had no rights to choose from, so every connection is unlimited."""
        clients = Clients(db, now)
        live = {key: token for key, token in self.refresh.items() if token.expires_at / 1000 > now}
        for client_id in {*self.clients, *(token.client_id for token in live.values())}:
            if clients.find(client_id) is None:
                clients.keep(self._client(client_id))
        for key, token in live.items():
            # Its earlier releases stored the token itself.
            token_hash = key.removeprefix("sha256:") if key.startswith("sha256:") else hash_secret(key)
            if connections.has_refresh_token(token_hash):
                continue
            expires_at = min(token.expires_at / 1000, now + REFRESH_SECONDS)
            name = self._client(token.client_id).name
            made = connections.add(
                INHERITED_PREFIX + new_connection_id(), token.client_id, name, Rights(), expires_at
            )
            connections.add_inherited_refresh_token(token_hash, made.id, expires_at - REFRESH_SECONDS)
        connections.revoke(INHERITED_ACCESS_ID)
        connections.add(INHERITED_ACCESS_ID, None, "Earlier sign-ins", Rights(), now + ACCESS_SECONDS)
        keys.add_inherited_key(db, self.secret, INHERITED_ACCESS_ID)
        if self.totp and self.totp.last_step > 0:
            totp_state.mark_step_used(db, self.totp.secret_id, self.totp.last_step)

    def _client(self, client_id: str) -> Client:
        if registered := self.clients.get(client_id):
            uris = tuple(filter(redirects.is_acceptable, registered.redirect_uris))
            return Client(client_id, clean_name(registered.client_name, UNNAMED), uris)
        # Enough to refresh with. A client with a metadata document is read afresh at its next consent.
        host = urlsplit(client_id).hostname if redirects.is_plain_url(client_id) else None
        return BUILT_IN.get(client_id) or Client(client_id, clean_name(host, UNNAMED), ())


def unclaimed(folders: Sequence[Path], data_dir: Path) -> Inheritance | None:
    """The first such file in `folders`, unless one was taken over before."""
    path = next((folder / FILE_NAME for folder in folders if (folder / FILE_NAME).exists()), None)
    if path is None or (data_dir / MARKER_NAME).exists():
        return None
    try:
        return Inheritance.model_validate_json(path.read_bytes())
    except (OSError, ValidationError):
        # No cause attached: pydantic's message quotes the file's secrets.
        raise Misconfigured(
            f"The earlier server's {FILE_NAME} is damaged or cannot be read.",
            "Restore it and restart. Or move it away and restart, and approve each client again.",
        ) from None


def mark_claimed(data_dir: Path) -> None:
    note = f"The sign-ins in {FILE_NAME} have been taken over. Keep this file.\n"
    (data_dir / MARKER_NAME).write_text(note, encoding="utf-8")


def connection_id(
    db: Transaction, access_token: str, origin: str, now: float, secret: str | None
) -> str | None:
    """The connection behind one of the original's access tokens. `secret` overrode its stored key too."""
    stored = keys.inherited_key(db)
    if stored is None:
        return None
    signer = Signer(secret or stored, origin, now)
    return INHERITED_ACCESS_ID if signer.subject(access_token) == "owner" else None
