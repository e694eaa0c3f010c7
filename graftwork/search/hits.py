"""What a search answers with: one hit per node, holding its best passage."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import UTC, datetime
from typing import Annotated, Any, NotRequired

from annotated_types import Interval, MaxLen
from typing_extensions import TypedDict

from graftwork.graph.model import ANY, CODE_LABELS, Match, Node, Passage, Where
from graftwork.graph.store import Store

Few = Annotated[int, Interval(ge=1, le=50)]
Short = Annotated[str, MaxLen(2000)]
ALWAYS = ("source", "title", "url", "content_type", "record_id")
WHERE_KNOWN = ("published_at", "path", "line", "importance", "tags", "tier", "created_at")
FIELDS = ("name", "action", "ingested_at", "text_origin", "skipped", "qualname", "signature", *ALWAYS, *WHERE_KNOWN)
SPARE = 15
"""How many more are ranked than shown, since age may yet lower some."""
HALF_LIFE_DAYS = 30
OLDEST = 0.5
"""The share of its score that a decaying item never loses."""


class Step(TypedDict):
    source: str
    type: str
    target: str


class Hit(TypedDict):
    document_id: str
    content: str
    score: float
    metadata: dict[str, Any]
    path: NotRequired[list[Step]]


class Results(TypedDict):
    results: list[Hit]
    truncated: bool
    note: NotRequired[str]


class Timed(TypedDict):
    query: str
    results: list[Hit]
    total: int
    truncated: bool
    latency_ms: float


def summaries(store: Store, ids: Collection[str], where: Where = ANY) -> dict[str, Node]:
    """Those of the nodes that pass the filter, with what a hit shows of them. A whole text can run to megabytes."""
    found = store.select(where.having("id", "in", list(ids)), fields=FIELDS) if ids else []
    return {node.id: node for node in found}


def is_readable(node: Node) -> bool:
    """Whether it is an item, code or something written, and not just a name."""
    return not node.props.keys().isdisjoint(["source", "path", "created_at"])


def hit(node: Node, passage: Passage, score: float) -> Hit:
    content = passage.text or passage.title
    signature = node.props.get("signature", "")
    if node.label in CODE_LABELS and signature not in content:
        content = f"{signature}\n{passage.text}".strip()
    return Hit(document_id=node.id, content=content, score=round(score, 4), metadata=_metadata(node, passage))


def _metadata(node: Node, passage: Passage) -> dict[str, Any]:
    props = node.props
    metadata = {key: props.get(key) for key in ALWAYS} | {key: props[key] for key in WHERE_KNOWN if key in props}
    if node.label in CODE_LABELS:
        metadata["title"] = props.get("qualname") or props.get("path")
    metadata["source"] = metadata["source"] or props.get("path")
    metadata["title"] = metadata["title"] or node.name
    metadata["content_type"] = metadata["content_type"] or passage.space
    metadata["label"] = node.label
    if passage.place:
        metadata["place"] = passage.place
    if props.get("text_origin") == "model":
        metadata["relayed"] = True
    return metadata


def hits(store: Store, matches: Sequence[Match]) -> list[Hit]:
    """Best first, once age has lowered what decays."""
    nodes = summaries(store, [match.passage.node for match in matches])
    return best_first(
        hit(nodes[p.node], p, score * _freshness(nodes[p.node])) for p, score in matches if p.node in nodes
    )


def openings(store: Store, nodes: Mapping[str, Node]) -> dict[str, Passage]:
    """Each node's first passage, or its name where it has none."""
    named = {id: Passage(id, 0, node.label.lower(), node.name, "") for id, node in nodes.items()}
    return named | {passage.node: passage for passage in reversed(store.passages(nodes))}


def per_node(matches: Iterable[Match]) -> list[Match]:
    """Each node's best, best first."""
    best: dict[str, Match] = {}
    for match in sorted(matches, key=lambda match: -match.score):
        best.setdefault(match.passage.node, match)
    return list(best.values())


def by_node(matches: Iterable[Match]) -> dict[str, Match]:
    return {match.passage.node: match for match in matches}


def best_first(found: Iterable[Hit]) -> list[Hit]:
    return sorted(found, key=lambda hit: -hit["score"])


def cut(found: Sequence[Hit], limit: int, truncated: bool = False, note: str = "") -> Results:
    results = Results(results=list(found[:limit]), truncated=truncated or len(found) > limit)
    if note:
        results["note"] = note
    return results


def timed(query: str, found: Sequence[Hit], limit: int, seconds: float) -> Timed:
    shown = list(found[:limit])
    return Timed(
        query=query, results=shown, total=len(shown), truncated=len(found) > limit, latency_ms=round(1000 * seconds, 1)
    )


def recency(stamp: object) -> float:
    """1 for now, and half as much for each half-life before. A time that cannot be read counts as now."""
    try:
        moment = datetime.fromisoformat(str(stamp))
    except ValueError:
        return 1.0
    age = datetime.now(UTC) - moment.replace(tzinfo=moment.tzinfo or UTC)
    return float(0.5 ** (max(0, age.days) / HALF_LIFE_DAYS))


def _freshness(node: Node) -> float:
    if node.props.get("action") != "decay":
        return 1.0
    return OLDEST + (1 - OLDEST) * recency(node.props.get("published_at") or node.props.get("ingested_at"))
