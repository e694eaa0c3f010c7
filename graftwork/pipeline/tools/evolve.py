from graftwork.pipeline.engine import Engine
from graftwork.pipeline.evolution import cycle
from graftwork.pipeline.tool import Limit, tool


@tool(["write"])
def evolve(engine: Engine, limit: Limit = 5) -> dict[str, list[str]]:
    """Turn the best pending candidates into plans."""
    return cycle.evolve(engine, limit)
