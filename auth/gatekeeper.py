"""Turns a bearer token into the caller it stands for."""

from dataclasses import replace
from typing import TYPE_CHECKING

from auth.hashing import hash_secret, matches_hash
from auth.principal import Principal, Rights

if TYPE_CHECKING:
    from auth.oauth.server import OAuthServer
    from auth.roster import Roster

BEARER = Principal(id="bearer", name="bearer", rights=Rights())


class Gatekeeper:
    """`roster` serves named tokens where there is no OAuth server, which has a roster of its own."""

    def __init__(
        self, static_token: str | None, oauth: "OAuthServer | None" = None, roster: "Roster | None" = None
    ) -> None:
        self._static_hash = hash_secret(static_token) if static_token else None
        self._oauth = oauth
        self._roster = roster

    def identify(self, token: str, origin: str) -> Principal | None:
        """The caller behind `token`, or None. `origin` is this server's public origin."""
        if self._static_hash and matches_hash(token, self._static_hash):
            return self.find(BEARER.id)
        if self._oauth:
            return self._oauth.identify(token, origin)
        return self._roster.identify(token) if self._roster else None

    def find(self, principal_id: str) -> Principal | None:
        """A caller as it stands now, or None if it could no longer come in."""
        if principal_id == BEARER.id:
            return replace(BEARER, credential=self._static_hash) if self._static_hash else None
        kind, _, connection_id = principal_id.partition(":")
        if kind == "oauth":
            return self._oauth.find(connection_id) if self._oauth else None
        roster = self._oauth.roster if self._oauth else self._roster
        return roster.find_token(connection_id) if roster and kind == "token" else None
