"""A candidate's states, and its standing among the others."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from graftwork.graph.model import Edge, Node, Patch, Where, where
from graftwork.graph.store import Store
from graftwork.pipeline.candidates.shapes import Status
from graftwork.pipeline.patches import candidate_patch

CANDIDATE = "EvolutionCandidate"
OPEN: tuple[Status, ...] = "pending", "analyzed"
DECIDED: tuple[Status, ...] = "accepted", "dismissed", "implemented"
FIELDS = "item", "status", "evolution_score", "compared", "merged_into", "code_version", "paths"
"""Enough to rank and group candidates."""


class Standing(NamedTuple):
    score: float
    support: int


def with_status(*statuses: Status) -> Where:
    return where(CANDIDATE).having("status", "in", list(statuses))


def leads(*statuses: Status) -> Where:
    """Without the supporters that were decided along with their lead."""
    return with_status(*statuses).having("merged_into", "missing")


def plan_id(candidate: str) -> str:
    return f"plan:{candidate}"


def restated(item: Node, status: Status, **props: object) -> Patch:
    """The item's candidate, already compared with the others, in this state and with no plan."""
    patch = candidate_patch(item)
    patch.nodes[0] = patch.nodes[0].with_props({"status": status, "compared": True, **props})
    return patch


def merged(item: Node, lead: str) -> Patch:
    patch = restated(item, "merged", merged_into=lead)
    patch.edges.append(Edge(patch.owner, "SUPPORTS", lead))
    return patch


def undecided_status(store: Store, candidate: Node) -> Status:
    """The state that a candidate is in when no decision overrides it."""
    if "merged_into" in candidate.props:
        return "merged"
    if "set_aside_because" in candidate.props:
        return "set_aside"
    return "analyzed" if store.node(plan_id(candidate.id)) else "pending"


def supporters(store: Store, ids: Collection[str]) -> defaultdict[str, list[Node]]:
    """The candidates merged into each of these, best first."""
    found = defaultdict[str, list[Node]](list)
    members = with_status("merged", *DECIDED).having("merged_into", "in", list(ids))
    for node in store.select(members, "-evolution_score", fields=FIELDS) if ids else ():
        found[node.props["merged_into"]].append(node)
    return found


def standings(store: Store, nodes: Sequence[Node], merged_in: Mapping[str, list[Node]]) -> dict[str, Standing]:
    """The best score that any carrier of an idea has, raised by their number. Reposts count as carriers.

    Support closes at most half of the gap to 1, so that no flood of reposts outranks a much better match.
    """
    carriers = {node.id: [node, *merged_in.get(node.id, ())] for node in nodes}
    reposts = store.degrees([n.props["item"] for some in carriers.values() for n in some], "in", ["REPOSTS"])
    found = {}
    for id, some in carriers.items():
        best = max(node.props["evolution_score"] for node in some)
        support = len(some) - 1 + sum(reposts.get(node.props["item"], 0) for node in some)
        found[id] = Standing(round(best + (1 - best) / 2 * support / (support + 2), 4), support)
    return found


def stale(store: Store, plans: Collection[Node]) -> set[str]:
    """The plans whose item or files have changed. A plan's `basis` holds their fingerprints."""
    bases = {plan.id: plan.props.get("basis", {}) for plan in plans}
    now = fingerprints(store, {owner for basis in bases.values() for owner in basis})
    return {id for id, basis in bases.items() if not basis.items() <= now.items()}


def fingerprints(store: Store, owners: Collection[str]) -> dict[str, str]:
    return {owner: known.fingerprint for owner, known in store.owners(owners).items()}


def release(store: Store, ids: Collection[str]) -> None:
    """Make what was merged into these candidates pending again, now that they are gone."""
    if items := [node.props["item"] for nodes in supporters(store, ids).values() for node in nodes]:
        store.apply([candidate_patch(item) for item in store.nodes(items).values()])
