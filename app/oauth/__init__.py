"""The authorization server's HTTP face."""

from app.oauth.routes import oauth_routes
from app.oauth.startup import open_oauth

__all__ = ["oauth_routes", "open_oauth"]
