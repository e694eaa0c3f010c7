"""Keywords and vectors, fused."""

from collections import defaultdict
from collections.abc import Collection

from graftwork.classifiers.stopwords import STOPWORDS
from graftwork.pipeline.engine import Engine
from graftwork.pipeline.graph.model import ANY, Match, Passage, Where
from graftwork.pipeline.graph.words import terms

POOL = 100


def hybrid(engine: Engine, query: str, spaces: Collection[str], limit: int, where: Where = ANY) -> list[Match]:
    """Each node's best passage, best first."""
    words, pool = terms(query), max(POOL, 3 * limit)
    sides = [engine.store.search_text([w for w in words if w not in STOPWORDS] or words, spaces, where, pool)]
    if engine.store.get("meta", "embedder"):
        sides.append(engine.store.search_vector(engine.embedder.encode(query).vector, spaces, where, pool))
    fused: defaultdict[Passage, float] = defaultdict(float)
    for side in sides:
        for passage, score in side:
            spread = side[0].score - side[-1].score
            fused[passage] += ((score - side[-1].score) / spread if spread else 1) / len(sides)
    best: dict[str, Match] = {}
    for passage in sorted(fused, key=lambda passage: -fused[passage]):
        best.setdefault(passage.node, Match(passage, fused[passage]))
    return list(best.values())[:limit]
