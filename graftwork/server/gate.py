"""What every HTTP request passes first: its Host, its Origin, its token and its size."""

import secrets
import time
from collections.abc import Collection
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

import orjson
from anyio import to_thread
from starlette.datastructures import MutableHeaders
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from graftwork import __version__
from graftwork.access import policy
from graftwork.access.grants import OWNER, TOKEN
from graftwork.access.issuer import Issuer, Unauthorized, Verifier
from graftwork.core.actor import ALL_RIGHTS, ActorContext
from graftwork.core.engine import Engine
from graftwork.errors import Denied, GraftworkError, TransientError, error_body
from graftwork.server import tokens
from graftwork.server.options import Serving
from graftwork.server.refusals import TooLarge, fit_to_tell

LOOPBACK = {"localhost", "127.0.0.1", "::1"}
EVERY_ADDRESS = {"0.0.0.0", "::"}
HEALTH = "/healthz"
CODE_SECONDS = 600
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'none'; frame-ancestors 'none'; base-uri 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
    "Graftwork-Version": __version__,  # by this the page tells an answer of ours from a proxy's
}


class Callers:
    """Turns a token into a view of the engine that acts as its holder."""

    def __init__(self, engine: Engine) -> None:
        issuer = engine.settings.read(Issuer)
        self.engine = engine
        self.verifier = Verifier(issuer) if issuer.configured else None
        self._owner = tokens.owner_token(engine.settings)
        self._codes: dict[str, float] = {}

    def admit(self, authorization: str) -> Engine:
        scheme, _, token = authorization.partition(" ")
        if scheme.lower() != "bearer" or not token.strip():
            raise Unauthorized("send a token as `Authorization: Bearer TOKEN`; `graftwork token show` prints yours")
        view = self.engine.acting_as(self._actor(token.strip()))
        policy.admit(view)
        return view

    def new_code(self) -> str:
        """Stands for the owner's token once, so that the token is in no command line or browser history."""
        code = secrets.token_urlsafe(16)
        self._codes[code] = time.monotonic() + CODE_SECONDS
        return code

    def redeem(self, code: str) -> str:
        if self._codes.pop(code, 0) < time.monotonic():
            raise Unauthorized("this link has been used or has expired")
        return self._owner

    def _actor(self, token: str) -> ActorContext:
        if secrets.compare_digest(token.encode(), self._owner.encode()):
            return ActorContext(OWNER, ALL_RIGHTS, policy.tenant(self.engine))
        if grant := tokens.find(self.engine.settings, token):
            return ActorContext(TOKEN + grant["name"], frozenset(grant["rights"]), grant["tenant"])
        if self.verifier and token.count(".") == 2:
            return self.verifier.actor(token)
        raise Unauthorized("the token is not known")


class Gate:
    """Lets a request through with its caller as `request.state.engine`. Only the `public` paths need no token."""

    def __init__(self, app: ASGIApp, callers: Callers, public: Collection[str]) -> None:
        self.app = app
        self.callers = callers
        self.public = public
        self.options = callers.engine.settings.read(Serving)
        self.named_hosts = {_hostname(host) for host in self.options.allowed_hosts} - {""}
        self.hosts = LOOPBACK | self.named_hosts
        if self.options.host not in EVERY_ADDRESS:
            self.hosts.add(self.options.host.lower())

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        request = Request(scope, receive)
        try:
            # A probe comes by whatever address the container has.
            if scope["path"] != HEALTH:
                self._check_site(request.headers.get("host", ""), request.headers.get("origin"))
            if scope["path"] not in self.public:
                token = request.headers.get("authorization", "")
                request.state.engine = await to_thread.run_sync(self.callers.admit, token)
            unread: list[Message] = [{"type": "http.request", "body": await self._body(request)}]
        except ClientDisconnect:
            return None
        except Exception as error:
            return await refusal(fit_to_tell(error))(scope, receive, send_guarded)

        async def receive_again() -> Message:
            return unread.pop() if unread else await receive()

        await self.app(scope, receive_again, send_guarded)

    def _check_site(self, host: str, origin: str | None) -> None:
        if _hostname(host) not in self.hosts:
            raise Denied("this Host is not allowed; add it to server.allowed_hosts")
        if origin is None:  # it is not from a page
            return
        site = origin.partition("://")[2]
        is_same_site = site.lower() == host.lower()
        if not is_same_site and _hostname(site) not in self.named_hosts:
            raise Denied("requests from another site are refused")

    async def _body(self, request: Request) -> bytes:
        most = self.options.max_request_bytes
        body = bytearray()
        async for chunk in request.stream():
            body += chunk
            if len(body) > most:
                raise TooLarge(f"the request is over {most:,} bytes (server.max_request_bytes)")
        return bytes(body)


def json_response(value: Any, status: int = 200) -> Response:
    return Response(orjson.dumps(value), status, media_type="application/json")


def refusal(error: GraftworkError) -> Response:
    response = json_response(error_body(error), error.http_status)
    if isinstance(error, Unauthorized):
        response.headers["WWW-Authenticate"] = "Bearer"
    if isinstance(error, TransientError) and error.retry_after:
        response.headers["Retry-After"] = str(round(error.retry_after))
    return response


def _hostname(host: str) -> str:
    with suppress(ValueError):
        return urlsplit(f"//{host}").hostname or ""
    return ""
