from typing import Literal

from graftwork.core.engine import Engine
from graftwork.core.tool import Limit, Text, tool
from graftwork.search import match_lines, memories
from graftwork.search.hits import Results, cut
from graftwork.search.modes import MODES
from graftwork.search.scope import scope_of

Mode = Literal["hybrid", "keyword", "semantic", "concept", "analogy", "memory", "discover", "dci"]


@tool()
def graph_search(
    engine: Engine,
    query: Text,
    mode: Mode = "hybrid",
    top_k: Limit = 10,
    labels: list[Text] | None = None,
    sources: list[Text] | None = None,
    since: str | None = None,
    until: str | None = None,
    companion_id: memories.Companion = memories.COMPANION,
) -> Results:
    """Search the stored articles, papers, posts, notes and the project's code. Each hit is one node with its best
    passage. Modes: hybrid (words, meaning and links; the best general choice), keyword, semantic, concept (a concept
    and what is about it), analogy (like things from other sources), memory (a companion's memories), discover
    (unreviewed items that bridge the query to the project), dci (the best hits and two hops around them, with paths).

    Args:
        query: A question, words or an identifier. No character has a special meaning.
        top_k: The most hits to give.
        labels: Only nodes of these types, such as Article, SocialPost or Function.
        sources: Only from these sites, URL starts, files or folders; or of these kinds, such as research_paper.
        since: Only what was published from then on: a date, a time, or an age such as 7d.
        until: Only what was published up to then.
        companion_id: Whose memories the memory mode reads.
    """
    if not engine.has_store:
        return cut([], top_k, note="Nothing is stored here yet. Run `graftwork ingest`.")
    scope = scope_of(engine, labels, sources, since, until)
    if mode == "memory":
        return cut(memories.recall(engine, companion_id, query, top_k, scope.where), top_k)
    found = MODES[mode](engine, query, scope, top_k)
    match_lines.mark(engine.store, query, found["results"])
    return found
