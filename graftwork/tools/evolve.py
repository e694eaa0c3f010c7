from graftwork.core.engine import Engine
from graftwork.core.tool import Limit, tool
from graftwork.evolution.shapes import Cycle


@tool(["write"])
def evolve(engine: Engine, limit: Limit = 5) -> Cycle:
    """Catch up with the project's folder, merge candidates that carry one idea, plan the best, and refresh plans whose
    code has changed. A configured LLM drafts the changes if the caller may spend.

    Args:
        limit: The most new plans to make.
    """
    from graftwork.evolution import cycle

    return cycle.evolve(engine, limit)
