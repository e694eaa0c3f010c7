"""What companions remember. Each has its own memories, and no search crosses from one companion to another."""

from collections import Counter
from typing import Annotated, Literal

from annotated_types import Interval, Len
from typing_extensions import TypedDict

from graftwork.core import clock
from graftwork.core.engine import Engine
from graftwork.core.items import clean
from graftwork.errors import UsageError
from graftwork.graph import tables
from graftwork.graph.model import ANY, MEMORY, Match, Node, Patch, Props, Where, digest
from graftwork.pipeline.patches import NAME_LENGTH, opening
from graftwork.search import entities, hybrid, writing
from graftwork.search.hits import Hit, best_first, by_node, hit, openings, recency, summaries
from graftwork.search.walk import other_end

Companion = Annotated[str, Len(1, 100)]
Importance = Annotated[int, Interval(ge=1, le=10)]
Origin = Literal["agent", "conversation", "compaction", "manual"]
COMPANION = "hermes"
CANDIDATES = 100
SEEDS = 3
PER_HOP = 0.5


class Stored(TypedDict):
    id: str
    companion_id: str
    status: Literal["added", "updated"]


class Stats(TypedDict):
    companion_id: str
    status: Literal["healthy", "degraded"]
    problem: str | None
    total_memories: int
    by_source: dict[str, int]
    by_tier: dict[str, int]
    top_tags: dict[str, int]
    average_importance: float | None
    oldest: str | None
    newest: str | None


def owned_by(companion: str, where: Where = ANY) -> Where:
    return Where(("Memory",), where.tests).having("companion_id", "=", companion)


def remember(
    engine: Engine, content: str, companion_id: str, importance: int, tags: list[str] | None, source: str, more: Props
) -> Stored:
    """The same words make the same memory, which then takes the new importance and gains the new tags."""
    content = clean(content).strip()
    if not content:
        raise UsageError("a memory needs content")
    id = f"memory:{digest(companion_id, content)}"
    now = clock.now()
    passages = writing.embedded(engine, id, MEMORY, "", content)

    def write() -> Stored:
        old = engine.store.node(id) or Node(id, "Memory", {"created_at": now, "tags": []})
        all_tags = sorted({*old.props["tags"], *filter(None, (clean(tag).strip() for tag in tags or ()))})
        own = {
            "name": opening(content, NAME_LENGTH),
            "content": content,
            "companion_id": companion_id,
            "importance": importance,
            "source": source,
            "tags": all_tags,
            "published_at": more.get("published_at") or now,
            "created_at": old.props["created_at"],
        }
        node = old.with_props(more | own)
        tagged = [passage._replace(title=" ".join(all_tags)) for passage in passages]
        writing.save(engine, Patch(id, group=writing.WRITTEN, nodes=[node], passages=tagged))
        return Stored(id=id, companion_id=companion_id, status="updated" if "content" in old.props else "added")

    return engine.store.atomically(write)


def recall(engine: Engine, companion: str, query: str, limit: int, where: Where = ANY) -> list[Hit]:
    """By words, by meaning and along edges. Importance and age reorder what is relevant, and add nothing to it."""
    store = engine.store
    own = owned_by(companion, where)
    matches = by_node(hybrid.fused(engine, query, [MEMORY], CANDIDATES + limit, own))
    seeds = {id: matches[id].score for id in list(matches)[:SEEDS]}
    seeds |= {node.id: 1.0 for node in entities.named_in(store, query)}
    linked: dict[str, float] = {}
    for edge in store.edges(seeds, "both", limit=CANDIDATES):
        for seed in seeds.keys() & {edge.source, edge.target}:
            linked[other_end(edge, seed)] = max(PER_HOP * seeds[seed], linked.get(other_end(edge, seed), 0))
    nodes = summaries(store, {*matches, *linked}, own)
    unmatched = openings(store, {id: node for id, node in nodes.items() if id not in matches})
    matches |= {id: Match(passage, 0) for id, passage in unmatched.items()}
    found = []
    for id, node in nodes.items():
        relevance = 1 - (1 - matches[id].score) * (1 - linked.get(id, 0))
        standing = 0.6 + 0.025 * node.props["importance"] + 0.15 * recency(node.props["published_at"])
        found.append(hit(node, matches[id].passage._replace(title=""), relevance * standing))
    return best_first(found)


def _problem(engine: Engine) -> str | None:
    if tables.EMBEDDER.get(engine.store) not in (None, engine.embedder_name):
        return "the vectors are from another model than the configured one; run `graftwork reindex`"
    if engine.store.unembedded(1, [MEMORY]):
        return "some memories have no vector and are found by their words alone; run `graftwork reindex`"
    return None


def stats(engine: Engine, companion: str) -> Stats:
    fields = ["source", "tier", "tags", "importance", "created_at"]
    rows = [node.props for page in engine.store.scan(owned_by(companion), fields) for node in page]
    problem = _problem(engine)
    return Stats(
        companion_id=companion,
        status="degraded" if problem else "healthy",
        problem=problem,
        total_memories=len(rows),
        by_source=dict(Counter(row["source"] for row in rows)),
        by_tier=dict(Counter(row["tier"] for row in rows if "tier" in row)),
        top_tags=dict(Counter(tag for row in rows for tag in row["tags"]).most_common(20)),
        average_importance=round(sum(row["importance"] for row in rows) / len(rows), 2) if rows else None,
        oldest=min((row["created_at"] for row in rows), default=None),
        newest=max((row["created_at"] for row in rows), default=None),
    )
