"""What the server refuses, and how it says so."""

import json
from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.middleware.trustedhost import TrustedHostMiddleware

from entitygrid.errors import EntitygridError, InputError

MOST_BYTES = 10_000_000  # in a request, which may be an uploaded file
_LOOPBACK = ("localhost", "127.0.0.1", "[::1]")
_POLICY = "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'"
# Swagger's page starts with an inline script, and shows none of the user's text as HTML.
_DOCS_POLICY = _POLICY.replace("'self';", "'self' 'unsafe-inline';", 1)


class Json(JSONResponse):
    """JSON in ASCII, since a request may hold half a surrogate pair."""

    def render(self, content: Any) -> bytes:
        """The body."""
        return json.dumps(content).encode()


class TooLargeError(InputError):
    """A text over one of the server's limits."""


def add_guards(app: FastAPI, hosts: Sequence[str]) -> None:
    """Check each request's size, host and origin, and turn our errors into answers."""
    app.add_middleware(RequestBodyLimitMiddleware, max_body_size=MOST_BYTES)

    @app.middleware("http")
    async def same_origin(
        request: Request, answer: Callable[[Request], Awaitable[Response]]
    ) -> Response:
        if request.method == "POST" and request.headers.get("sec-fetch-site") == "cross-site":
            return Json({"detail": "requests from other sites are refused"}, 403)
        response = await answer(request)
        response.headers.update(
            {
                "Content-Security-Policy": _DOCS_POLICY if request.url.path == "/docs" else _POLICY,
                "X-Content-Type-Options": "nosniff",
                "Cache-Control": "no-store",
            }
        )
        return response

    app.add_middleware(
        TrustedHostMiddleware, allowed_hosts=[*_LOOPBACK, *hosts], www_redirect=False
    )

    @app.exception_handler(EntitygridError)
    def refuse(_request: Request, error: EntitygridError) -> Response:
        return Json({"detail": str(error)}, 413 if isinstance(error, TooLargeError) else 422)

    @app.exception_handler(RequestValidationError)
    def refuse_shape(_request: Request, error: RequestValidationError) -> Response:
        # FastAPI's own answer would send the whole text back.
        first = error.errors()[0]
        return Json({"detail": f"{'.'.join(map(str, first['loc']))}: {first['msg']}"}, 422)
