"""Where in the project a described change would go."""

from typing import NamedTuple

from graftwork.classifiers.vectors import Vectors
from graftwork.pipeline.engine import Engine
from graftwork.pipeline.graph.model import CODE, Node
from graftwork.pipeline.search.hybrid import hybrid


class Place(NamedTuple):
    path: str
    score: float
    symbols: list[Node]
    closeness: float = 1.0
    words: list[str] = []  # noqa: RUF012


class Described(NamedTuple):
    keys: list[tuple[str, int]]
    vectors: Vectors


def code_vectors(engine: Engine) -> Described:
    return Described(*engine.store.vectors(CODE))


def locate(engine: Engine, text: str, limit: int) -> list[Place]:
    matches = hybrid(engine, text[:2000], [CODE], 60)
    nodes = engine.store.nodes([match.passage.node for match in matches])
    places: dict[str, Place] = {}
    for passage, score in matches:
        node = nodes[passage.node]
        path, total, symbols, *_ = places.get(node.props["path"]) or Place(node.props["path"], 0, [])
        places[path] = Place(path, total + score / 2 ** len(symbols), [*symbols, node])
    return sorted(places.values(), key=lambda place: -place.score)[:limit]
