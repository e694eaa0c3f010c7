from typing_extensions import TypedDict

from graftwork.core.engine import Engine
from graftwork.core.project import PROJECT_ID
from graftwork.core.tool import Limit, tool
from graftwork.graph.model import Node, where
from graftwork.search.exploration import shortened

SHORT = 80
CATEGORIES = {"KnowledgePack": "pack", "Repository": "repository"}


class Graph(TypedDict):
    id: str
    name: str
    description: str
    category: str
    shortDescription: str


class Graphs(TypedDict):
    graphs: list[Graph]
    truncated: bool


@tool(name="listAvailableGraphs")
def list_available_graphs(engine: Engine, limit: Limit = 50) -> Graphs:
    """List the knowledge graphs in the store: the project, each knowledge pack and each outside repository. Their ids
    are nodes to start exploring from."""
    store = engine.store
    fields = ["name", "description"]
    nodes = store.select(where(id=PROJECT_ID), fields=fields)
    for label in CATEGORIES:
        others = where(label).having("id", "!=", PROJECT_ID).having("skipped", "missing")
        nodes += store.select(others, limit=limit + 1, fields=fields)
    return Graphs(graphs=[_graph(node) for node in nodes[:limit]], truncated=len(nodes) > limit)


def _graph(node: Node) -> Graph:
    category = "project" if node.id == PROJECT_ID else CATEGORIES[node.label]
    description = " ".join(str(node.props.get("description", "")).split()) or f"The {category} {node.name}."
    short = shortened(description.partition(". ")[0], SHORT)
    return Graph(id=node.id, name=node.name, description=description, category=category, shortDescription=short)
