from typing import Annotated, Any, Literal

from annotated_types import Interval

from graftwork.core.engine import Engine
from graftwork.core.tool import tool
from graftwork.errors import UsageError
from graftwork.search.hits import Short
from graftwork.search.synthesis import synthesize
from graftwork.tools import execute


@tool()
def graph_analyze(
    engine: Engine,
    action: Literal["synthesize", "blast_radius", "security_scan"],
    query: Short = "",
    node_id: Short = "",
    depth: Annotated[int, Interval(ge=1, le=10)] | None = None,
    target: Short = "",
    prose: bool = True,
) -> dict[str, Any]:
    """Analyse what is stored. synthesize: what the sources say about a question, as cited quotes grouped by concept,
    with the people and code concerned. blast_radius: the code and tests that a change to a symbol or file would
    reach. security_scan: likely weaknesses in the project's code.

    Args:
        query: For synthesize: the question.
        node_id: For blast_radius: the id, name or path of a function, class or file.
        depth: For blast_radius: how many calls away to look.
        target: For security_scan: a file or folder of the project; all of it if left out.
        prose: For synthesize: add a checked summary, if a language model is configured and the caller may spend.
    """
    if action == "security_scan":
        return dict(execute(engine, "security_scan", {"target": target} if target else {}))
    if action == "synthesize":
        if not query.strip():
            raise UsageError("graph_analyze: synthesize needs query")
        return dict(synthesize(engine, query, prose))
    if not node_id.strip():
        raise UsageError("graph_analyze: blast_radius needs node_id")
    return dict(execute(engine, "impact", {"symbol": node_id} | ({"depth": depth} if depth else {})))
