from graftwork.core.engine import Engine
from graftwork.core.tool import Limit, Text, tool
from graftwork.evolution import digest as period


@tool(lambda call: ["read", "write"] if call["new"] else ["read"])
def digest(engine: Engine, since: Text = "7d", limit: Limit = 5, new: bool = False) -> period.Digest:
    """Sum up a period: new ideas, rising concepts and failing sources, as data and as Markdown.

    Args:
        since: How far back to look, such as 1d, 7d or 2w.
        limit: The most ideas to include.
        new: Only what no earlier call with `new` has returned, and then ideas of any age.
    """
    return period.digest(engine, since, limit, new)
