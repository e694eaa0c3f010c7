"""Each view calls tools as the visitor, and fills the template of its name. Templates escape every value."""

import re
import time
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from typing import Any
from urllib.parse import urlencode

from jinja2 import Environment, PackageLoader, StrictUndefined

from graftwork.core import clock
from graftwork.core.engine import Engine
from graftwork.core.project import PROJECT_ID
from graftwork.errors import NotFound
from graftwork.evolution import documents
from graftwork.graph.model import CODE_LABELS
from graftwork.server.calls import call
from graftwork.server.page import diagrams

Query = Mapping[str, str]
Values = dict[str, Any]

NEIGHBOURS = 14
MOST_TEXT = 20_000
WEB = re.compile(r"https?://(?:[^/\s@]*@)?(?:www\.)?([^/?#\s]+)", re.IGNORECASE)


def ideas(engine: Engine, query: Query) -> Values:
    found = call(engine, "ideas", {"status": query.get("status") or None, "limit": query.get("limit", 5)})
    shown = [call(engine, "show", {"id": idea["id"]}) for idea in found["ideas"]]
    ailing = sum(watch["health"] in ("failing", "degraded", "stale") for watch in call(engine, "watch", {})["watches"])
    return {**found, "ideas": shown, "ailing": ailing, "store": None if shown else call(engine, "status", {})}


def idea(engine: Engine, query: Query) -> Values:
    return {"idea": call(engine, "show", {"id": query.get("id")})}


def inbox(engine: Engine, query: Query) -> Values:
    return dict(call(engine, "inbox", {"limit": query.get("limit", 20)}))


def skipped(engine: Engine, query: Query) -> Values:
    return dict(call(engine, "skipped", {"limit": query.get("limit", 20)}))


def search(engine: Engine, query: Query) -> Values:
    if not query.get("query", "").strip():
        return {"found": None}
    arguments: Values = {name: query[name] for name in ("query", "mode", "since", "until") if query.get(name)}
    arguments |= {name: query[name].split(",") for name in ("labels", "sources") if query.get(name)}
    return {"found": call(engine, "graph_search", arguments | {"top_k": query.get("limit", 20)})}


def node(engine: Engine, query: Query) -> Values:
    found, limit = call(engine, "getNodeDetails", {"nodeId": query.get("id")}), query.get("limit", NEIGHBOURS)
    sides = [
        call(engine, "KnowledgeGraphTool", {"entity": found["id"], "direction": direction, "limit": limit})
        for direction in ("incoming", "outgoing")
    ]
    is_ours = found["type"] in CODE_LABELS and found["knowledgeGraphId"] == PROJECT_ID
    code = call(engine, "code_context", {"symbol": found["id"], "limit": 1}) if is_ours else None
    return {"node": found, "sides": sides, "limit": limit, "code": code}


def sources(engine: Engine, query: Query) -> Values:
    return {
        "watches": call(engine, "watch", {"action": "list"})["watches"],
        "days": call(engine, "activity", {})["days"],
        **call(engine, "jobs", {"limit": query.get("limit", 10)}),
    }


VIEWS: dict[str, Callable[[Engine, Query], Values]] = {
    view.__name__: view for view in (ideas, idea, inbox, skipped, search, node, sources)
}


def render(engine: Engine, name: str, query: Query) -> str:
    if name not in VIEWS:
        raise NotFound(f"the page has no view named {name!r}")
    return TEMPLATES.get_template(f"{name}.html").render(VIEWS[name](engine, query), view=name, query=query)


def link(view: str, query: Query | None = None, /, **changes: Any) -> str:
    given = {key: value for key, value in {**(query or {}), **changes}.items() if value}
    return f"#/{view}?{urlencode(given)}".rstrip("?")


def site(source: str | None) -> str | None:
    """The host of an http or https address. Nothing else is ever made a link."""
    return match[1] if (match := WEB.match(source or "")) else None


def relative(stamp: str) -> str:
    ahead = datetime.fromisoformat(stamp).replace(tzinfo=UTC).timestamp() - time.time()
    for unit, name in ("d", "day"), ("h", "hour"), ("m", "minute"):
        if abs(ahead) >= clock.UNITS[unit]:
            length = documents.counted(round(abs(ahead) / clock.UNITS[unit]), name)
            return f"in {length}" if ahead > 0 else f"{length} ago"
    return "in a moment" if ahead > 0 else "just now"


TEMPLATES = Environment(
    loader=PackageLoader("graftwork.server.page"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
TEMPLATES.globals.update(link=link, diagrams=diagrams, documents=documents, MOST_TEXT=MOST_TEXT, CODE=CODE_LABELS)
TEMPLATES.filters.update(site=site, relative=relative, thousands="{:,}".format)
