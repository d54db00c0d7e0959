"""Keeping out the other websites that are open in the user's browser.

A browser sends their requests to a local server as readily as our own page's. It marks them with `Origin` or
`Sec-Fetch-Site`; and a site that points its own name at this machine (DNS rebinding) gives itself away in `Host`.
"""

import socket
from collections.abc import Iterable
from functools import lru_cache
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from sketchwise.core.errors import UsageError

_POLICY = b"default-src 'self'; media-src blob:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
_HEADERS = [
    (b"content-security-policy", _POLICY),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"x-content-type-options", b"nosniff"),
    (b"cache-control", b"no-cache"),  # or an upgrade would mix new modules with old
]
_USUAL_PORTS = {"http": 80, "https": 443}


def origin_of(url: str) -> str:
    """Spell an origin as a browser does.

    >>> origin_of("HTTPS://Example.org:443/"), origin_of("http://localhost:5173")
    ('https://example.org', 'http://localhost:5173')
    """
    try:
        parts = urlsplit(url.lower())
        port = parts.port
    except ValueError:
        parts, port = urlsplit(""), None
    if not (parts.scheme and parts.hostname) or parts.path.strip("/") or parts.query or {"*", "@"} & set(url):
        raise UsageError(f"{url!r} is not an origin: give a scheme, a host and any port, as in http://localhost:5173")
    usual = port == _USUAL_PORTS.get(parts.scheme)
    return f"{parts.scheme}://{parts.netloc.removesuffix(f':{port}') if usual else parts.netloc}"


class Guard:
    """ASGI middleware that answers 403 before any of the body is read."""

    def __init__(self, app: ASGIApp, host: str, origins: Iterable[str]) -> None:
        self._app, self._origins = app, frozenset(origins)
        machine = socket.gethostname().lower()
        allowed = (urlsplit(origin).hostname or "" for origin in self._origins)
        self._names = frozenset({"localhost", host.lower(), machine, f"{machine}.local", *allowed})

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_marked(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message.get("headers", ()), *_HEADERS]
            await send(message)

        why = self._objection(scope) if scope["type"] == "http" else None
        await (JSONResponse({"error": why}, 403) if why else self._app)(scope, receive, send_marked)

    def _objection(self, scope: Scope) -> str | None:
        headers = dict(scope["headers"])
        host, origin = (headers.get(name, b"").decode("latin-1").lower() for name in (b"host", b"origin"))
        if host and not _is_ours(host, self._names):
            return f"this server does not answer to the name {host}; start it with --allow-origin http://{host}"
        if origin:
            if origin in self._origins or origin.partition("://")[2] == host:
                return None
            return f"{origin} may not call this server; start it with --allow-origin {origin}"
        follows_a_link = scope["path"] == "/" and headers.get(b"sec-fetch-dest") == b"document"
        if headers.get(b"sec-fetch-site") in (b"cross-site", b"same-site") and not follows_a_link:
            return "other websites may not load anything from this server"
        return None


@lru_cache(maxsize=64)
def _is_ours(host: str, names: frozenset[str]) -> bool:
    """An address in figures is safe, as nobody can point it elsewhere."""
    try:
        name = urlsplit(f"//{host}").hostname or ""
        return name in names or bool(ip_address(name))
    except ValueError:
        return False
