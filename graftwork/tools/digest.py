from graftwork.core.engine import Engine
from graftwork.core.tool import Limit, Text, tool
from graftwork.evolution import digest as period


@tool()
def digest(engine: Engine, since: Text = "7d", limit: Limit = 5) -> period.Digest:
    """Sum up a period: new ideas, rising concepts and failing sources, as data and as Markdown.

    Args:
        since: How far back to look, such as 1d, 7d or 2w.
        limit: The most ideas to include.
    """
    return period.digest(engine, since, limit)
