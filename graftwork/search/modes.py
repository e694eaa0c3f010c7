"""The search modes that lean on the graph. Each gives its hits best first, cut to the limit."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from functools import partial

from graftwork.classifiers.names import concept_name
from graftwork.core import project
from graftwork.core.engine import Engine
from graftwork.graph.model import ANY, CODE, KNOWLEDGE, PROJECT_DOCS, Match, Node, where
from graftwork.graph.store import Store
from graftwork.search import hybrid
from graftwork.search.hits import (
    SPARE,
    Hit,
    Results,
    Step,
    best_first,
    by_node,
    cut,
    hit,
    hits,
    is_readable,
    openings,
    per_node,
    summaries,
)
from graftwork.search.scope import EVERYTHING, Scope
from graftwork.search.walk import is_listed, other_end, walk
from graftwork.search.wording import stems
from graftwork.text.words import terms

Mode = Callable[[Engine, str, Scope, int], Results]
CANDIDATES = 100
NO_VECTORS = "Nothing is embedded yet. Run `graftwork ingest` again without --no-embed."
ALIASES = "aliases", "pack_aliases"
SEEDS = 3
FAN = 25
PER_HOP = 0.6
"""The share of a hit's score that passes along one edge."""


def by_words(rank: hybrid.Ranker, engine: Engine, query: str, scope: Scope, limit: int) -> Results:
    from graftwork.search.lines import with_lines

    found = hits(engine.store, rank(engine, query, scope.spaces, limit + SPARE, scope.where))
    return cut(with_lines(engine, query, scope, found, limit), limit)


def semantic(engine: Engine, query: str, scope: Scope, limit: int) -> Results:
    found = hits(engine.store, hybrid.semantic(engine, query, scope.spaces, limit + SPARE, scope.where))
    return cut(found, limit, note="" if hybrid.has_vectors(engine) else NO_VECTORS)


def concept(engine: Engine, query: str, scope: Scope, limit: int) -> Results:
    concepts = {node.id: node for node in find_concepts(engine, query)}
    if not concepts:
        return cut([], limit, note="No concept has that id, name or alias. The hybrid mode searches the texts.")
    passages = openings(engine.store, concepts)
    heads = [hit(node, passages[id], 1) for id, node in concepts.items() if scope.takes(node.label)]
    return cut(heads + _about(engine, concepts, scope, limit), limit)


def _about(engine: Engine, concepts: Mapping[str, Node], scope: Scope, limit: int) -> list[Hit]:
    """Found both ways round, so that the best of a popular concept's items are found without reading them all."""
    store = engine.store
    names = " ".join(node.name for node in concepts.values())
    close = by_node(hybrid.fused(engine, names, scope.spaces, CANDIDATES + limit, scope.where))
    central = {}
    for edge in [*store.edges(close, "out", limit=FAN), *store.edges(concepts, "in", limit=10 * CANDIDATES + limit)]:
        if edge.target in concepts and edge.source not in concepts and edge.type != "CONTAINS":
            central[edge.source] = 1 / (edge.props or {}).get("rank", 1)
    nodes = {id: node for id, node in summaries(store, central, scope.where).items() if is_listed(node)}
    scores = {id: 0.3 * central[id] + 0.6 * (close[id].score if id in close else 0) for id in nodes}
    return _best_hits(store, nodes, scores, close, 2 * limit)


def _best_hits(
    store: Store, nodes: Mapping[str, Node], scores: Mapping[str, float], matches: Mapping[str, Match], limit: int
) -> list[Hit]:
    """Each with the passage that matched, or else with its opening."""
    best = sorted(scores, key=lambda id: (-scores[id], id))[:limit]
    passages = openings(store, {id: nodes[id] for id in best if id not in matches})
    passages |= {id: match.passage for id, match in matches.items()}
    return hits(store, [Match(passages[id], scores[id]) for id in best])


def find_concepts(engine: Engine, query: str) -> list[Node]:
    """By id or name, else by alias, else those whose name holds the query."""
    store = engine.store
    folded = " ".join(query.casefold().split())
    concepts = where("Concept")
    ids = [query.strip(), *(node.id for node in store.named({folded, concept_name(query)}, concepts))]
    if exact := summaries(store, ids, concepts):
        return list(exact.values())
    # An alias is a wording from some text, so the texts that hold its words lead to it. A pack lists its own.
    holders = [match.passage.node for match in hybrid.keyword(engine, query, [KNOWLEDGE], CANDIDATES)]
    near = {*holders, *(edge.target for edge in store.edges(holders, "out", ["ABOUT"]))}
    fields = ["name", "record_id", *ALIASES]
    described = store.select(concepts.having("id", "in", list(near)), fields=fields)
    described += store.select(concepts.having("id", "prefix", ["pack:"]), fields=fields)
    aliased = [node for node in described if folded in _other_names(node)]
    return aliased or store.search_name(concept_name(query) or folded, concepts, SEEDS)


def _other_names(node: Node) -> list[str]:
    names = []
    for key in "record_id", *ALIASES:
        given = node.props.get(key, [])
        names += given if isinstance(given, list) else [given]
    return [str(name).casefold() for name in names]


