from typing import Any

from typing_extensions import TypedDict

from graftwork.pipeline.engine import Engine
from graftwork.pipeline.graph.model import CODE, KNOWLEDGE, PROJECT_DOCS
from graftwork.pipeline.search.hybrid import hybrid
from graftwork.pipeline.tool import Limit, Text, tool


class Hit(TypedDict):
    document_id: str
    content: str
    score: float
    metadata: dict[str, Any]


class Results(TypedDict):
    results: list[Hit]


@tool()
def graph_search(engine: Engine, query: Text, top_k: Limit = 10) -> Results:
    """Search everything stored, by keywords and by meaning."""
    matches = hybrid(engine, query, [KNOWLEDGE, CODE, PROJECT_DOCS], top_k)
    nodes = engine.store.nodes([match.passage.node for match in matches])
    keys = "source", "title", "url", "content_type", "record_id"
    return Results(
        results=[
            Hit(document_id=p.node, content=p.text, score=score, metadata={k: nodes[p.node].props.get(k) for k in keys})
            for p, score in matches
        ]
    )
