"""Whether a watch could ever run. One that could not is refused when it is added, and not found failing later."""

import ipaddress
from urllib.parse import urlsplit

from graftwork.core.engine import Engine
from graftwork.core.items import Ref
from graftwork.core.report import printable
from graftwork.errors import Denied, GraftworkError, UsageError, reason
from graftwork.pipeline import sources


def require_runnable(engine: Engine, ref: Ref) -> None:
    """The workers on the broker are asked. Where there is none, or none answers, this machine stands for them."""
    if ref.kind == "x.search" and "spend" not in engine.actor.rights:
        raise Denied("a search of X needs the spend right")
    depends_on_machine = not ref.remote or ref.kind == "x.search"
    objections = engine.ask_workers(ref) if depends_on_machine else []
    objections = objections or [objection_to(engine, ref)]
    if all(objections):
        raise UsageError(printable(f"no worker can read {ref.location}: {objections[0]}"))
    if engine.actor.remote and ref.kind in ("web", "crawl"):
        _require_reach(engine, ref.location)


def objection_to(engine: Engine, ref: Ref) -> str:
    """Why this machine, with its settings, can never read the reference; or nothing."""
    try:
        sources.check(ref, engine)
    except GraftworkError as error:
        return reason(error)
    return ""


def _require_reach(engine: Engine, url: str) -> None:
    """Only an address that is written out is judged here. What a name stands for is checked at each connection."""
    from graftwork.pipeline.sources import fetcher, network

    host = urlsplit(url).hostname or ""
    try:
        is_private = not network.is_public(str(ipaddress.ip_address(host)))
    except ValueError:
        is_private = host == "localhost"
    if is_private and not fetcher.is_trusted(engine, url, home=""):
        raise Denied(f"{host} is a private address, which only the operator may name; add it on the command line")