def analogy(engine: Engine, query: str, scope: Scope, limit: int) -> Results:
    from graftwork.classifiers.vectors import unpack

    store = engine.store
    if not hybrid.has_vectors(engine):
        return cut([], limit, note=NO_VECTORS)
    best = hits(store, hybrid.fused(engine, query, EVERYTHING.spaces, 1))
    if not best:
        return cut([], limit)
    anchor = best[0]["document_id"]
    source = best[0]["metadata"]["source"]
    stored = [p.vector for p in store.passages([anchor]) if p.vector and best[0]["content"] in (p.text, p.title)]
    vector = unpack(stored[:1])[0] if stored else engine.embedder.encode(best[0]["content"]).vector
    elsewhere = scope.where.having("id", "!=", anchor)
    if source:
        elsewhere = elsewhere.having("source", "!=", source).having("path", "!=", source)
    alike = per_node(store.search_vector(vector, scope.spaces, elsewhere, CANDIDATES + 2 * limit))
    around = _neighbourhoods(store, [anchor, *(match.passage.node for match in alike)])
    scored = [
        Match(passage, 0.6 * cosine + 0.4 * sum(map(_overlap, around[anchor], around[passage.node])) / 2)
        for passage, cosine in alike
        if cosine > hybrid.UNRELATED
    ]
    return cut(hits(store, scored), limit, note=f"Like {best[0]['metadata']['title']} ({anchor}), from other sources.")


def _neighbourhoods(store: Store, ids: Collection[str]) -> dict[str, tuple[set[str], set[str]]]:
    """For each node, its neighbours and the kinds of edge that it has."""
    around: dict[str, tuple[set[str], set[str]]] = {id: (set(), set()) for id in ids}
    for edge in store.edges(ids, "both", limit=FAN):
        for side, id in ("out", edge.source), ("in", edge.target):
            if id in around:
                around[id][0].add(other_end(edge, id))
                around[id][1].add(f"{side} {edge.type}")
    return around


def _overlap(ours: set[str], theirs: set[str]) -> float:
    return len(ours & theirs) / (len(ours | theirs) or 1)


def discover(engine: Engine, query: str, scope: Scope, limit: int) -> Results:
    from graftwork.pipeline.candidates import decisions
    from graftwork.pipeline.scoring import verdicts

    store = engine.store
    settings = project.load(engine)
    if not (settings.root or settings.interests):
        return cut([], limit, note="There is no project to bridge to. Run `graftwork init`.")
    if not hybrid.has_vectors(engine):
        return cut([], limit, note=NO_VECTORS)
    verdicts.refresh(engine)
    items = scope.where._replace(labels=()) if scope.takes("Concept") else scope.where
    matches = by_node(hybrid.fused(engine, query, [KNOWLEDGE], CANDIDATES + limit, items))
    reviewed = decisions.settled(store)
    scored = store.select(ANY.having("id", "in", [id for id in matches if id not in reviewed]), fields=["relevance"])
    relevance = {node.id: node.props.get("relevance", 0) for node in scored}
    weighed = [Match(m.passage, m.score**0.5 * relevance[id]) for id, m in matches.items() if relevance.get(id)]
    bridges = hits(store, weighed)
    found = bridges + _bridging_concepts(store, bridges[:limit], settings.interests)
    return cut(best_first(hit for hit in found if scope.takes(hit["metadata"]["label"])), limit)


def _bridging_concepts(store: Store, items: list[Hit], interests: list[str]) -> list[Hit]:
    """The items' concepts that the project's own code, docs or interests speak of too."""
    scores = {item["document_id"]: item["score"] for item in items}
    support = defaultdict[str, list[float]](list)
    for edge in store.edges(scores, "out", ["ABOUT"]):
        support[edge.target].append(scores[edge.source])
    likeliest = sorted(support, key=lambda id: (-sum(support[id]), id))[:FAN]
    shared = {}
    for id, node in summaries(store, likeliest).items():
        own = store.search_text(terms(node.name), [CODE, PROJECT_DOCS], ANY, SEEDS)
        texts = [*interests, *(f"{passage.title} {passage.text}" for passage, _ in own)]
        if any(stems(node.name) <= stems(text) for text in texts):
            shared[id] = node
    passages = openings(store, shared)
    found = best_first(hit(node, passages[id], 0.9 * max(support[id])) for id, node in shared.items())
    return found[:SEEDS]


def dci(engine: Engine, query: str, scope: Scope, limit: int) -> Results:
    store = engine.store
    close = hybrid.hybrid(engine, query, scope.spaces, CANDIDATES, scope.where)
    seeds = {seed["document_id"]: seed for seed in hits(store, close[: 2 * SEEDS])[:SEEDS]}
    matches = by_node(close)
    around = walk(store, list(seeds), depth=2, most=2 * CANDIDATES + limit, fan=FAN)
    nodes = summaries(store, around.nodes, scope.where)
    scores = {}
    for id in nodes:
        path = around.paths[id]
        start = path[0].source if path[0].source in seeds else path[0].target
        own = matches[id].score if id in matches else 0
        # A node with nothing to read, such as a concept, shows in the paths through it and so may rank lower.
        weight = 1 if is_readable(nodes[id]) else PER_HOP**2
        scores[id] = weight * PER_HOP ** len(path) * (seeds[start]["score"] + own) / 2
    found = [*seeds.values(), *_best_hits(store, nodes, scores, matches, limit)]
    for one in found:
        edges = around.paths[one["document_id"]]
        one["path"] = [Step(source=edge.source, type=edge.type, target=edge.target) for edge in edges]
    return cut(found, limit, around.truncated or len(scores) > limit)


MODES: dict[str, Mode] = {
    "hybrid": partial(by_words, hybrid.hybrid),
    "keyword": partial(by_words, hybrid.keyword),
    "semantic": semantic,
    "concept": concept,
    "analogy": analogy,
    "discover": discover,
    "dci": dci,
}
