"""Keywords, vectors and one hop of links, fused."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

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
CLOSE_TO_NONSENSE = 0.45
"""The cosine that random letters can reach with some text, code above all."""
MOST_PIECES = 2
"""The model cuts what is no word into more tokens than this."""


def has_vectors(engine: Engine) -> bool:
    return bool(tables.EMBEDDER.get(engine.store))


def keyword(engine: Engine, query: str, spaces: Collection[str], limit: int, where: Where = ANY) -> list[Match]:
    found = per_node(_by_words(engine, query, Scope(tuple(spaces), where), limit))[:limit]
    return [Match(passage, score / found[0].score) for passage, score in found]


def semantic(engine: Engine, query: str, spaces: Collection[str], limit: int, where: Where = ANY) -> list[Match]:
    """Rank by meaning alone. A score means the same for every query: 0.5 is related, and 1 is the same text."""
    found = per_node(_by_meaning(engine, _vector(engine, query), Scope(tuple(spaces), where), limit))[:limit]
    if found and _is_nonsense(engine, query, spaces, found[0].score):
        return []
    return [Match(passage, _graded(cosine)) for passage, cosine in found if cosine > 0]


def fused(engine: Engine, query: str, spaces: Collection[str], limit: int, where: Where = ANY) -> list[Match]:
    """Rank by words and meaning together. Unlike `hybrid`, it follows no links."""
    return per_node(_fuse(engine, query, _vector(engine, query), Scope(tuple(spaces), where), limit))[:limit]


def hybrid(engine: Engine, query: str, spaces: Collection[str], limit: int, where: Where = ANY) -> list[Match]:
    vector = _vector(engine, query)
    scope = Scope(tuple(spaces), where)
    matches = hops.favour_named(query, _fuse(engine, query, vector, scope, limit))
    return per_node([*matches, *hops.further(engine.store, query, vector, scope, matches)])[:limit]


class _Side(NamedTuple):
    """What the search by words, or the one by meaning, found."""

    matches: list[Match]
    weight: float
    missed: float
    """The score of what it cut off, which is taken to have just missed."""

    def scores(self, passages: Iterable[Passage]) -> Iterator[tuple[Passage, float, float]]:
        """Each passage with its own weighted score, and with the best of its node."""
        own = dict(self.matches)
        best = {passage.node: score for passage, score in reversed(self.matches)}
        for passage in passages:
            of_node = best.get(passage.node, self.missed)
            score = own.get(passage, min(self.missed, of_node))
            yield passage, self.weight * max(0, score), self.weight * max(0, of_node)


def _fuse(engine: Engine, query: str, vector: "Vectors | None", scope: Scope, limit: int) -> list[Match]:
    """Scores passages by their BM25, as a share of the best, and by their cosine, which needs no scaling.

    A node's best passage is credited with the node's best on each side, which may lie in two passages.
    """
    words = _by_words(engine, query, scope, limit)
    cosines = _by_meaning(engine, vector, scope, limit)
    if not words and (not cosines or _is_nonsense(engine, query, scope.spaces, cosines[0].score)):
        return []
    related = [passage for passage, cosine in cosines if cosine > UNRELATED]
    own = dict.fromkeys([*(passage for passage, _ in words), *related], 0.0)
    whole = own.copy()
    total = 1 + MEANING if cosines else 1
    by_words = _Side(words, 1 / words[0].score if words else 0, _just_missed(words))
    by_meaning = _Side(cosines + _checked(engine, vector, scope, words, cosines), MEANING, _just_missed(cosines))
    for side in by_words, by_meaning:
        for passage, score, of_node in side.scores(own):
            own[passage] += score / total
            whole[passage] += of_node / total
    best = {passage.node: passage for passage in sorted(own, key=own.__getitem__)}
    return [Match(passage, whole[passage] if passage is best[passage.node] else own[passage]) for passage in own]


def _just_missed(matches: list[Match]) -> float:
    return matches[-1].score if len(matches) >= POOL else 0


def _checked(
    engine: Engine, vector: "Vectors | None", scope: Scope, words: list[Match], cosines: list[Match]
) -> list[Match]:
    """The true cosines of the best by words, where they were cut off: for those, a guess would matter."""
    unsure = {passage.node for passage, _ in words[:CHECKED]} - {passage.node for passage, _ in cosines}
    if vector is None or not _just_missed(cosines) or not unsure:
        return []
    return engine.store.search_vector(vector, scope.spaces, ANY.having("id", "in", sorted(unsure)), POOL)


def _is_nonsense(engine: Engine, query: str, spaces: Collection[str], best_cosine: float) -> bool:
    """Whether no text has any of its words or is close to it. The model gives any string of letters some neighbours."""
    words = telling(query)
    if best_cosine >= CLOSE_TO_NONSENSE:
        return False
    has_real_word = any(engine.embedder.count_tokens(word) <= MOST_PIECES and word.isalpha() for word in words)
    if has_real_word and best_cosine > UNRELATED:
        return False
    return not engine.store.search_text(words, spaces, ANY, 1)


def _graded(cosine: float) -> float:
    if cosine <= RELATED:
        return cosine / RELATED / 2
    return min(1, 0.5 + (cosine - RELATED) / (1 - RELATED) / 2)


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
    size = max(POOL, 2 * nodes)
    found: dict[Passage, float] = {}
    for _ in range(ROUNDS):
        page = search(where, size)
        found.update(page)
        if len(page) < size or len({passage.node for passage in found}) >= nodes:
            break
        for node, _ in Counter(passage.node for passage, _ in page).most_common(CROWDING):
            where = where.having("id", "!=", node)
    return sorted(map(Match._make, found.items()), key=lambda match: -match.score)
