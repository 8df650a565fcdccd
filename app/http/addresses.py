"""Which origin the world knows this server by, and which address a request came from."""

import ipaddress

from starlette.requests import HTTPConnection

from app.origins import parse_origin
from app.settings import Settings


class Addresses:
    def __init__(self, settings: Settings, local_origin: str) -> None:
        self._configured = settings.public_url
        self._trust_proxy = settings.trust_proxy
        self._local_origin = local_origin
        # Railway's edge sets X-Real-IP. Other proxies may pass a client's own through, but append to the list.
        self._address_headers = ["x-forwarded-for", "x-real-ip"]
        if settings.railway_environment is not None:
            self._address_headers.reverse()

    def public_origin(self, request: HTTPConnection) -> str:
        if self._configured:
            return self._configured
        host = self._forwarded(request, "x-forwarded-host") or request.headers.get("host", "")
        scheme = self._forwarded(request, "x-forwarded-proto").lower()
        if scheme not in ("http", "https"):
            scheme = "https" if _implies_tls(host) else request.scope["scheme"]
        return parse_origin(f"{scheme}://{host}") or self._local_origin

    def client_address(self, request: HTTPConnection) -> str:
        """The client's IPv4 address, or its IPv6 /64, since one subscriber holds all of that."""
        peer = request.client.host if request.client else ""
        for candidate in (*(self._forwarded(request, name) for name in self._address_headers), peer):
            match _ip_address(candidate):
                case ipaddress.IPv4Address() as address:
                    return str(address)
                case ipaddress.IPv6Address() as address:
                    return str(address.ipv4_mapped or ipaddress.IPv6Network((int(address), 64), strict=False))
        return peer

    def _forwarded(self, request: HTTPConnection, header: str) -> str:
        """The last entry, which our own proxy wrote. A client can forge the earlier ones."""
        if not self._trust_proxy:
            return ""
        return ",".join(request.headers.getlist(header)).rpartition(",")[2].strip()


def _implies_tls(host: str) -> bool:
    """A domain name on its default port reaches this server through a TLS proxy."""
    return "." in host and ":" not in host and _ip_address(host) is None


def _ip_address(text: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(text)
    except ValueError:
        return None
