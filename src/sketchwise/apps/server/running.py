"""Starting and stopping the server."""

import gc
import logging
import socket
from collections.abc import Iterable
from contextlib import suppress
from ipaddress import ip_address
from pathlib import Path

import uvicorn

from sketchwise.apps.server import warming
from sketchwise.apps.server.app import create_app
from sketchwise.apps.server.guard import origin_of
from sketchwise.apps.server.service import Service
from sketchwise.core.errors import SketchwiseError
from sketchwise.recognition.model import load_model

log = logging.getLogger(__name__)
GRACE_SECONDS = 2  # for requests that are under way at Ctrl-C
IDLE_SECONDS = 75  # longer than clients and proxies keep a connection, or one would be closed just as it is used
COLLECT_EVERY = 2000  # new objects; the command line starts with a figure that suits short runs only


def serve(host: str, port: int, models: Iterable[Path], allowed: Iterable[str]) -> None:
    """Serve until interrupted."""
    origins, service = list(map(origin_of, allowed)), Service(models)
    with _bound(host, port) as listener:
        for job in "parts", "generate":
            load_model(service.folders.get(job), job)
        warming.for_guesses(service.folders)
        config = uvicorn.Config(
            create_app(service, host, origins), log_level="warning", access_log=False, proxy_headers=False,
            server_header=False, ws="none", timeout_graceful_shutdown=GRACE_SECONDS, timeout_keep_alive=IDLE_SECONDS,
        )  # fmt: skip
        gc.freeze()
        gc.set_threshold(COLLECT_EVERY)
        listener.listen(config.backlog)
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or a reply's body waits 40 ms behind its head
        _announce(*listener.getsockname()[:2])
        with suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])


def _bound(host: str, port: int) -> socket.socket:
    """Take the port first, so that a wrong one is reported at once."""
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, TypeError) as fault:
        why = str(getattr(fault, "strerror", None) or fault).partition(" (while")[0]
        raise SketchwiseError(f"cannot listen on {host}, port {port}: {why}; try another --port or --host") from None


def _announce(host: str, port: int) -> None:
    address = ip_address(host)
    name = "localhost" if address.is_unspecified else f"[{host}]" if address.version == 6 else host
    log.info("Draw at http://%s:%d/ (Ctrl-C stops the server)", name, port)
    if not address.is_loopback:
        log.warning("note: there is no password, so whoever can reach this port can use the server")
