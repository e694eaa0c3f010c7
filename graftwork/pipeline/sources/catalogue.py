"""Which knowledge packs there are, and what is wrong with one."""

from collections import deque
from collections.abc import Iterator
from dataclasses import replace

from typing_extensions import TypedDict

from graftwork.core.engine import Engine
from graftwork.core.items import Found, Item, Outcome, Ref
from graftwork.core.report import MOST_ERRORS, Failure, failure_of
from graftwork.errors import SourceError, reason
from graftwork.graph.model import Node, Patch, where
from graftwork.knowledge_packs import FOLDER
from graftwork.pipeline import sources
from graftwork.pipeline.sources import local, pack


class Summary(TypedDict):
    name: str
    target: str
    """What to give `ingest`."""
    version: str
    description: str
    items: int
    ingested: bool


class Packs(TypedDict):
    packs: list[Summary]
    errors: list[Failure]


def listing(engine: Engine) -> list[Summary]:
    found = {}
    if engine.has_store:
        nodes = engine.store.select(where("KnowledgePack"))
        sizes = engine.store.degrees([node.id for node in nodes], "out", ["CONTAINS"])
        found = {node.id: _summary(node, node.props.get("source", ""), sizes[node.id], True) for node in nodes}
    for path in local.pack_files(FOLDER):
        bundled = pack.load(path)
        node = Node(pack.pack_id(bundled), "KnowledgePack", bundled.about)
        found.setdefault(node.id, _summary(node, f"pack:{path.stem}", len(bundled.nodes), False))
    return sorted(found.values(), key=lambda summary: summary["name"])


def check(engine: Engine, target: str) -> Packs:
    """Read the pack and its files as an ingest would, but for its URLs."""
    try:
        first = sources.discover(engine, target, "pack")
    except (SourceError, OSError) as error:
        return Packs(packs=[], errors=[Failure(item=target, reason=reason(error))])
    nodes: list[Node] = []
    errors = []
    items = 0
    for found in _read_locally(engine, first):
        if isinstance(found, Item | Ref):
            items += 1
        elif isinstance(found, Patch):
            nodes += found.nodes
        elif isinstance(found, Outcome) and found.status == "failed":
            errors.append(failure_of(found))
    if not items and not errors:
        errors.append(Failure(item=target, reason="it holds no nodes and no documents"))
    stored = engine.store.nodes([node.id for node in nodes]) if engine.has_store else {}
    return Packs(packs=[_summary(n, target, items, n.id in stored) for n in nodes[:1]], errors=errors[:MOST_ERRORS])


def _read_locally(engine: Engine, first: Ref) -> Iterator[Found]:
    """All that a reference gives, with references to files followed and those to URLs passed on."""
    waiting = deque([first])
    while waiting:
        for found in sources.attempt(replace(waiting.popleft(), fresh=True), engine):
            if isinstance(found, Ref) and not found.remote:
                waiting.append(found)
            else:
                yield found


def _summary(node: Node, target: str, items: int, ingested: bool) -> Summary:
    version, description = (node.props.get(key, "") for key in ("version", "description"))
    return Summary(
        name=node.name, target=target, version=version, description=description, items=items, ingested=ingested
    )
