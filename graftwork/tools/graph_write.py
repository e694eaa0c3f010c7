from typing import Any, Literal

from graftwork.core.engine import Engine
from graftwork.core.tool import tool
from graftwork.errors import UsageError
from graftwork.graph.model import Props
from graftwork.search import memories, writing
from graftwork.search.hits import Short
from graftwork.search.writing import Written
from graftwork.tools.memory_store_tool import memory_store_tool


@tool(["write"], destructive=True)
def graph_write(
    engine: Engine,
    action: Literal["add_node", "add_edge", "store_memory", "remove_edge"],
    node_id: Short = "",
    node_type: Short = "",
    source_id: Short = "",
    target_id: Short = "",
    rel_type: Short = "",
    properties: dict[str, Any] | str | None = None,
) -> Written:
    """Write to the graph: add a node or annotate an existing one (add_node), link two nodes (add_edge), or keep a
    memory (store_memory). What is written survives every later ingest. remove_edge takes back an add_edge.

    Args:
        node_id: For add_node: a new id of your choice, or an existing node's, to add properties to it.
        node_type: For add_node: a type of your choice, such as Decision or Note.
        source_id: For add_edge: the id of the node that the edge leaves.
        target_id: For add_edge: the id of the node that it points at.
        rel_type: For add_edge: its type, such as RELATES_TO.
        properties: An object or a JSON string; null removes one. A memory needs content, and may have a tier.
    """
    if action == "store_memory":
        return _store_memory(engine, writing.checked(properties, allowed=["companion_id"]))
    props = writing.checked(properties)
    if action == "add_node":
        _need(action, node_id=node_id)
        return writing.add_node(engine, node_id, node_type, props)
    _need(action, source_id=source_id, target_id=target_id, rel_type=rel_type)
    if action == "remove_edge":
        return writing.remove_edge(engine.store, source_id, target_id, rel_type)
    return writing.add_edge(engine, source_id, target_id, rel_type, props)


def _need(action: str, **arguments: object) -> None:
    if missing := [name for name, value in arguments.items() if not value]:
        raise UsageError(f"graph_write: {action} needs {' and '.join(missing)}")


def _store_memory(engine: Engine, props: Props) -> Written:
    _need("store_memory", **{"properties with content": props.get("content")})
    known = memory_store_tool.input.model_fields
    given = memory_store_tool.check({key: value for key, value in props.items() if key in known})
    stored = memories.remember(engine, **given, more={key: value for key, value in props.items() if key not in known})
    return Written(id=stored["id"], status=stored["status"])
