"""Keywords and vectors, fused."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable

from graftwork.classifiers.stopwords import STOPWORDS
from graftwork.pipeline.engine import Engine
from graftwork.pipeline.graph.model import ANY, Match, Passage, Where
from graftwork.pipeline.graph.words import terms

Ranker = Callable[[Engine, str, Collection[str], int, Where], list[Match]]
"""Each node's best passage, best first, with a score from 0 to 1."""

POOL = 100
UNRELATED = 0.15
"""The cosine that texts on different subjects seldom pass."""
RELATED = 0.3


def has_vectors(engine: Engine) -> bool:
    return bool(engine.store.get("meta", "embedder"))


def telling(query: str) -> list[str]:
    """The query's words without its stopwords, unless it has no others."""
    words = terms(query)
    return [word for word in words if word not in STOPWORDS] or words


def stems(text: str) -> set[str]:
    from Stemmer import Stemmer

    return set(Stemmer("porter").stemWords(terms(text)))


def per_node(matches: Iterable[Match]) -> list[Match]:
    best: dict[str, Match] = {}
    for match in sorted(matches, key=lambda match: -match.score):
        best.setdefault(match.passage.node, match)
    return list(best.values())


def keyword(engine: Engine, query: str, spaces: Collection[str], limit: int, where: Where = ANY) -> list[Match]:
    found = per_node(engine.store.search_text(telling(query), spaces, where, max(POOL, 3 * limit)))[:limit]
    return [Match(passage, score / found[0].score) for passage, score in found]


def semantic(engine: Engine, query: str, spaces: Collection[str], limit: int, where: Where = ANY) -> list[Match]:
    if not has_vectors(engine):
        return []
    found = engine.store.search_vector(engine.embedder.encode(query).vector, spaces, where, max(POOL, 3 * limit))
    return [Match(passage, _scaled(cosine)) for passage, cosine in per_node(found)[:limit] if cosine > 0]


def _scaled(cosine: float) -> float:
    return 0.5 * cosine / RELATED if cosine < RELATED else min(1, 0.5 + 0.5 * (cosine - RELATED) / (1 - RELATED))


def fused(engine: Engine, query: str, spaces: Collection[str], limit: int, where: Where = ANY) -> list[Match]:
    pool = max(POOL, 3 * limit)
    sides = [engine.store.search_text(telling(query), spaces, where, pool)]
    if has_vectors(engine):
        sides.append(engine.store.search_vector(engine.embedder.encode(query).vector, spaces, where, pool))
    scores: defaultdict[Passage, float] = defaultdict(float)
    for side in sides:
        for passage, score in side:
            spread = side[0].score - side[-1].score
            scores[passage] += ((score - side[-1].score) / spread if spread else 1) / len(sides)
    return per_node(Match(*pair) for pair in scores.items())[:limit]


def hybrid(engine: Engine, query: str, spaces: Collection[str], limit: int, where: Where = ANY) -> list[Match]:
    return fused(engine, query, spaces, limit, where)
