"""How connections that carry a credential are protected. Nothing here can turn verification off."""

import ssl
from collections.abc import Iterator
from ipaddress import ip_address
from os.path import expanduser
from urllib.parse import urlsplit

from graftwork.access import registry
from graftwork.core.engine import Engine
from graftwork.core.settings import secret
from graftwork.errors import UsageError, reason


def context(engine: Engine, profile_name: str) -> ssl.SSLContext:
    """With no name, the system's authorities are trusted."""
    if not profile_name:
        return engine.cached("system trust", None, ssl.create_default_context)
    profile = registry.entry(engine, registry.TlsProfile, profile_name)
    try:
        made = ssl.create_default_context(cafile=expanduser(profile.ca_file) or None)
        if profile.cert_file:
            password = profile.key_password and secret(profile.key_password)  # None would prompt at the terminal
            made.load_cert_chain(expanduser(profile.cert_file), expanduser(profile.key_file) or None, password)
    except OSError as error:
        raise UsageError(f"the files of [tls.{profile_name}] cannot be used: {reason(error)}") from None
    return made


def require_protected(url: str, setting: str) -> None:
    """Plain HTTP will do only on this machine. The message leaves the URL out, since it may hold a secret."""
    try:
        parts = urlsplit(url)
        _ = parts.port  # raises if it is no number
    except ValueError:
        raise UsageError(f"{setting} is not a URL") from None
    host = parts.hostname or ""
    allowed = ("https", "http") if is_loopback(host) else ("https",)
    if not host or parts.scheme not in allowed:
        raise UsageError(f"{setting} must be an https:// URL, unless it is on this machine")
    if "@" in parts.netloc:
        raise UsageError(f"{setting} must not hold a user name or password; give the secret by reference")


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def refusal(error: BaseException) -> str:
    """Why the handshake failed, if that is what lies behind the error."""
    for cause in causes(error):
        if type(cause) in (ssl.SSLError, ssl.SSLCertVerificationError):
            return str(getattr(cause, "verify_message", None) or getattr(cause, "reason", None) or "")
    return ""


def causes(error: BaseException) -> Iterator[BaseException]:
    yield error
    inner = error.exceptions if isinstance(error, BaseExceptionGroup) else [error.__cause__ or error.__context__]
    for cause in filter(None, inner):
        yield from causes(cause)
