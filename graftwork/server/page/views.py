"""Each view calls tools as the visitor, and returns the values for the template of its name."""

from collections.abc import Callable, Mapping
from typing import Any

from graftwork.access import policy
from graftwork.code import excerpts
from graftwork.core.engine import Engine
from graftwork.core.project import PROJECT_ID
from graftwork.errors import UsageError
from graftwork.evolution.shapes import Idea, Ideas
from graftwork.graph.model import CODE_LABELS
from graftwork.server.calls import call
from graftwork.server.page import paging

Query = Mapping[str, str]
Values = dict[str, Any]

NEIGHBOURS = 14
AILING = "failing", "degraded", "stale"
TEXT_PROPERTIES = "text", "content", "markdown", "doc"


def ideas(engine: Engine, query: Query) -> Values:
    asked = _given(query, "status", "kind", "source") | {"limit": query.get("limit", 5)}
    found = call(engine, "ideas", asked)
    shown = []
    for listed in _with_better_waiting(engine, asked, found):
        # Only the list counts the duplicates that have not been merged yet.
        standing = {"support": listed["support"], "evolution_score": listed["evolution_score"]}
        shown.append(call(engine, "show", {"id": listed["id"]}) | standing)
    watches = call(engine, "watch", {})["watches"]
    return {
        "ideas": shown,
        "truncated": found["truncated"],
        "watches": watches,
        "ailing": sum(watch["health"] in AILING for watch in watches),
        "store": None if shown else call(engine, "status", {}),
        "cycle": None,
    }


def idea(engine: Engine, query: Query) -> Values:
    return {"idea": call(engine, "show", {"id": query.get("id")})}


def inbox(engine: Engine, query: Query) -> Values:
    return dict(call(engine, "inbox", {"limit": query.get("limit", 20)}))


def skipped(engine: Engine, query: Query) -> Values:
    return dict(call(engine, "skipped", {"limit": query.get("limit", 20)}))


def search(engine: Engine, query: Query) -> Values:
    if not query.get("query", "").strip():
        return {"found": None}
    asked = _given(query, "query", "mode", "since", "until") | {"top_k": query.get("limit", 20)}
    if query.get("labels"):
        asked["labels"] = query["labels"].split(",")
    if source := query.get("sources", "").strip():
        several = [one.strip() for one in source.split(",") if one.strip()]
        asked["sources"] = list(dict.fromkeys([source, *several]))  # a comma may also be part of one name
    return {"found": call(engine, "graph_search", asked)}


def node(engine: Engine, query: Query) -> Values:
    found = call(engine, "getNodeDetails", {"nodeId": query.get("id")})
    limit = query.get("limit", NEIGHBOURS)
    sides = [
        call(engine, "KnowledgeGraphTool", {"entity": found["id"], "direction": direction, "limit": limit})
        for direction in ("incoming", "outgoing")
    ]
    about = found["properties"]
    text = next((str(about[key]) for key in TEXT_PROPERTIES if about.get(key)), "")
    code = _code_of(engine, found)
    match = _line_number(query, "line")
    wanted = _line_number(query, "at") or match
    if code:
        part = paging.part_with(code, wanted, about.get("line", 1), about.get("end_line"))
    else:
        part = paging.part_with(text, wanted)
    return {"node": found, "sides": sides, "limit": limit, "text": text, "code": code, "part": part, "match": match}


def sources(engine: Engine, query: Query) -> Values:
    return {
        "watches": call(engine, "watch", {"action": "list"})["watches"],
        "days": call(engine, "activity", {})["days"],
        "has_project": bool(engine.has_store and engine.store.node(PROJECT_ID)),
        **call(engine, "jobs", {"limit": query.get("limit", 10)}),
    }


def job(engine: Engine, query: Query) -> Values:
    return {"job": call(engine, "jobs", {"action": "failures", "id": query.get("id")})["jobs"][0]}


def compare(engine: Engine, query: Query) -> Values:
    return {"comparison": None, "target": ""}


def make_plans(engine: Engine, query: Query, fields: Values) -> Values:
    cycle = call(engine, "evolve", {"limit": fields.get("limit", 5)})
    return ideas(engine, query) | {"cycle": cycle}


def make_comparison(engine: Engine, query: Query, fields: Values) -> Values:
    target = str(fields.get("target", "")).strip()
    return {"comparison": call(engine, "compare", {"target": target}), "target": target}


VIEWS: dict[str, Callable[[Engine, Query], Values]] = {
    view.__name__: view for view in (ideas, idea, inbox, skipped, search, node, sources, job, compare)
}
FORMS: dict[str, Callable[[Engine, Query, Values], Values]] = {"ideas": make_plans, "compare": make_comparison}
"""Views that show the outcome of a change. Only a POST reaches these, so that no link can start one."""


def _given(query: Query, *names: str) -> Values:
    return {name: query[name] for name in names if query.get(name)}


def _with_better_waiting(engine: Engine, asked: Values, found: Ideas) -> list[Idea]:
    """The listed ideas, joined by those that rank above some of them and only lack a plan."""
    listed = list(found["ideas"])
    if not found["better_waiting"]:
        return listed
    ids = {one["id"] for one in listed}
    pending = call(engine, "ideas", asked | {"status": "pending"})["ideas"]
    for waiting in [one for one in pending if one["id"] not in ids][: found["better_waiting"]]:
        lesser = (at for at, one in enumerate(listed) if _merit(one) < _merit(waiting))
        listed.insert(next(lesser, len(listed)), waiting)
    return listed


def _merit(idea: Idea) -> tuple[bool, float]:
    return idea["urgent"], idea["evolution_score"]


def _code_of(engine: Engine, node: Values) -> str:
    """The whole file, for a node of the project's own code."""
    if node["type"] not in CODE_LABELS or node["knowledgeGraphId"] != PROJECT_ID:
        return ""
    policy.authorise(engine, "code_context", ["read"])
    path = node["properties"]["path"]
    return excerpts.sources(engine.store, [path]).get(path, "")


def _line_number(query: Query, name: str) -> int:
    try:
        return int(query.get(name) or 0)
    except ValueError:
        raise UsageError(f"{name} must be a line's number") from None
