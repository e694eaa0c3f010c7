"""Search that weighs meaning against closeness, in the graph, to the things that a query names."""

from collections.abc import Collection, Mapping, Sequence

from graftwork.classifiers.names import concept_name
from graftwork.core.engine import Engine
from graftwork.graph.model import Match, Node
from graftwork.graph.store import Store
from graftwork.search import hybrid
from graftwork.search.hits import Hit, by_node, hits, is_readable, openings, summaries
from graftwork.search.scope import EVERYTHING
from graftwork.search.walk import is_listed, other_end, walk
from graftwork.text.stopwords import STOPWORDS

LONGEST_NAME = 6
MOST_WORDS = 60
MOST_ENTITIES = 10
CANDIDATES = 100


def named_in(store: Store, query: str) -> list[Node]:
    """The nodes whose name stands in the query, longest name first."""
    words = [word.strip("\"'`“”‘’()[],.:;!?") for word in query.split()[:MOST_WORDS]]
    runs = {" ".join(words[at : at + size]) for size in range(1, LONGEST_NAME + 1) for at in range(len(words))}
    return called(store, [run for run in runs if not set(run.lower().split()) <= STOPWORDS])


def called(store: Store, names: Sequence[str]) -> list[Node]:
    """The nodes with one of these names or ids, longest name first."""
    spellings = {spelt for name in names for spelt in (name, name.removeprefix("@"), concept_name(name)) if spelt}
    nodes = summaries(store, [*names, *(node.id for node in store.named(spellings)[: 10 * CANDIDATES])]).values()
    return sorted(filter(is_listed, nodes), key=lambda node: (-len(node.name), node.id))[:MOST_ENTITIES]


def weighted(
    engine: Engine, query: str, limit: int, semantic: float, graph: float, favoured: Sequence[str]
) -> list[Hit]:
    """A node scores on the graph's side for each entity that it is, or has an edge to."""
    store = engine.store
    weights = {node.id: 1.0 for node in named_in(store, query)} | {node.id: 2.0 for node in called(store, favoured)}
    rank = hybrid.semantic if hybrid.has_vectors(engine) else hybrid.keyword
    close = by_node(rank(engine, query, EVERYTHING.spaces, CANDIDATES + limit))
    nearness = _nearness(store, weights, close, limit)
    others = summaries(store, nearness.keys() - close.keys())
    readable = openings(store, {id: node for id, node in others.items() if is_listed(node) and is_readable(node)})
    if not weights:
        graph = 0
    nearest = max(nearness.values(), default=1)
    total = semantic + graph or 1
    matches = []
    for passage, score in [*close.values(), *(Match(passage, 0) for passage in readable.values())]:
        if weighed := semantic * score + graph * nearness.get(passage.node, 0) / nearest:
            matches.append(Match(passage, weighed / total))
    return hits(store, matches)


def _nearness(store: Store, weights: Mapping[str, float], close: Collection[str], limit: int) -> dict[str, float]:
    """For each node, the weight of the entities that it is or touches."""
    around = walk(store, list(weights), depth=1, most=CANDIDATES + limit)
    touches = {id: {id} for id in weights}
    for edge in [*around.edges, *store.edges(close, "out", limit=CANDIDATES)]:
        for entity in weights.keys() & {edge.source, edge.target}:
            touches.setdefault(other_end(edge, entity), set()).add(entity)
    return {id: sum(map(weights.__getitem__, entities)) for id, entities in touches.items()}
