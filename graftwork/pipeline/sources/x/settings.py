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
    search_limit: int = 20
    relay: str = "asked"
    follow_links: bool = True
    keep_context: bool = False

    def __post_init__(self) -> None:
        if self.relay not in RELAY:
            raise UsageError(f"the setting x_relay must be one of: {', '.join(RELAY)}")
        if self.search_limit < 1 or not self.usd_per_post >= 0:
            raise UsageError("the setting x_search_limit must be 1 or more, and x_usd_per_post 0 or more")


class Access(NamedTuple):
    token: str = ""
    """For X's API."""
    grok: bool = False
    relay: bool = False


def access(engine: Engine, asked: bool) -> Access:
    """A key that only lies in the environment is used where the user has `asked` for X by name, and nowhere else."""
    if "spend" not in engine.actor.rights:
        return Access()
    config = engine.settings.read(X)
    token = secret(config.bearer_token) if config.bearer_token else os.environ.get("X_BEARER_TOKEN", "") * asked
    if not (token.isascii() and token.isprintable()):
        raise UsageError("X's bearer token holds characters that no token has")
    consent = asked or config.relay == "always" or engine.settings.read(llm.Llm).provider == "xai"
    grok = consent and _has_xai(engine)
    return Access(token.strip(), grok, grok and config.relay != "never")


def _has_xai(engine: Engine) -> bool:
    try:
        secret(engine.settings.read(llm.Xai).api_key)
    except UsageError:
        return False
    return bool(find_spec("xai_sdk"))
