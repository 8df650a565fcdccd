"""The HTTP face of signing in."""

from app.oauth.routes import oauth_routes
from app.oauth.startup import has_credential, open_gatekeeper, open_oauth

__all__ = ["has_credential", "oauth_routes", "open_gatekeeper", "open_oauth"]
