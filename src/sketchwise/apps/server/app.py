"""The ASGI application: the routes, the page, and one shape for every error."""

from asyncio import CancelledError
from collections.abc import Iterable
from importlib.metadata import version
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import ClientDisconnect
from starlette.responses import FileResponse, JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from sketchwise.apps.server.guard import Guard
from sketchwise.apps.server.routes import add_routes
from sketchwise.apps.server.service import Service
from sketchwise.apps.server.settings import RefusalError
from sketchwise.core.errors import LimitError, ModelError, SketchwiseError

PAGE = Path(__file__).with_name("page")
# Stated here because Windows takes these from its registry, where .js is often plain text.
_PAGE_TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
_ERROR_HEADERS = {429: {"retry-after": "1"}, 500: {"connection": "close"}}  # Uvicorn hangs up after a fault


def create_app(service: Service, host: str = "127.0.0.1", origins: Iterable[str] = ()) -> ASGIApp:
    """Return the application. `origins` are spelled as `guard.origin_of` spells them."""
    app = FastAPI(
        title="sketchwise",
        summary="What a sketch is, what it is made of, and what the hand meant to draw.",
        version=version("sketchwise"),
        docs_url=None,  # FastAPI's viewers load their scripts from elsewhere
        redoc_url=None,
        lifespan=lambda app: service.running(),
        generate_unique_id_function=lambda route: route.name,
    )
    add_routes(app, service)
    _add_page(app)
    app.add_middleware(_with_farewell)

    async def refuse(request: Request, fault: Exception) -> Response:
        status, why = _status_and_reason(fault)
        if isinstance(fault, ModelError):
            for folder in service.folders.values():  # where it lies is no business of the client's
                why = why.replace(str(folder), folder.name)
        headers = _ERROR_HEADERS.get(status) or getattr(fault, "headers", None)
        return JSONResponse({"error": why.encode(errors="replace").decode()}, status, headers)

    for kind in SketchwiseError, RefusalError, RequestValidationError, HTTPException, ClientDisconnect, Exception:
        app.add_exception_handler(kind, refuse)
    if not (origins := list(origins)):
        return Guard(app, host, origins)
    shared = CORSMiddleware(
        app, origins, ["GET", "POST", "DELETE"], expose_headers=["content-disposition", "retry-after"]
    )
    return Guard(shared, host, origins)


def _with_farewell(app: ASGIApp) -> ASGIApp:
    """Uvicorn cancels the requests that outlast Ctrl-C, and would log each as a fault, with a traceback."""

    async def answer(scope: Scope, receive: Receive, send: Send) -> None:
        begun = False

        async def send_noted(message: Message) -> None:
            nonlocal begun
            begun = True
            await send(message)

        try:
            await app(scope, receive, send_noted)
        except CancelledError:
            if scope["type"] != "http":
                raise
            if not begun:
                await JSONResponse({"error": "the server was stopped"}, 503)(scope, receive, send)

    return answer


def _add_page(app: FastAPI) -> None:
    files = {path.name: path for path in PAGE.iterdir() if path.suffix in _PAGE_TYPES}

    async def page(request: Request) -> Response:
        if not (path := files.get(request.path_params.get("name", "index.html"))):
            raise HTTPException(404)
        return FileResponse(path, media_type=_PAGE_TYPES[path.suffix])

    for route in "/", "/page/{name}":
        app.add_route(route, page, include_in_schema=False)


def _status_and_reason(fault: Exception) -> tuple[int, str]:
    match fault:
        case RefusalError():
            return fault.status, fault.why
        case SketchwiseError():
            return 413 if isinstance(fault, LimitError) else 409 if isinstance(fault, ModelError) else 422, str(fault)
        case RequestValidationError():
            first = fault.errors()[0]
            why = "this route has no such option" if first["type"] == "extra_forbidden" else first["msg"]
            return 422, f"{first['loc'][-1]}: {why[0].lower()}{why[1:]}"
        case HTTPException():
            return fault.status_code, f"{fault.detail.lower()}: /openapi.json lists the routes"
        case ClientDisconnect():
            return 400, "the body was cut short"
    return 500, "a fault in sketchwise; the server's log has the details"
