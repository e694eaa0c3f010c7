"""The one fetcher. Every HTTP request for outside material goes through `fetch`."""

import ssl
import time
import zlib
from base64 import b64encode
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from email.utils import parsedate_to_datetime
from importlib.metadata import version
from typing import Any, ClassVar, NamedTuple

import httpcore
import httpx
import orjson
from protego import Protego

from graftwork.core.engine import Engine
from graftwork.errors import SourceError, TransientError, reason
from graftwork.pipeline.sources import network, politeness
from graftwork.pipeline.sources.ids import host_of, normal_query

ROBOT = "Graftwork"
REDIRECTS = 10
REDIRECTING = (301, 302, 303, 307, 308)
TRIES = 3
ROBOTS_SECONDS = 3600
LONGEST_CRAWL_DELAY = 60.0
LONGEST_RETRY_AFTER = 86400.0
GZIP_OR_ZLIB = zlib.MAX_WBITS | 32
NETWORK_ERRORS = (
    OSError,
    httpcore.NetworkError,
    httpcore.ProtocolError,
    httpcore.ProxyError,
    httpcore.TimeoutException,
)


@dataclass(frozen=True)
class Web:
    SECTION: ClassVar[str] = "web"
    timeout: float = 60.0
    megabytes: int = 50
    pause: float = 0.25
    patience: float = 30.0
    user_agent: str = f"{ROBOT}/{version('graftwork')}"
    private_hosts: tuple[str, ...] = ()
    crawl_depth: int = 2
    crawl_pages: int = 100
    sitemap_pages: int = 1000


class Disallowed(SourceError):
    """The site's robots.txt forbids it."""


class Refused(SourceError):
    """The server answered with an error status. An API may say more in its response."""

    def __init__(self, message: str, response: "Response") -> None:
        super().__init__(message)
        self.response = response


@dataclass(frozen=True)
class Response:
    url: str
    """Where the answer came from, after redirects."""
    status: int
    headers: Mapping[str, str]
    """By name, in any case."""
    body: bytes
    address: str = ""
    """What the content is known by: `url`, but for a passing redirect to a signed or sign-in address."""

    def json(self) -> Any:
        try:
            return orjson.loads(self.body)
        except orjson.JSONDecodeError as error:
            raise SourceError(f"{host_of(self.url)} did not answer with JSON") from error

    def checked(self) -> "Response":
        """Itself, unless it is an error."""
        if self.status < 400:
            return self
        message = f"the server answered {self.status} {httpx.codes.get_reason_phrase(self.status)}".strip()
        if self.status in (408, 429) or self.status >= 500:
            raise TransientError(message, retry_after(self))
        raise Refused(f"it is blocked: {message}" if self.status in (403, 451) else message, self)


class _Request(NamedTuple):
    url: httpx.URL
    home: str
    """The host and port that may be private."""
    pause: float = 0
    tries: int = TRIES
    headers: Mapping[str, str] = {}
    post: Any = None


def fetch(
    engine: Engine,
    url: str,
    *,
    discovered: bool = False,
    headers: Mapping[str, str] | None = None,
    params: Mapping[str, str | int] | None = None,
    via: str = "",
    service: bool = False,
    pause: float | None = None,
    check: bool = True,
    post: Any = None,
) -> Response:
    """GET a URL. Raises TransientError where another try may help, and SourceError where it will not.

    Args:
        discovered: The operator did not type it, so robots.txt applies and it may not be private.
        headers: Sent to this URL's host only, whatever it redirects to.
        via: The host and port of the typed URL that led here. Links to that one may be private.
        service: The address comes from the operator's settings, so it may be private whoever the caller is.
        pause: Seconds between requests to this host, where its terms name a figure.
        check: If false, an error status is returned like any other, and is not tried again.
        post: A JSON value to POST, for a query that is safe to repeat. It is never sent on to another host.
    """
    usual_pause = engine.settings.read(Web).pause if pause is None else pause
    first = _parse(url).copy_merge_params(params) if params else _parse(url)
    own_headers = {**(headers or {}), **_basic_authorization(first)}
    home = _trusted_host(engine, url, service, via if discovered else None)
    target = first
    address = ""
    for _ in range(REDIRECTS + 1):
        target = target.copy_with(userinfo=b"", fragment=None)
        address = address or str(target)
        crawl_delay = _consult_robots(engine, target, home) if discovered else 0
        request = _Request(target, home, max(usual_pause, crawl_delay), TRIES if check else 1)
        if _is_same_place(target, first):
            request = request._replace(headers=own_headers, post=post)
        elif post is not None:
            raise SourceError(f"{host_of(url)} redirects to another host")
        response = _ask(engine, request)
        if response.status not in REDIRECTING:
            return replace(response.checked() if check else response, address=address)
        target = _redirected(response, target)
        if not _is_passing(response, target):
            address = ""
    raise SourceError(f"it redirects more than {REDIRECTS} times")


