"""What this server signs: access and refresh tokens, and the ticket and voucher in a consent form."""

import hmac
import secrets
from typing import Any

import jwt

from auth.errors import Misconfigured
from auth.hashing import hash_secret
from auth.oauth.resource import SCOPE, audience

MIN_SECRET_LENGTH = 32
TICKET_SECONDS = 30 * 60
_ALGORITHM = "HS256"


class Signer:
    def __init__(self, secret: str, origin: str, now: float) -> None:
        self._secret = secret
        self._origin = origin
        self._now = int(now)
        self._millisecond = int(now * 1000)

    def access_token(self, connection_id: str, client_id: str, lifetime: int) -> str:
        claims = {
            "sub": "owner",
            "sid": connection_id,
            "client_id": client_id,
            "scope": SCOPE,
            "jti": secrets.token_urlsafe(12),
        }
        return self._sign(claims, audience(self._origin), lifetime, "at+jwt")

    def connection_id(self, access_token: str) -> str | None:
        return self._claim(access_token, audience(self._origin), "sid")

    def subject(self, access_token: str) -> str | None:
        return self._claim(access_token, audience(self._origin), "sub")

    def refresh_token(self, connection_id: str) -> str:
        return self._sealed(f"{secrets.token_urlsafe(32)}.{self._millisecond}~{connection_id}")

    def issued_to(self, refresh_token: str) -> str | None:
        """The connection that once got this token. Only the store knows whether it still works."""
        body = refresh_token.rpartition("~")[0]
        genuine = refresh_token.isascii() and hmac.compare_digest(refresh_token, self._sealed(body))
        return body.partition("~")[2] if genuine else None

    def issued_at(self, refresh_token: str) -> float | None:
        """None if the token is not ours, or is from a release that put no time in it."""
        millisecond = refresh_token.partition("~")[0].partition(".")[2]
        return int(millisecond) / 1000 if millisecond and self.issued_to(refresh_token) else None

    def ticket(self, query: str) -> str:
        """Carries an authorization request through the form, so that what is approved is what was shown."""
        return self._sign({"query": query}, f"{self._origin}/authorize", TICKET_SECONDS, "JWT")

    def ticket_query(self, ticket: str) -> str | None:
        return self._claim(ticket, f"{self._origin}/authorize", "query")

    def voucher(self, holder: str) -> str:
        """Stands for the owner's password in a consent form, once that has been verified."""
        claims = {"holder": self._mark(f"voucher:{holder}")}  # anyone who has it can read its claims
        return self._sign(claims, f"{self._origin}/authorize#owner", TICKET_SECONDS, "JWT")

    def is_voucher_of(self, holder: str, voucher: str) -> bool:
        claim = self._claim(voucher, f"{self._origin}/authorize#owner", "holder")
        return claim == self._mark(f"voucher:{holder}")

    def _sealed(self, body: str) -> str:
        return f"{body}~{self._mark(f'refresh:{body}')}"

    def _mark(self, text: str) -> str:
        return hmac.digest(self._secret.encode("utf-8", "surrogatepass"), text.encode(), "sha256")[:16].hex()

    def _sign(self, claims: dict[str, Any], recipient: str, lifetime: int, kind: str) -> str:
        standard = {"iss": self._origin, "aud": recipient, "iat": self._now, "exp": self._now + lifetime}
        return jwt.encode(claims | standard, self._secret, _ALGORITHM, headers={"typ": kind})

    def _claim(self, token: str, recipient: str, name: str) -> str | None:
        if not token.isascii():
            return None
        try:
            claims = jwt.decode(
                token,
                self._secret,
                algorithms=[_ALGORITHM],
                audience=recipient,
                issuer=self._origin,
                # Expiry is judged below, by the clock that everything else here uses.
                options={"require": ["exp", name], "verify_exp": False, "verify_iat": False},
            )
        except jwt.InvalidTokenError:
            return None
        expiry = claims["exp"]
        return str(claims[name]) if isinstance(expiry, int | float) and expiry > self._now else None


def key_fingerprint(secret: str) -> str:
    return hash_secret(f"fingerprint:{secret}")[:32]


def check_secret(secret: str) -> None:
    hint = f"Set it to {MIN_SECRET_LENGTH} or more random characters, or unset it to use the stored key."
    if len(secret) < MIN_SECRET_LENGTH:
        raise Misconfigured("BRAINLLM_OAUTH_SECRET is too short.", hint)
    try:
        jwt.get_algorithm_by_name(_ALGORITHM).prepare_key(secret)
    except jwt.InvalidKeyError as error:
        raise Misconfigured("BRAINLLM_OAUTH_SECRET is a key of another kind.", hint) from error
