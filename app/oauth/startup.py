"""Builds the authorization server from the settings."""

from typing import TYPE_CHECKING

import structlog

from auth.client_documents import ClientDocuments
from auth.database import FILE_NAME, AuthDatabase
from auth.errors import Misconfigured
from auth.server import OAuthServer
from auth.sign_in import OwnerSignIn

if TYPE_CHECKING:
    from app.settings import Settings


def open_oauth(settings: "Settings") -> OAuthServer | None:
    """None without an owner password, since nobody could approve a client."""
    if not settings.owner_password:
        return None
    database = AuthDatabase(settings.data_dir / FILE_NAME)
    server = OAuthServer(
        database,
        OwnerSignIn(database, settings.owner_password, settings.owner_totp_secret),
        secret=settings.oauth_secret,
        access_seconds=settings.oauth_access_seconds,
        documents=ClientDocuments() if settings.oauth_cimd else None,
    )
    try:
        server.check_ready()
    except Misconfigured as problem:
        structlog.get_logger().error("sign_in_misconfigured", detail=problem.detail, hint=problem.hint)
    return server
