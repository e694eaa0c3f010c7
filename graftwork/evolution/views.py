"""Ideas as the user sees them."""

import posixpath
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import cast

from graftwork.core import project
from graftwork.core.engine import Engine
from graftwork.errors import NotFound
from graftwork.evolution import documents
from graftwork.evolution.origins import is_quotable, origin
from graftwork.evolution.shapes import Findings, Idea, Ideas, Plan, Prior, Shown
from graftwork.graph.model import Node, Where
from graftwork.graph.store import Store
from graftwork.pipeline.candidates import states
from graftwork.pipeline.candidates.decisions import find_item, record_of
from graftwork.pipeline.candidates.shapes import Status
from graftwork.pipeline.candidates.states import DECIDED, FIELDS, OPEN, leads, plan_id, with_status
from graftwork.pipeline.patches import candidate_id
from graftwork.pipeline.scoring import verdicts

MOST_TEXT = 20_000
MOST_SUPPORTERS = 20
NO_FINDINGS = Findings(
    evidence=[],
    headline="",
    targets=[],
    dependents=[],
    dependent_count=0,
    tests=[],
    test_count=0,
    counts_cut=False,
    prior=Prior(found=[], missing=[], dependencies=[], likely=False),
    checks=[],
    draft=None,
    planned_at="",
)
"""A plan that the expert agent wrote about its own failures has its own `markdown`, and names no code."""


def ideas(
    engine: Engine, status: Status | None = None, path: str | None = None, limit: int = 5, since: str = ""
) -> Ideas:
    """The best first, those with a plan before those that wait for one. `since` is when their item came in."""
    if not engine.has_store:
        return Ideas(ideas=[], truncated=False)
    store = engine.store
    verdicts.refresh(engine)
    with store.snapshot():
        window, cut = _window(store, [status] if status else OPEN, path and _relative(engine, path), since, limit)
        support = states.supporters(store, [node.id for node in window])
        if status in (None, *OPEN):
            window = _without_repeats(engine, window, support)
        standing = states.standings(store, window, support)
        window.sort(key=lambda node: (node.props["status"] == "pending", -standing[node.id].score, node.id))
        found = _ideas(store, [node.props["item"] for node in window[:limit]], support)
    return Ideas(ideas=found, truncated=cut or len(window) > limit)


def show(engine: Engine, id: str) -> Shown:
    from graftwork.evolution.reach import picture

    if not engine.has_store:
        raise NotFound("there are no ideas yet; start with `graftwork init`")
    store = engine.store
    (item,) = verdicts.up_to_date(engine, [find_item(store, id)])
    with store.snapshot():
        item = find_item(store, item.id)
        support = states.supporters(store, [candidate_id(item.id)])
        (idea,) = _ideas(store, [item.id], support)
        others = [node.props["item"] for node in support[idea["id"]][:MOST_SUPPORTERS]]
        carriers = store.nodes(others)
        supporters = [origin(carriers[other]) for other in others if other in carriers]
        plan = idea["plan"]
        radius = picture(store, plan["targets"] if plan else [])
        record = record_of(store, item.id)
    text = item.props.get("text", "")
    return Shown(
        **idea,
        text=text[:MOST_TEXT],
        text_truncated=len(text) > MOST_TEXT,
        concepts=item.props.get("concepts", []),
        supporters=supporters,
        decisions=record,
        blast_radius=radius,
        markdown=documents.markdown(idea, supporters, text) if not plan or plan["targets"] else plan["markdown"],
        prompt=documents.prompt(idea, text),
    )


def _relative(engine: Engine, path: str) -> str:
    root = project.load(engine).root
    return posixpath.normpath(Path(path).relative_to(root) if root and Path(path).is_relative_to(root) else path)


def _window(
    store: Store, statuses: Sequence[Status], path: str | None, since: str, limit: int
) -> tuple[list[Node], bool]:
    """The candidates that may be among the best, and whether others were left out."""
    window, size, cut = list[Node](), 4 * limit + 60, False
    for status in statuses:
        wanted = with_status(status) if status == "merged" else leads(status)
        nodes = store.select(wanted, "-evolution_score", None if path or since else size + 1, FIELDS)
        if path:
            inside = "" if path == "." else f"{path}/"
            nodes = [n for n in nodes if any(p == path or p.startswith(inside) for p in n.props.get("paths", ()))]
        if since and nodes:
            items = Where().having("id", "in", [node.props["item"] for node in nodes])
            new = {item.id for item in store.select(items.having("ingested_at", ">=", since), fields=["name"])}
            nodes = [node for node in nodes if node.props["item"] in new]
        window += nodes[:size]
        cut |= len(nodes) > size
    return window, cut


def _without_repeats(engine: Engine, window: list[Node], support: dict[str, list[Node]]) -> list[Node]:
    """Merge, for this view alone, what has arrived since the last `evolve`."""
    if all("compared" in node.props for node in window):
        return window
    asked = engine.store.revision(), *(node.id for node in window)
    moves = engine.cached("repeats", asked, lambda: _repeats(engine.store, window))
    for node, lead in moves:
        support[lead].append(node)
    merged = {node.id for node, _ in moves}
    return [node for node in window if node.id not in merged]


def _repeats(store: Store, window: Sequence[Node]) -> list[tuple[Node, str]]:
    from graftwork.evolution.sameness import group

    settled = store.select(leads("analyzed", *DECIDED), fields=FIELDS)
    # A dismissal also holds against copies of whatever had been merged into the dismissed idea.
    members = states.supporters(store, [node.id for node in settled])
    copies = [node for nodes in members.values() for node in nodes[:MOST_SUPPORTERS]]
    known = {node.id: node for node in (*settled, *copies, *window)}
    return [(known[id], lead) for id, lead in group(store, list(known.values())).items()]


def _ideas(store: Store, item_ids: Sequence[str], support: Mapping[str, list[Node]]) -> list[Idea]:
    ids = [candidate_id(item) for item in item_ids]
    nodes = store.nodes([*item_ids, *ids, *map(plan_id, ids)])
    stale = states.stale(store, [node for node in nodes.values() if node.label == "Plan"])
    standing, found = states.standings(store, [nodes[id] for id in ids if id in nodes], support), []
    for item, id in ((nodes[item], id) for item, id in zip(item_ids, ids, strict=True) if item in nodes):
        props = nodes[id].props if id in nodes else {}
        score, carriers = standing.get(id, (item.props.get("evolution_potential", 0.0), 0))
        idea = Idea(
            **origin(item),
            id=id if props else item.id,
            status=props.get("status"),
            evolution_score=score,
            why=item.props.get("evolution_reasoning", ""),
            support=carriers,
            merged_into=props.get("merged_into"),
            set_aside_because=props.get("set_aside_because"),
            plan=None,
        )
        if stored := nodes.get(plan_id(id)):
            findings = cast(Findings, {key: stored.props.get(key, empty) for key, empty in NO_FINDINGS.items()})
            findings["evidence"] = [e for e in findings["evidence"] if is_quotable(item, e["quote"])]
            findings["headline"] *= is_quotable(item, findings["headline"])
            idea["plan"] = plan = Plan(**findings, stale=stored.id in stale, markdown="")
            plan["markdown"] = stored.props.get("markdown") or documents.markdown(idea)
        found.append(idea)
    return found
