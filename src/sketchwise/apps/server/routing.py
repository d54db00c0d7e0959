"""A route that checks its options in one step."""

from collections.abc import Callable, Coroutine
from typing import Any, get_type_hints

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.routing import APIRoute
from pydantic import ValidationError

from sketchwise.apps.server.queries import REPEATABLE


class QuickRoute(APIRoute):
    """FastAPI studies each option's type anew for every request, which costs a third as much as a recognition.

    An endpoint that takes a `request` and `options`, and gives a `Response`, is spared that.
    """

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        hints = get_type_hints(self.endpoint)
        if hints.keys() != {"request", "options", "return"} or hints["return"] is not Response:
            return super().get_route_handler()

        async def handle(request: Request) -> Response:
            query = request.query_params
            given = {name: query.getlist(name) if name in REPEATABLE else query[name] for name in query}
            try:
                options = hints["options"].model_validate(given)
            except ValidationError as fault:
                raise RequestValidationError(fault.errors()) from None
            return await self.endpoint(request, options)

        return handle
