"""Keywords, vectors and one hop of links, fused."""

from collections import Counter
from collections.abc import Callable, Collection
from functools import partial
from typing import TYPE_CHECKING

from graftwork.core.engine import Engine
from graftwork.graph import tables
from graftwork.graph.model import ANY, Match, Passage, Where
from graftwork.search import hops
from graftwork.search.hits import per_node
from graftwork.search.scope import Scope
from graftwork.search.wording import telling

if TYPE_CHECKING:
    from graftwork.classifiers.vectors import Vectors

Ranker = Callable[[Engine, str, Collection[str], int, Where], list[Match]]
"""Each node's best passage, best first, with a score from 0 to 1."""

POOL = 100
CHECKED = 30
ROUNDS = 12
CROWDING = 25
MEANING = 2
"""The weight of a cosine, where the best match by words has 1."""
UNRELATED = 0.15
"""A cosine below this is no sign of anything."""
RELATED = 0.3
"""The cosine from which a text is on the query's subject."""


def has_vectors(engine: Engine) -> bool:
    return bool(tables.EMBEDDER.get(engine.store))


def keyword(engine: Engine, query: str, spaces: Collection[str], limit: int, where: Where = ANY) -> list[Match]:
    found = per_node(_by_words(engine, query, Scope(tuple(spaces), where), limit))[:limit]
    return [Match(passage, score / found[0].score) for passage, score in found]


def semantic(engine: Engine, query: str, spaces: Collection[str], limit: int, where: Where = ANY) -> list[Match]:
    """Here a score means the same for every query: 0.5 is related, and 1 is the same text."""
    found = per_node(_by_meaning(engine, _vector(engine, query), Scope(tuple(spaces), where), limit))[:limit]
    return [Match(p, min(c / RELATED, 1 + (c - RELATED) / (1 - RELATED), 2) / 2) for p, c in found if c > 0]


def fused(engine: Engine, query: str, spaces: Collection[str], limit: int, where: Where = ANY) -> list[Match]:
    """Without the hop."""
    return per_node(_fuse(engine, query, _vector(engine, query), Scope(tuple(spaces), where), limit))[:limit]


def hybrid(engine: Engine, query: str, spaces: Collection[str], limit: int, where: Where = ANY) -> list[Match]:
    vector, scope = _vector(engine, query), Scope(tuple(spaces), where)
    matches = hops.favour_named(query, _fuse(engine, query, vector, scope, limit))
    return per_node([*matches, *hops.further(engine.store, query, vector, scope, matches)])[:limit]


def _fuse(engine: Engine, query: str, vector: "Vectors | None", scope: Scope, limit: int) -> list[Match]:
    """Scores passages by their BM25, as a share of the best, and by their cosine, which needs no scaling.

    A node's best passage is credited with the node's best on each side, which may lie in two passages.
    """
    words, cosines = _by_words(engine, query, scope, limit), _by_meaning(engine, vector, scope, limit)
    own = dict.fromkeys([*(p for p, _ in words), *(p for p, cosine in cosines if cosine > UNRELATED)], 0.0)
    whole = dict.fromkeys((passage.node for passage in own), 0.0)
    total = 1 + MEANING if cosines else 1
    # What a side cut off is taken to have just missed. For the best by words that guess matters, so it is checked.
    missed = [side[-1].score if len(side) >= POOL else 0 for side in (words, cosines)]
    unsure = {passage.node for passage, _ in words[:CHECKED]} - {passage.node for passage, _ in cosines}
    if vector is not None and missed[1] and unsure:
        cosines += engine.store.search_vector(vector, scope.spaces, ANY.having("id", "in", sorted(unsure)), POOL)
    for side, rest, weight in (words, missed[0], 1 / words[0].score if words else 0), (cosines, missed[1], MEANING):
        scores, best = dict(side), {passage.node: score for passage, score in reversed(side)}
        for passage in own:
            own[passage] += weight * max(0, scores.get(passage, min(rest, best.get(passage.node, rest)))) / total
        for node in whole:
            whole[node] += weight * max(0, best.get(node, rest)) / total
    best_passages = {passage.node: passage for passage in sorted(own, key=own.__getitem__)}
    return [Match(p, whole[p.node] if p is best_passages[p.node] else score) for p, score in own.items()]


def _vector(engine: Engine, query: str) -> "Vectors | None":
    return engine.embedder.encode(query).vector if has_vectors(engine) and query.strip() else None


def _by_words(engine: Engine, query: str, scope: Scope, nodes: int) -> list[Match]:
    return _enough(partial(engine.store.search_text, telling(query), scope.spaces), scope.where, nodes)


def _by_meaning(engine: Engine, vector: "Vectors | None", scope: Scope, nodes: int) -> list[Match]:
    if vector is None:
        return []
    return _enough(partial(engine.store.search_vector, vector, scope.spaces), scope.where, nodes)


def _enough(search: Callable[[Where, int], list[Match]], where: Where, nodes: int) -> list[Match]:
    """Passages of so many nodes. Where a few long documents hold all of the best, it asks again without them."""
    size, found = max(POOL, 2 * nodes), dict[Passage, float]()
    for _ in range(ROUNDS):
        page = search(where, size)
        found.update(page)
        if len(page) < size or len({passage.node for passage in found}) >= nodes:
            break
        for node, _ in Counter(passage.node for passage, _ in page).most_common(CROWDING):
            where = where.having("id", "!=", node)
    return sorted(map(Match._make, found.items()), key=lambda match: -match.score)