def _trusted_host(engine: Engine, url: str, service: bool, via: str | None) -> str:
    """The one host and port that may be private for this request and its redirects, if there is one."""
    if service:
        return host_of(url)
    if engine.actor.remote:
        return ""
    if via is not None:
        return via
    return host_of(url)


def _basic_authorization(url: httpx.URL) -> dict[str, str]:
    if not url.userinfo:
        return {}
    return {"authorization": "Basic " + b64encode(f"{url.username}:{url.password}".encode()).decode()}


def _is_same_place(target: httpx.URL, first: httpx.URL) -> bool:
    """Whether credentials that were meant for `first` may go to `target`."""
    return target.netloc == first.netloc and target.scheme in (first.scheme, "https")


def _redirected(response: Response, base: httpx.URL) -> httpx.URL:
    if "location" not in response.headers:
        raise SourceError("the server redirected without saying where to")
    return _parse(response.headers["location"], base)


def _is_passing(redirect: Response, target: httpx.URL) -> bool:
    """Whether it leads for the moment to an address with a query, such as a signed one, which names nothing."""
    return redirect.status not in (301, 308) and bool(normal_query(target.query.decode()))


def retry_after(response: Response) -> float | None:
    """The seconds that the server asks to be left alone for, in the standard way or in that of GitHub's API."""
    given = response.headers.get("retry-after", "").strip()
    with suppress(ValueError):
        if not given and response.headers.get("x-ratelimit-remaining") == "0":
            seconds = int(response.headers.get("x-ratelimit-reset", "")) - time.time()
        else:
            seconds = int(given) if given.isdecimal() else parsedate_to_datetime(given).timestamp() - time.time()
        return min(max(0.0, seconds), LONGEST_RETRY_AFTER)
    return None


def inflate(chunks: Iterable[bytes], limit: int, packed: bool = True) -> bytes:
    """Join a body, unpacking gzip or zlib, and stop as soon as it is larger than `limit`."""
    body = bytearray()
    received = 0
    unpacker = zlib.decompressobj(GZIP_OR_ZLIB)
    for chunk in chunks:
        received += len(chunk)
        while packed and chunk and len(body) <= limit:
            if unpacker.eof:  # a gzip file may have several members
                unpacker = zlib.decompressobj(GZIP_OR_ZLIB)
            try:
                body += unpacker.decompress(chunk, limit + 1 - len(body))
            except zlib.error as error:
                raise SourceError("its compressed content is damaged") from error
            chunk = unpacker.unused_data
        body += chunk
        if max(received, len(body)) > limit:
            raise SourceError(f"it is larger than {limit >> 20} MB, which is the limit (web.megabytes)")
    if packed and received and not unpacker.eof:
        raise TransientError("its compressed content is cut short")
    return bytes(body)


def _parse(url: str, base: httpx.URL | None = None) -> httpx.URL:
    try:
        parsed = base.join(url) if base else httpx.URL(url)
        if parsed.scheme in ("http", "https") and parsed.host and (parsed.port or 0) < 65536:
            return parsed
    except (httpx.InvalidURL, ValueError):
        pass
    raise SourceError(f"{url[:200]} is not an http or https address")


