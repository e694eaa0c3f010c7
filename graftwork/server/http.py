"""The HTTP application: the API, MCP at /mcp, and the review page."""

from collections.abc import Awaitable, Callable
from importlib.resources import files
from typing import Any

import orjson
from anyio import to_thread
from mcp.server.streamable_http_manager import StreamableHTTPASGIApp, StreamableHTTPSessionManager
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp

from graftwork import __version__, tools
from graftwork.access import policy
from graftwork.core.engine import Engine
from graftwork.errors import NotFound, StoreError, reason
from graftwork.server import mcp, metrics, openapi
from graftwork.server.calls import call
from graftwork.server.gate import HEALTH, Callers, Gate, json_response, refusal
from graftwork.server.options import Serving
from graftwork.server.page import rendering
from graftwork.server.refusals import BadRequest, WrongMethod, fit_to_tell, log

Handler = Callable[[Request, dict[str, Any]], Response]
"""Given the request and its arguments: the JSON body of a POST, or else the query."""


STATIC = {
    "/": ("index.html", "text/html"),
    **{f"/{name}.js": (f"{name}.js", "text/javascript") for name in ("page", "actions", "screen", "rows", "server")},
    "/page.css": ("page.css", "text/css"),
    "/icon.svg": ("icon.svg", "image/svg+xml"),
}


def build(callers: Callers) -> ASGIApp:
    engine = callers.engine
    sessions = StreamableHTTPSessionManager(
        mcp.build(engine, _sender),
        stateless=True,
        max_request_body_size=engine.settings.read(Serving).max_request_bytes,
    )
    public: list[tuple[str, str, Handler]] = [
        ("GET", HEALTH, lambda request, given: _health(engine)),
        ("POST", "/sign-in", lambda request, given: json_response({"token": callers.redeem(str(given.get("code")))})),
        *(("GET", path, _static(*file)) for path, file in STATIC.items()),
    ]
    private: list[tuple[str, str, Handler]] = [
        ("GET", openapi.TOOLS, lambda request, given: json_response(openapi.catalogue(tools.every()))),
        ("POST", openapi.TOOLS + "/{name}", _calling(None)),
        *((method, path, _calling(name)) for path, (method, name) in openapi.DATA_ROUTES.items()),
        ("GET", "/openapi.json", lambda request, given: json_response(openapi.document())),
        ("GET", "/metrics", _metrics),
        ("GET", "/page/{view}", _view),
        ("POST", "/page/{view}", _submitted),
    ]
    routes = [Route(path, _endpoint(handler), methods=[method]) for method, path, handler in public + private]
    app = Starlette(
        routes=[*routes, Route("/mcp", StreamableHTTPASGIApp(sessions))],
        exception_handlers={HTTPException: _unrouted},
        lifespan=lambda app: sessions.run(),
    )
    return Gate(app, callers, {path for _, path, _ in public})


def _endpoint(handler: Handler) -> Callable[[Request], Awaitable[Response]]:
    async def endpoint(request: Request) -> Response:
        try:
            given = _arguments(await request.body()) if request.method == "POST" else dict(request.query_params)
            return await to_thread.run_sync(handler, request, given)
        except Exception as error:
            return refusal(fit_to_tell(error))

    return endpoint


def _arguments(body: bytes) -> dict[str, Any]:
    try:
        parsed = orjson.loads(body or b"{}")
    except orjson.JSONDecodeError as error:
        raise BadRequest(f"the body is not JSON: {error}") from error
    if not isinstance(parsed, dict):
        raise BadRequest("the body must be a JSON object")
    return parsed


def _calling(name: str | None) -> Handler:
    return lambda request, given: json_response(call(request.state.engine, name or request.path_params["name"], given))


def _static(name: str, media_type: str) -> Handler:
    content = files("graftwork.server.page").joinpath("static", name).read_bytes()
    return lambda request, given: Response(content, media_type=media_type)


def _view(request: Request, given: dict[str, Any]) -> Response:
    return HTMLResponse(rendering.render(request.state.engine, request.path_params["view"], given))


def _submitted(request: Request, given: dict[str, Any]) -> Response:
    query = dict(request.query_params)
    return HTMLResponse(rendering.render(request.state.engine, request.path_params["view"], query, given))


def _sender(context: mcp.Context) -> Engine:
    assert context.request is not None
    engine: Engine = context.request.state.engine
    return engine


def _health(engine: Engine) -> Response:
    try:
        engine.store.revision()
    except Exception as error:  # anyone may ask, so the cause goes only to the log
        log.error("the store does not answer: %s", reason(error))
        raise StoreError("the store does not answer") from error
    return json_response({"status": "ok", "version": __version__})


def _metrics(request: Request, given: dict[str, Any]) -> Response:
    policy.authorise(request.state.engine, "metrics", ["read"])
    return Response(metrics.report(request.state.engine), media_type=CONTENT_TYPE_PLAIN_0_0_4)


def _unrouted(request: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    if error.status_code != WrongMethod.http_status:
        return refusal(NotFound("there is no such route; /openapi.json lists them"))
    response = refusal(WrongMethod(f"this route does not take {request.method}"))
    response.headers.update(error.headers or {})
    return response
