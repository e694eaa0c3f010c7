"""A plan as it is stored, and whether the ground under it has moved."""

from collections.abc import Collection

from graftwork.evolution.shapes import Findings
from graftwork.graph.model import Edge, Node, Patch, Props
from graftwork.graph.store import Store
from graftwork.pipeline.candidates import states
from graftwork.pipeline.candidates.shapes import Candidate, plan_id


def planned(store: Store, candidate: Candidate, findings: Findings, code_version: str, notes: Props) -> Patch:
    """The candidate with this plan."""
    steps = findings["draft"]["steps"] if findings["draft"] else []
    symbols = [*findings["targets"], *(step["symbol"] for step in steps)]
    paths = list(dict.fromkeys(symbol["path"] for symbol in symbols))
    patch = states.restated(candidate, "analyzed", paths=paths, code_version=code_version)
    basis = fingerprints(store, [candidate.item, *(f"file:{path}" for path in paths)])
    plan = Node(plan_id(candidate.id), "Plan", {"name": candidate.props["name"], "basis": basis})
    patch.nodes.append(plan.with_props({**findings, **notes}))
    patch.edges.append(Edge(candidate.id, "HAS_PLAN", plan.id))
    patch.edges += [Edge(candidate.id, "TARGETS", id) for id in dict.fromkeys(symbol["id"] for symbol in symbols)]
    return patch


def stale(store: Store, plans: Collection[Node]) -> set[str]:
    """The plans whose item or files have changed. A plan's `basis` holds their fingerprints."""
    bases = {plan.id: plan.props.get("basis", {}) for plan in plans}
    now = fingerprints(store, {owner for basis in bases.values() for owner in basis})
    return {id for id, basis in bases.items() if not basis.items() <= now.items()}


def lists_other_uses(plan: Node, candidate: Candidate) -> bool:
    """Whether the lines that a dependency's news touches are no longer those of its plan."""
    change = candidate.claim["dependency"] if candidate.claim else None
    listed = [(target["path"], target["line"]) for target in plan.props.get("targets", ())]
    return change is not None and listed != [(use["path"], use["line"]) for use in change["uses"]]


def fingerprints(store: Store, owners: Collection[str]) -> dict[str, str]:
    return {owner: known.fingerprint for owner, known in store.owners(owners).items()}
