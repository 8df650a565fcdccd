"""The OAuth 2.1 authorization server, free of any web framework."""

import asyncio
import sqlite3
import time
from collections.abc import Callable
from dataclasses import dataclass

import structlog
from authlib.common.security import is_secure_transport
from authlib.oauth2 import OAuth2Error

from auth import registration
from auth.backoff import network_of
from auth.client_documents import ClientDocuments, names_a_document
from auth.clients import Client, Clients
from auth.connections import Connection, Connections
from auth.database import AuthDatabase, damaged
from auth.errors import BadRequest, Misconfigured, StoreUnavailable
from auth.principal import Principal, Rights
from auth.protocol import Parameters, Protocol, Reply, Request
from auth.sign_in import OwnerSignIn
from auth.signing import MIN_SECRET_LENGTH, Signer, check_secret, key_fingerprint

# Last use is for people to read, and not worth a disk write on every call.
LAST_USE_SECONDS = 60
START_AGAIN = "Go back to the app and connect again."


@dataclass(frozen=True)
class Consent:
    """A sound authorization request that awaits the owner's decision."""

    origin: str
    query: str
    client: Client
    redirect_uri: str
    ticket: str


class OAuthServer:
    """Every `origin` is this server's public origin. Methods block on SQLite unless they are async."""

    def __init__(
        self,
        database: AuthDatabase,
        sign_in: OwnerSignIn,
        *,
        secret: str | None = None,
        access_seconds: int = 3600,
        documents: ClientDocuments | None = None,
        clock: Callable[[], float] = time.time,
    ) -> None:
        self.sign_in = sign_in
        self.documents = documents
        self._database = database
        self._secret = secret
        self._access_seconds = access_seconds
        self._clock = clock
        self._refusal: Misconfigured | None = None
        try:
            database.prepare()
            if secret is not None:
                check_secret(secret)
        except Misconfigured as refusal:
            # The server still starts: the bearer token keeps working, and sign-in says what to repair.
            self._refusal = refusal

    def check_ready(self) -> None:
        """Raises Misconfigured if the owner could not approve a client."""
        with self._database.read() as db:
            self._key(db)
        self.sign_in.check_ready()

    def identify(self, token: str, origin: str) -> Principal | None:
        now = self._clock()
        try:
            with self._database.read() as db:
                connection_id = Signer(self._key(db), origin, now).connection_id(token)
                connection = self._connections(db).find(connection_id) if connection_id else None
        except Misconfigured:
            return None  # The 401 leads the owner to the sign-in page, which explains.
        if connection is None:
            return None
        if now - (connection.last_used_at or 0) >= LAST_USE_SECONDS:
            self._mark_used(connection)
        return connection.principal

    def connections(self) -> list[Connection]:
        with self._database.read() as db:
            return self._connections(db).all()

    def disconnect(self, connection_id: str) -> bool:
        with self._database.write() as db:
            return self._connections(db).revoke(connection_id)

    def register(self, body: bytes, address: str) -> Reply:
        try:
            client, answer = registration.new_client(body, self._clock())
        except OAuth2Error as error:
            return Reply(error.status_code, dict(error.get_body()))
        with self._database.write() as db:
            self._key(db)
            Clients(db, self._clock()).register(client, network_of(address))
        return Reply(201, answer)

    async def begin_consent(self, query: str, origin: str) -> Consent | Reply:
        """What to ask the owner, or a redirect that tells the client what was wrong with its request."""
        client_id = Parameters(query).client_id or ""
        client = await asyncio.to_thread(self._stored_client, client_id, origin)
        if names_a_document(client_id):
            client = await self.documents.find(client_id, client) if self.documents else None
        if client is None:
            raise BadRequest(
                "This server does not know the app that sent you here.",
                "Remove the connection in the app and add it again.",
            )
        return await asyncio.to_thread(self._validate, query, origin, client)

    async def resume_consent(self, ticket: str, origin: str) -> Consent | Reply:
        query = await asyncio.to_thread(self._ticket_query, ticket, origin)
        if query is None:
            raise BadRequest("This form has expired or did not come from this server.", START_AGAIN)
        return await self.begin_consent(query, origin)

    def decide(self, consent: Consent, granted: Rights | None) -> Reply:
        """The redirect that ends consent. Grant rights only after `sign_in.verify`; None declines."""
        with self._database.write() as db:
            protocol = self._protocol(db, consent.origin, consent.client)
            request = Request("GET", consent.origin, consent.query)
            return protocol.create_authorization_response(
                request, granted, protocol.get_consent_grant(request)
            )

    def exchange(self, form: str, authorization: str | None, origin: str) -> Reply:
        with self._database.write() as db:
            protocol = self._protocol(db, origin)
            return protocol.create_token_response(Request("POST", origin, form, authorization))

    def revoke(self, form: str, authorization: str | None, origin: str) -> Reply:
        with self._database.write() as db:
            protocol = self._protocol(db, origin)
            return protocol.create_endpoint_response(
                "revocation", Request("POST", origin, form, authorization)
            )

    def _stored_client(self, client_id: str, origin: str) -> Client | None:
        self.check_ready()
        with self._database.read() as db:
            return self._protocol(db, origin).query_client(client_id)

    def _ticket_query(self, ticket: str, origin: str) -> str | None:
        self.check_ready()
        with self._database.read() as db:
            return self._protocol(db, origin).signer.ticket_query(ticket)

    def _validate(self, query: str, origin: str, client: Client) -> Consent | Reply:
        with self._database.read() as db:
            protocol = self._protocol(db, origin, client)
            request = Request("GET", origin, query)
            try:
                grant = protocol.get_consent_grant(request)
            except OAuth2Error as error:
                if error.redirect_uri:
                    return protocol.handle_error_response(request, error)
                raise BadRequest(
                    f"The app's request is not valid. {error.description}", START_AGAIN
                ) from error
            return Consent(origin, query, client, str(grant.redirect_uri), protocol.signer.ticket(query))

    def _mark_used(self, connection: Connection) -> None:
        try:
            with self._database.write() as db:
                self._connections(db).mark_used(connection.id)
        except StoreUnavailable:
            # A full disk must not stop a client from reading its memory.
            structlog.get_logger().warning("last_use_not_saved")

    def _protocol(self, db: sqlite3.Connection, origin: str, asking: Client | None = None) -> Protocol:
        if not is_secure_transport(origin):
            raise Misconfigured(
                "Signing in needs HTTPS, and this server believes that it is reached over plain HTTP.",
                "Set BRAINLLM_PUBLIC_URL to the server's https:// address and restart it.",
            )
        now = self._clock()
        signer = Signer(self._key(db), origin, now)
        return Protocol(origin, Clients(db, now), self._connections(db), signer, self._access_seconds, asking)

    def _connections(self, db: sqlite3.Connection) -> Connections:
        return Connections(db, self._clock(), key_fingerprint(self._key(db)))

    def _key(self, db: sqlite3.Connection) -> str:
        if self._refusal:
            raise Misconfigured(self._refusal.detail, self._refusal.hint)
        if self._secret is not None:
            return self._secret
        match [row[0] for row in db.execute("SELECT secret FROM signing_key")]:
            case [str(stored)] if len(stored) >= MIN_SECRET_LENGTH:
                return stored
            case _:
                raise damaged()
