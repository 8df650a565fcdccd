"""The HTTP process: listen, serve, and drain on SIGTERM or SIGINT."""

import ctypes
import os
import signal
import socket
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from types import FrameType

import uvicorn

from app.http.application import Application, require_credential
from app.http.connection import ImpatientConnection
from app.logs import configure_logs, log
from app.offsite import restore_if_asked
from app.runtime import open_toolbox, storage_risk, will_pass
from app.settings import Settings, SettingsError, with_stored_credentials
from brain.db.sqlite import limit_caches
from brain.errors import BrainError

ALL_INTERFACES = ""

# Long enough for a proxy or a probe to see that we are draining.
SHORTEST_DRAIN_SECONDS = 1.0
LONGEST_DRAIN_SECONDS = 17.0
EXIT_DEADLINE_SECONDS = 19.0
# A replica serves on until no request has come for the first of these, or else until the second has passed.
_QUIET_SECONDS, _SERVING_ON_SECONDS = 3.0, 12.0

# Lets the last reply reach its SSE stream before the stream is closed.
_SETTLE_SECONDS = 0.2
# Longer than a proxy keeps an idle connection, so it never sends a request into one that we are closing.
_KEEP_ALIVE_SECONDS = 130
_RETRY_SECONDS = 2
_CACHE_MEGABYTES = 32
_M_ARENA_MAX = -8  # from glibc's malloc.h


def serve_http(settings: Settings, host: str, port: int) -> None:
    with _started(settings, host, port) as (application, listener):
        _DrainingServer(application, *listener.getsockname()[:2]).run([listener])
    log("stopped")


@contextmanager
def _started(settings: Settings, host: str, port: int) -> Iterator[tuple[Application, socket.socket]]:
    """It waits for a database that is down or being upgraded, and does not listen meanwhile."""
    while True:
        with ExitStack() as stack:
            try:
                started = _start(stack, settings, host, port)
            except BrainError as error:
                if not will_pass(settings, error):
                    raise
                configure_logs()
                log("waiting_for_database", hint=error.detail)
            else:
                yield started
                return
        time.sleep(_RETRY_SECONDS)


def _start(stack: ExitStack, settings: Settings, host: str, port: int) -> tuple[Application, socket.socket]:
    restore_if_asked(settings)
    settings = with_stored_credentials(settings)  # which the restore may have brought
    require_credential(settings)
    _spare_memory()
    listener = stack.enter_context(listen(host, port))
    host, port = listener.getsockname()[:2]
    toolbox = open_toolbox(settings, serving=True)
    stack.callback(toolbox.close)
    if settings.backup_url:
        configure_logs()  # the first copy may be reported as soon as the brain opens
    toolbox.brains.first()  # A deploy that cannot open its brain should fail, not pass its health check.
    configure_logs()
    toolbox.brains.look_after(everyone=True)
    if risk := storage_risk(settings):
        log("no_volume", hint=" ".join(risk))
    return stack.enter_context(closing(Application(settings, toolbox, host, port))), listener


def _spare_memory() -> None:
    """With many brains open, each of their connections and threads would keep memory of its own."""
    limit_caches(_CACHE_MEGABYTES)
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        mallopt(_M_ARENA_MAX, 2)


def listen(host: str, port: int) -> socket.socket:
    both_families = host in (ALL_INTERFACES, "::") and socket.has_dualstack_ipv6()
    family = socket.AF_INET6 if both_families or ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, dualstack_ipv6=both_families)
    except (OSError, TypeError) as error:  # TypeError is a host name that cannot be encoded.
        reason = str(getattr(error, "strerror", None) or error).partition(" (while")[0]
        raise SettingsError(
            f"Cannot listen on {host or 'all interfaces'}, port {port}: {reason}.",
            "Stop the program that uses the port, or choose another with `brainllm serve --host H --port N`.",
        ) from error
    # Connections inherit this. Without it, each reply's body waits for the client's delayed ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


class _DrainingServer(uvicorn.Server):
    """Keeps listening after a signal, for as long as calls are in flight."""

    def __init__(self, application: Application, host: str, port: int) -> None:
        config = uvicorn.Config(
            application,
            host=host,
            port=port,
            http=ImpatientConnection,
            ws="none",
            lifespan="on",
            log_config=None,
            access_log=False,
            proxy_headers=False,
            server_header=False,
            timeout_keep_alive=_KEEP_ALIVE_SECONDS,
            timeout_graceful_shutdown=1,
        )
        super().__init__(config)
        self._application = application
        self._draining_since: float | None = None
        self._last_busy = 0.0

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        oauth = self._application.oauth is not None
        log("started", transport="http", host=self.config.host, port=self.config.port, oauth=oauth)

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        # Ctrl-C a second time skips the wait. A write under way still finishes.
        if self._application.drain.begun and sig == signal.SIGINT:
            self.should_exit = True
        self._application.drain.begun = True

    async def on_tick(self, counter: int) -> bool:
        return (self._application.drain.begun and self._drained()) or await super().on_tick(counter)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._application.close_streams()
        await super().shutdown(sockets)

    def _drained(self) -> bool:
        now = time.monotonic()
        if self._draining_since is None:
            self._draining_since = now
            log("draining")
            deadline = threading.Timer(EXIT_DEADLINE_SECONDS, _abandon_calls)
            deadline.daemon = True
            deadline.start()
        if self._application.busy:
            self._last_busy = now
        waited = now - self._draining_since
        drain = self._application.drain
        is_quiet = min(waited, now - drain.last_request) >= _QUIET_SECONDS
        if drain.is_serving_on and not is_quiet and waited < _SERVING_ON_SECONDS:
            return False
        drain.is_serving_on = False
        idle = now - self._last_busy >= _SETTLE_SECONDS
        return waited >= (SHORTEST_DRAIN_SECONDS if idle else LONGEST_DRAIN_SECONDS)


def _abandon_calls() -> None:
    """A thread cannot be stopped, but its write was never acknowledged and the database rolls it back."""
    log("stopped", status="calls_abandoned")
    os._exit(0)
