from graftwork.core.engine import Engine
from graftwork.core.tool import Limit, tool
from graftwork.evolution.attempts import backlog as waiting
from graftwork.evolution.attempts.options import Options


@tool()
def backlog(engine: Engine, limit: Limit | None = None) -> waiting.Backlog:
    """List the ideas that the user has accepted and that no coding agent has finished an attempt at.

    Args:
        limit: The most ideas to return; by default the setting `implement.limit`, which is 3.
    """
    return waiting.backlog(engine, limit or engine.settings.read(Options).limit)
