from typing import Annotated, Any

from annotated_types import Interval
from typing_extensions import TypedDict

from graftwork.core.engine import Engine
from graftwork.core.tool import Text, tool
from graftwork.pipeline.scoring import verdicts


class Rows(TypedDict):
    rows: list[dict[str, Any]]
    truncated: bool


@tool()
def graph_query(
    engine: Engine,
    cypher: Text,
    params: dict[str, Any] | None = None,
    limit: Annotated[int, Interval(ge=1, le=100_000)] = 1000,
    timeout: Annotated[float, Interval(ge=0.1, le=300)] = 10,
) -> Rows:
    """Run a read-only Cypher query on the graph. Labels include SocialPost, Article, Person, Concept,
    EvolutionCandidate, Plan, File, Class and Function; every node has `id` and `name`.

    Args:
        cypher: The query, such as MATCH (a:Article)-[:ABOUT]->(c:Concept {name: $name}) RETURN a.name
        params: Values for the query's $parameters.
        limit: The most rows to return.
        timeout: Seconds after which the query is stopped.
    """
    verdicts.refresh_if_able(engine)
    rows = engine.store.cypher(cypher, params or {}, timeout, limit + 1)
    return Rows(rows=rows[:limit], truncated=len(rows) > limit)
