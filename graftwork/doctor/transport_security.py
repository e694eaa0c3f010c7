"""Whatever leaves this machine is encrypted, and each server's certificate verifies. No credential is sent."""

import ssl
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from os.path import expanduser
from urllib.parse import urlsplit

import httpx2

from graftwork import llm
from graftwork.access import registry, tls
from graftwork.access.issuer import Issuer
from graftwork.core.engine import Engine
from graftwork.doctor.probe import Caution, Probe
from graftwork.errors import GraftworkError, UsageError
from graftwork.workers import broker

SOON_DAYS = 14
ENCRYPTED = {"neo4j": "neo4j+s", "neo4j+ssc": "neo4j+s", "bolt": "bolt+s", "bolt+ssc": "bolt+s", "redis": "rediss"}


def probes(engine: Engine) -> Iterator[Probe]:
    for name in registry.names(engine, registry.TlsProfile):
        yield Probe(f"[tls.{name}]", partial(_profile, engine, name), "name PEM files that this user can read")
    for subject, url, trust in _endpoints(engine):
        yield Probe(subject, partial(_handshake, url, trust), "check the address, and that the server is running")
    if "://" in engine.location:
        yield Probe("store", partial(_scheme, engine.location), "correct the URL")
    if "://" in engine.settings.general.broker:
        yield Probe("broker", partial(_broker_scheme, engine.settings.general.broker), "correct the URL")


def _endpoints(engine: Engine) -> Iterator[tuple[str, str, Callable[[], ssl.SSLContext]]]:
    model = engine.settings.read(llm.Llm)
    xai = engine.settings.read(llm.Xai)
    issuer = engine.settings.read(Issuer)
    if model.provider:
        url = model.base_url or f"{'http' if xai.insecure else 'https'}://{xai.host}"
        yield "[llm]", url, partial(tls.context, engine, model.tls)
    if issuer.jwks_url:
        yield "[jwt]", issuer.jwks_url, partial(ssl.create_default_context, cafile=expanduser(issuer.ca_file) or None)
    for name in registry.names(engine, registry.Toolset):
        if (toolset := registry.entry(engine, registry.Toolset, name)).url:
            yield f"[toolsets.{name}]", toolset.url, partial(tls.context, engine, toolset.tls)
    for name in registry.names(engine, registry.Credential):
        credential = registry.entry(engine, registry.Credential, name)
        if url := credential.token_url or credential.issuer:
            yield f"[credentials.{name}]", url, partial(tls.context, engine, credential.tls)


def _profile(engine: Engine, name: str) -> str:
    tls.context(engine, name)
    return "its files load"


def _handshake(url: str, trust: Callable[[], ssl.SSLContext]) -> str:
    tls.require_protected(url, "its address")
    if (parts := urlsplit(url)).scheme == "http":
        return "unencrypted, but on this machine"
    try:
        with httpx2.Client(verify=trust(), timeout=10) as http, http.stream("HEAD", f"https://{parts.netloc}") as reply:
            certificate = reply.extensions["network_stream"].get_extra_info("ssl_object").getpeercert()
    except httpx2.HTTPError as error:
        if refusal := tls.refusal(error):
            fix = "renew the certificate, or name its authority as ca_file"
            raise GraftworkError(f"{parts.netloc} cannot be verified ({refusal}); {fix}") from None
        raise GraftworkError(f"{parts.netloc} cannot be reached") from None
    days = int((ssl.cert_time_to_seconds(certificate["notAfter"]) - time.time()) // 86400)
    if days < SOON_DAYS:
        raise Caution(f"the certificate of {parts.netloc} expires in {days} days; renew it")
    return f"{parts.netloc} is verified, and its certificate lasts {days} more days"


def _broker_scheme(url: str) -> str:
    """In a malformed URL a part of the password may pass for the host, and a parser's complaint may quote it."""
    if broker.REDIS_URL.fullmatch(url):
        with suppress(ValueError):
            return _scheme(url)
    raise UsageError("it is not a redis:// or rediss:// URL; correct it, and URL-encode its password")


def _scheme(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ENCRYPTED:
        return f"{parts.scheme}:// is encrypted"
    if tls.is_loopback(parts.hostname or ""):
        return "on this machine"
    raise Caution(f"{parts.scheme}:// does not verify {parts.hostname}; use {ENCRYPTED[parts.scheme]}://")
