"""The search modes that lean on the graph. Each gives its hits best first, cut to the limit."""

from collections import defaultdict
from collections.abc import Callable, Collection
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


def ranked(rank: hybrid.Ranker, engine: Engine, query: str, scope: Scope, limit: int) -> Results:
    found = hits(engine.store, rank(engine, query, scope.spaces, limit + SPARE, scope.where))
    return cut(found, limit, note=NO_VECTORS if rank is hybrid.semantic and not hybrid.has_vectors(engine) else "")


def concept(engine: Engine, query: str, scope: Scope, limit: int) -> Results:
    store = engine.store
    concepts = {node.id: node for node in find_concepts(engine, query)}
    if not concepts:
        return cut([], limit, note="No concept has that id, name or alias. The hybrid mode searches the texts.")
    # Both ways round, so that the best of a popular concept's items are found without reading them all.
    names = " ".join(node.name for node in concepts.values())
    close = {m.passage.node: m for m in hybrid.fused(engine, names, scope.spaces, CANDIDATES + limit, scope.where)}
    inward = store.edges(concepts, "in", limit=10 * CANDIDATES + limit)
    central = {
        edge.source: 1 / (edge.props or {}).get("rank", 1)
        for edge in [*store.edges(close, "out", limit=FAN), *inward]
        if edge.target in concepts and edge.source not in concepts and edge.type != "CONTAINS"
    }
    nodes = {id: node for id, node in summaries(store, central, scope.where).items() if is_listed(node)}
    scores = {id: 0.3 * central[id] + 0.6 * (close[id].score if id in close else 0) for id in nodes}
    best = sorted(scores, key=lambda id: (-scores[id], id))[: 2 * limit]
    passages = openings(store, {id: nodes[id] for id in best if id not in close} | concepts)
    about = hits(store, [Match(close[id].passage if id in close else passages[id], scores[id]) for id in best])
    heads = [
        hit(node, passages[id], 1)
        for id, node in concepts.items()
        if node.label in (scope.where.labels or [node.label])
    ]
    return cut(heads + about, limit)


def find_concepts(engine: Engine, query: str) -> list[Node]:
    """By id or name, else by alias, else those whose name holds the query."""
    store, folded, concepts = engine.store, " ".join(query.casefold().split()), where("Concept")
    ids = [query.strip(), *(node.id for node in store.named({folded, concept_name(query)}, concepts))]
    if exact := summaries(store, ids, concepts):
        return list(exact.values())
    # An alias is a wording from some text, so the texts that hold its words lead to it. A pack lists its own.
    holders = [match.passage.node for match in hybrid.keyword(engine, query, [KNOWLEDGE], CANDIDATES)]
    near = {*holders, *(edge.target for edge in store.edges(holders, "out", ["ABOUT"]))}
    described = [
        node
        for some in (concepts.having("id", "in", list(near)), concepts.having("id", "prefix", ["pack:"]))
        for node in store.select(some, fields=["name", "record_id", *ALIASES])
    ]
    aliased = [node for node in described if folded in _other_names(node)]
    return aliased or store.search_name(concept_name(query) or folded, concepts, SEEDS)


def _other_names(node: Node) -> list[str]:
    given = [node.props.get(key, []) for key in ("record_id", *ALIASES)]
    return [str(name).casefold() for names in given for name in (names if isinstance(names, list) else [names])]


def analogy(engine: Engine, query: str, scope: Scope, limit: int) -> Results:
    from graftwork.classifiers.vectors import unpack

    store = engine.store
    if not hybrid.has_vectors(engine):
        return cut([], limit, note=NO_VECTORS)
    best = hits(store, hybrid.fused(engine, query, EVERYTHING.spaces, 1))
    if not best:
        return cut([], limit)
    anchor, source = best[0]["document_id"], best[0]["metadata"]["source"]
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

    store, settings = engine.store, project.load(engine)
    if not (settings.root or settings.interests):
        return cut([], limit, note="There is no project to bridge to. Run `graftwork init`.")
    if not hybrid.has_vectors(engine):
        return cut([], limit, note=NO_VECTORS)
    verdicts.refresh(engine)
    reviewed = decisions.settled(store)
    labels = tuple(label for label in scope.where.labels if label != "Concept")
    items = scope.where._replace(labels=() if "Concept" in scope.where.labels else labels)
    matches = [
        m for m in hybrid.fused(engine, query, [KNOWLEDGE], CANDIDATES + limit, items) if m.passage.node not in reviewed
    ]
    scored = store.select(ANY.having("id", "in", [m.passage.node for m in matches]), fields=["relevance"])
    potential = {node.id: node.props.get("relevance", 0) for node in scored}
    bridges = hits(store, [Match(p, s**0.5 * potential[p.node]) for p, s in matches if potential.get(p.node)])
    found = bridges + _bridging_concepts(store, bridges[:limit], settings.interests)
    wanted = scope.where.labels
    return cut(best_first(hit for hit in found if not wanted or hit["metadata"]["label"] in wanted), limit)


def _bridging_concepts(store: Store, items: list[Hit], interests: list[str]) -> list[Hit]:
    """The items' concepts that the project's own code, docs or interests speak of too."""
    scores = {item["document_id"]: item["score"] for item in items}
    support = defaultdict[str, list[float]](list)
    for edge in store.edges(scores, "out", ["ABOUT"]):
        support[edge.target].append(scores[edge.source])
    likeliest = sorted(support, key=lambda id: (-sum(support[id]), id))[:FAN]
    concepts, shared = summaries(store, likeliest), {}
    for id, node in concepts.items():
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
    matches = {match.passage.node: match for match in close}
    around = walk(store, list(seeds), depth=2, most=2 * CANDIDATES + limit, fan=FAN)
    nodes, scores = summaries(store, around.nodes, scope.where), {}
    for id in nodes:
        path = around.paths[id]
        start = path[0].source if path[0].source in seeds else path[0].target
        own = matches[id].score if id in matches else 0
        # A node with nothing to read, such as a concept, shows in the paths through it and so may rank lower.
        weight = 1 if is_readable(nodes[id]) else PER_HOP**2
        scores[id] = weight * PER_HOP ** len(path) * (seeds[start]["score"] + own) / 2
    best = sorted(scores, key=lambda id: (-scores[id], id))[:limit]
    passages = openings(store, {id: nodes[id] for id in best if id not in matches})
    reached = hits(store, [Match(matches[id].passage if id in matches else passages[id], scores[id]) for id in best])
    for found in (*seeds.values(), *reached):
        found["path"] = [
            Step(source=e.source, type=e.type, target=e.target) for e in around.paths[found["document_id"]]
        ]
    return cut([*seeds.values(), *reached], limit, around.truncated or len(scores) > limit)


MODES: dict[str, Mode] = {
    "hybrid": partial(ranked, hybrid.hybrid),
    "keyword": partial(ranked, hybrid.keyword),
    "semantic": partial(ranked, hybrid.semantic),
    "concept": concept,
    "analogy": analogy,
    "discover": discover,
    "dci": dci,
}
