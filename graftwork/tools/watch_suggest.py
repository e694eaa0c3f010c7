from typing_extensions import TypedDict

from graftwork.core.engine import Engine
from graftwork.core.tool import Limit, tool
from graftwork.pipeline.sources.suggestions import Suggestion, suggestions


class Suggestions(TypedDict):
    suggestions: list[Suggestion]
    truncated: bool


@tool()
def watch_suggest(engine: Engine, limit: Limit = 12) -> Suggestions:
    """Propose feeds and searches to watch, from the project's interests, concepts and dependencies.

    It fetches nothing and adds no watch.

    Args:
        limit: The most to propose.
    """
    found = suggestions(engine) if engine.has_store else []
    return Suggestions(suggestions=found[:limit], truncated=len(found) > limit)
