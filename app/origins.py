"""Web origins (scheme, host and port) in the one spelling that browsers send."""

import re

LOOPBACK_HOSTS = ("localhost", "127.0.0.1", "[::1]")

_DEFAULT_PORTS = {"http": 80, "https": 443}
_ORIGIN = re.compile(
    r"(?P<scheme>[a-z][a-z0-9+.-]*)://(?P<host>[a-z0-9_][a-z0-9_.-]*|\[[0-9a-f:.]+\])(?::(?P<port>[0-9]{1,5}))?"
)


def parse_origin(text: str) -> str | None:
    """The origin in lower case and without a default port, or None if `text` is not exactly an origin."""
    parts = _ORIGIN.fullmatch(text.lower()) if text.isascii() else None
    if parts is None:
        return None
    origin = f"{parts['scheme']}://{parts['host']}"
    if parts["port"] is None or (port := int(parts["port"])) == _DEFAULT_PORTS.get(parts["scheme"]):
        return origin
    return f"{origin}:{port}" if 0 < port < 65536 else None


def listening_origin(host: str, port: int) -> str:
    """Where a client on this machine reaches a server that listens on `host` and `port`."""
    if host in ("", "0.0.0.0", "::"):
        host = "127.0.0.1"
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
