"""Connections: pooled, through the environment's proxy, under a deadline, and kept from private addresses."""

import ipaddress
import socket
import ssl
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any
from urllib.request import getproxies, proxy_bypass

import httpcore
import httpx
import orjson

from graftwork.core.engine import Engine
from graftwork.errors import SourceError

CONNECT_SECONDS = 15.0
POOLS = 32
"""A pool looks over all its connections at every request, so hosts are spread over several."""
NAT64 = ipaddress.ip_network("64:ff9b::/96")
_deadline: ContextVar[float] = ContextVar("deadline")


def resolve(host: str, port: int) -> list[str]:
    return list(dict.fromkeys(str(row[4][0]) for row in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)))


def is_public(address: str) -> bool:
    ip = ipaddress.ip_address(address)
    if isinstance(ip, ipaddress.IPv6Address):
        if carried := _carried_ipv4(ip):
            return is_public(str(carried))
        if ip.is_site_local:
            return False
    return ip.is_global and not ip.is_multicast and not ip.is_reserved


def _carried_ipv4(ip: ipaddress.IPv6Address) -> ipaddress.IPv4Address | None:
    """The IPv4 address that a packet to this one ends up at, if it only wraps one."""
    if ip in NAT64:
        return ipaddress.IPv4Address(ip.packed[-4:])
    return ip.ipv4_mapped or ip.sixtofour


def public_addresses(host: str, port: int) -> list[str]:
    addresses = resolve(host, port)
    if not all(map(is_public, addresses)):
        raise SourceError(f"{host} is a private address, which only the operator may name")
    return addresses


@contextmanager
def request(
    engine: Engine, url: httpx.URL, headers: dict[str, str], trusted: bool, seconds: float, post: Any = None
) -> Iterator[httpcore.Response]:
    """One request, whose whole answer must come within `seconds`. Only a `trusted` one may go to a private address."""
    proxies = {} if proxy_bypass(url.netloc.decode()) else getproxies()
    proxy = proxies.get(url.scheme) or proxies.get("all", "")
    if proxy and not trusted:
        _check_for_proxy(url)
    # A connection that a trusted request opened must never serve another, so each kind has its own pool.
    name = f"pool:{trusted}:{proxy}:{hash(url.netloc) % POOLS}"
    pool = engine.cached(name, None, lambda: _pool(engine, proxy, guarded=not trusted and not proxy))
    target = httpcore.URL(scheme=url.raw_scheme, host=url.raw_host, port=url.port, target=url.raw_path)
    sent = [(name.encode(), value.encode()) for name, value in {"host": url.netloc.decode(), **headers}.items()]
    _deadline.set(time.monotonic() + seconds)
    content = None if post is None else orjson.dumps(post)
    if content:
        sent.append((b"content-type", b"application/json"))
    with pool.stream("POST" if content else "GET", target, headers=sent, content=content) as response:
        yield response


def _check_for_proxy(url: httpx.URL) -> None:
    """The proxy makes the connection, so the name is all that can be checked. Behind one, names may not resolve."""
    host = url.raw_host.decode()
    try:
        public_addresses(host, url.port or 443)
    except socket.gaierror:
        if "." not in host.rstrip(".") or host.rstrip(".").endswith((".internal", ".local", ".localhost")):
            raise SourceError(f"{host} is a private name, which only the operator may name") from None


def _pool(engine: Engine, proxy: str, guarded: bool) -> httpcore.ConnectionPool:
    through = None
    if proxy:
        parsed = httpx.Proxy(proxy if "://" in proxy else f"http://{proxy}")
        through = httpcore.Proxy(str(parsed.url), parsed.raw_auth)
    return httpcore.ConnectionPool(
        engine.cached("tls", None, httpx.create_ssl_context),
        through,
        max_connections=None,
        max_keepalive_connections=8,
        keepalive_expiry=15,
        network_backend=_Backend(guarded),
    )


def _time_left() -> float:
    if (left := _deadline.get() - time.monotonic()) <= 0:
        raise httpcore.ReadTimeout
    return left


class _Backend(httpcore.SyncBackend):
    def __init__(self, guarded: bool) -> None:
        self._guarded = guarded

    def connect_tcp(self, host: str, port: int, *_: Any, **__: Any) -> httpcore.NetworkStream:
        """Connects to the very address that was checked, so a second lookup cannot give another."""
        *others, last = (public_addresses if self._guarded else resolve)(host, port)
        for address in others:
            try:
                return _Stream(super().connect_tcp(address, port, min(_time_left(), CONNECT_SECONDS) / 3))
            except (httpcore.ConnectError, httpcore.ConnectTimeout):
                continue
        return _Stream(super().connect_tcp(last, port, min(_time_left(), CONNECT_SECONDS)))


class _Stream(httpcore.NetworkStream):
    """Each step gets only the time that is left, so that a server cannot hold on by sending a byte now and then."""

    def __init__(self, stream: httpcore.NetworkStream) -> None:
        self._stream = stream

    def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        return self._stream.read(max_bytes, _time_left())

    def write(self, buffer: bytes, timeout: float | None = None) -> None:
        self._stream.write(buffer, _time_left())

    def start_tls(
        self, ssl_context: ssl.SSLContext, server_hostname: str | None = None, timeout: float | None = None
    ) -> httpcore.NetworkStream:
        return _Stream(self._stream.start_tls(ssl_context, server_hostname, _time_left()))

    def get_extra_info(self, info: str) -> Any:
        return self._stream.get_extra_info(info)

    def close(self) -> None:
        self._stream.close()