def _ask(engine: Engine, request: _Request) -> Response:
    """One answer from one address, after any short pauses that its server asks for."""
    web = engine.settings.read(Web)
    host = host_of(str(request.url))
    for attempt in range(1, request.tries + 1):
        is_last = attempt == request.tries
        politeness.wait_turn(engine, host, request.pause, web.patience)
        engine.ensure_wanted()
        try:
            response = _send(engine, web, request)
        except NETWORK_ERRORS as error:
            # A server may close a pooled connection just as it is used again.
            if attempt == 1 and not is_last and isinstance(error, httpcore.RemoteProtocolError | httpcore.ReadError):
                continue
            raise _failure(error, host, web) from error
        wait = retry_after(response) if response.status in (429, 503) else None
        if wait is None and response.status == 429 and not is_last:
            wait = attempt * (4 * request.pause)  # it did not say for how long
        if wait is None:
            break
        politeness.leave_alone(engine, host, wait)
        if wait > web.patience:
            break
    return response


def _send(engine: Engine, web: Web, request: _Request) -> Response:
    headers = {"user-agent": web.user_agent, "accept": "*/*", "accept-encoding": "gzip"}
    headers |= {name.lower(): value for name, value in request.headers.items()}
    trusted = is_trusted(engine, str(request.url), request.home)
    with network.request(engine, request.url, headers, trusted, web.timeout, request.post) as answer:
        received = httpx.Headers(answer.headers)
        packed = received.get("content-encoding", "").lower() in ("gzip", "x-gzip", "deflate")
        body = inflate(answer.iter_stream(), web.megabytes << 20, packed)
    return Response(str(request.url), answer.status, received, body)


def _failure(error: Exception, host: str, web: Web) -> Exception:
    if isinstance(error, httpcore.ConnectTimeout):
        return TransientError(f"{host} cannot be reached: it does not take the connection")
    if isinstance(error, httpcore.TimeoutException):
        return TransientError(f"{host} did not finish answering in {web.timeout:g} s")
    cause = error.args[0] if error.args and isinstance(error.args[0], Exception) else error
    if isinstance(cause, ssl.SSLCertVerificationError):
        return SourceError(f"the certificate of {host} is not trusted: {cause.verify_message}")
    return TransientError(f"{host} cannot be reached: {reason(cause)}")


def _consult_robots(engine: Engine, url: httpx.URL, home: str) -> float:
    """The pause that the site asks for, if it allows this URL."""
    address = str(url.join("/robots.txt"))

    def load() -> Protego:
        response = _robots_file(engine, address, home)
        return Protego.parse(response.body[:500_000].decode("utf-8-sig", "replace") if response.status == 200 else "")

    rules = engine.cached(f"robots:{address}", time.time() // ROBOTS_SECONDS, load)
    if not rules.can_fetch(str(url), ROBOT):
        raise Disallowed("the site's robots.txt forbids it")
    return min(rules.crawl_delay(ROBOT) or 0.0, LONGEST_CRAWL_DELAY)


def _robots_file(engine: Engine, address: str, home: str) -> Response:
    """As RFC 9309 has it: a missing file allows everything, and one that the server fails to give allows nothing."""
    target = httpx.URL(address)
    for _ in range(REDIRECTS):
        response = _ask(engine, _Request(target, home))
        if response.status >= 500 or response.status == 429:
            raise TransientError(f"the site's robots.txt answered {response.status}", retry_after(response))
        if not 300 < response.status < 400 or "location" not in response.headers:
            break
        target = _parse(response.headers["location"], target)
    return response


def is_trusted(engine: Engine, url: str, home: str) -> bool:
    """Whether the URL may be private: it is on the host that the operator typed, or on one that the settings list."""
    host = host_of(url)
    listed = engine.settings.read(Web).private_hosts
    return host == home or host in listed or host.rpartition(":")[0] in listed
