from graftwork.pipeline.engine import Engine
from graftwork.pipeline.evolution.shapes import Cycle
from graftwork.pipeline.tool import Limit, tool


@tool(["write"])
def evolve(engine: Engine, limit: Limit = 5) -> Cycle:
    """Merge candidates that carry one idea, plan the best, and refresh plans whose code has changed. A configured
    LLM drafts the changes if the caller may spend.

    Args:
        limit: The most new plans to make.
    """
    from graftwork.pipeline.evolution import cycle

    return cycle.evolve(engine, limit)
