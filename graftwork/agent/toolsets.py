"""Resolves a template's toolset ids, at the start of each run. A toolset is bound whole or not at all."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack
from typing import Any

from graftwork.access import policy, registry
from graftwork.access.registry import Toolset
from graftwork.agent.binding import BoundTool, NotBound
from graftwork.core.actor import Right
from graftwork.core.engine import Engine
from graftwork.errors import Denied, NotFound, UsageError

GRAPH = [
    "graph_search",
    "graph_query",
    "graph_analyze",
    "code_context",
    "locate",
    "ideas",
    "findNodesByName",
    "getNodeDetails",
    "searchInSurroundings",
]
BUILT_IN = {
    "graph": Toolset(tools=GRAPH),
    "graph-write": Toolset(tools=["graph_write"]),
    "sources": Toolset(tools=["graph_ingest", "x_search", "browse_x_post"]),
}
HARMLESS = {
    *GRAPH,
    *("classify", "impact", "inbox", "show", "status", "listAvailableGraphs", "getNeighborsByNodeId"),
    *("SemanticSearchTool", "HybridSearchTool", "KnowledgeGraphTool", "MemorySearchTool", "MemoryStatsTool"),
}
"""These neither write nor fetch. Any other tool, ours or remote, counts as writing."""
NEVER = {"graph_orchestrate", "workflow", "agents", "jobs", "watch", "implement"}
"""With these an agent could start work that escapes its run's limits, or reshape other agents."""


def resolve(engine: Engine, id: str) -> Toolset:
    """The operator's entry, else the built-in one."""
    if id in BUILT_IN and id not in registry.names(engine, Toolset):
        return BUILT_IN[id]
    toolset = registry.entry(engine, Toolset, id)
    if not toolset.url:
        for name in toolset.tools:
            _check_allowed(engine, name, id)
    return toolset


def _check_allowed(engine: Engine, name: str, toolset_id: str) -> None:
    try:
        tool = engine.tools.load(name)
    except NotFound as error:
        raise UsageError(f"{error}; correct [toolsets.{toolset_id}]") from None
    if tool.name in NEVER:
        raise UsageError(f"no agent may use {name}; take it out of [toolsets.{toolset_id}]")


def needs(toolset: Toolset) -> frozenset[Right]:
    rights: set[Right] = {"read", *(toolset.needs or ())}
    if _may_write(toolset):
        rights.add("write")
    return frozenset(rights)


def _may_write(toolset: Toolset) -> bool:
    if toolset.url:
        return toolset.needs is None  # only the operator can vouch that a remote server's tools just read
    return not HARMLESS.issuperset(toolset.tools)


async def bind(engine: Engine, id: str, stack: AsyncExitStack) -> list[BoundTool]:
    """The tools, to be called as the engine's actor for as long as `stack` lasts. Raises NotBound."""
    try:
        toolset = resolve(engine, id)
        policy.authorise(engine, id, needs(toolset))
        if toolset.url:
            from graftwork.agent.remote import Server

            return await Server(engine, id, toolset, needs(toolset)).bind(stack)
    except Denied as error:
        raise NotBound("unauthorised", f"{error}, which both the template's tier and the caller must allow") from None
    except UsageError as error:
        raise NotBound("misconfigured", str(error)) from None
    pool = ThreadPoolExecutor(4, "agent")  # the loop's own pool would be waited for, past the run's time limit
    stack.callback(pool.shutdown, wait=False, cancel_futures=True)
    return [own(engine, name, pool) for name in toolset.tools]


def own(engine: Engine, name: str, pool: ThreadPoolExecutor) -> BoundTool:
    async def call(arguments: dict[str, Any]) -> Any:
        return await asyncio.wrap_future(pool.submit(engine.tools.execute, engine, name, arguments))

    tool = engine.tools.load(name)
    return BoundTool(tool.name, tool.description, tool.input.model_json_schema(), call, reads_graph=True)
