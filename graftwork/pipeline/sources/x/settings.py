"""The `[x]` settings, and which paid services a call may use."""

import os
from dataclasses import dataclass
from importlib.util import find_spec
from typing import ClassVar, NamedTuple

from graftwork import llm
from graftwork.core.engine import Engine
from graftwork.core.settings import secret
from graftwork.errors import UsageError

RELAY = ("asked", "always", "never")


@dataclass(frozen=True)
class X:
    SECTION: ClassVar[str] = "x"
    bearer_token: str = ""
    api_url: str = "https://api.x.com"
    oembed_url: str = "https://publish.x.com/oembed"
    usd_per_post: float = 0.005
    usd_per_user: float = 0.01
    search_limit: int = 20
    relay: str = "asked"
    follow_links: bool = True
    keep_context: bool = False

    def __post_init__(self) -> None:
        if self.relay not in RELAY:
            raise UsageError(f"the setting x_relay must be one of: {', '.join(RELAY)}")
        if self.search_limit < 1:
            raise UsageError("the setting x_search_limit must be 1 or more")


class Services(NamedTuple):
    """The paid services that one call may use."""

    token: str = ""
    """For X's API."""
    grok_search: bool = False
    grok_relay: bool = False


def allowed_services(engine: Engine, asked: bool) -> Services:
    """A key that only lies in the environment is used where the user has `asked` for X by name, and nowhere else."""
    if "spend" not in engine.actor.rights:
        return Services()
    config = engine.settings.read(X)
    token = _bearer_token(config, asked)
    if not _has_xai(engine):
        return Services(token)
    wants_xai = asked or engine.settings.read(llm.Llm).provider == "xai"
    may_search = wants_xai or bool(engine.settings.read(llm.Xai).api_key)
    may_relay = config.relay == "always" or (config.relay == "asked" and wants_xai)
    return Services(token, may_search, may_relay)


def _bearer_token(config: X, asked: bool) -> str:
    if config.bearer_token:
        token = secret(config.bearer_token)
    elif asked:
        token = os.environ.get("X_BEARER_TOKEN", "")
    else:
        return ""
    if not (token.isascii() and token.isprintable()):
        raise UsageError("X's bearer token holds characters that no token has")
    return token.strip()


def _has_xai(engine: Engine) -> bool:
    reference = engine.settings.read(llm.Xai).key_reference
    try:
        secret(reference)
    except UsageError:
        return False
    return bool(find_spec("xai_sdk"))
