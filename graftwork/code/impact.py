"""What depends on a piece of code."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from graftwork.code.facts import CONSTRUCTORS, Kind, path_of, split_id, symbol_id, unnumbered
from graftwork.code.kinds import is_test
from graftwork.code.languages import family_of
from graftwork.code.lookup import symbols_in
from graftwork.code.uses import Use
from graftwork.graph.model import CODE_LABELS, Edge, Node, where
from graftwork.graph.store import Store

DEPENDENCIES = "CALLS", "OVERRIDES", "INHERITS", "REFERENCES", "IMPORTS", "DEPENDS_ON"
"""Strongest first."""
MOST_VISITED = 5000


class Dependent(NamedTuple):
    node: Node
    via: list[str]
    """The ids that lead from it to the changed code, both included."""
    relation: str = ""
    """The type of the edge to the next of those."""

    @property
    def depth(self) -> int:
        return len(self.via) - 1


class Radius(NamedTuple):
    dependents: list[Dependent]
    """Nearest first, tests aside."""
    tests: list[Dependent]
    truncated: bool


class Step(NamedTuple):
    relation: str
    via: list[str]


def radius(store: Store, ids: Collection[str], depth: int = 3, limit: int = 200) -> Radius:
    """A change to a file or class is a change to all that it holds. `limit` holds for each of the two lists."""
    return _listed(store, _spread(store, with_members(store, ids), depth), limit)


def concept_radius(store: Store, concept: Node, depth: int, limit: int) -> Radius:
    """First the code that is named after a concept, or that ideas about it would change; then what depends on that."""
    items = [edge.source for edge in store.edges([concept.id], "in", ["ABOUT"], MOST_VISITED)]
    ideas = [edge.source for edge in store.edges(items, "in", ["EVOLUTION_CANDIDATE_OF"])]
    code = [edge.target for edge in store.edges(ideas, "out", ["TARGETS"])]
    for spelling in sorted({joint.join(concept.name.split()) for joint in ("", "_")}):
        code += [node.id for node in store.search_name(spelling, where(*CODE_LABELS), 25)]
    steps = {id: Step("ABOUT", [id]) for id in code} | _spread(store, code, depth - 1)
    return _listed(store, {id: Step(relation, [*via, concept.id]) for id, (relation, via) in steps.items()}, limit)


def api_radius(store: Store, api: Node, uses: Sequence[Use], depth: int, limit: int) -> Radius:
    """First the code that uses an outside API; then what depends on that. An import leads no further."""
    sure = [use for use in uses if use.sure] or uses
    steps = {use.symbol_id: Step("USES", [use.symbol_id]) for use in sure}
    users = dict.fromkeys(use.symbol_id for use in sure if use.kind != Kind.IMPORT)
    for id, step in _spread(store, users, depth - 1).items():
        steps.setdefault(id, step)
    return _listed(store, {id: Step(relation, [*via, api.id]) for id, (relation, via) in steps.items()}, limit)


def reach(store: Store, id: str, depth: int) -> int:
    """How many symbols and files depend on this one, tests aside."""
    return sum(not _in_test_file(id) for id in _spread(store, [id], depth))


def _spread(store: Store, changed: Collection[str], depth: int) -> dict[str, Step]:
    """Breadth first, each dependent by the strongest edge of its shortest path."""
    steps = {id: Step("", [id]) for id in changed}
    frontier = list(steps)
    for _ in range(depth):
        reached = {}
        for source, type, target, _ in sorted(dependencies_on(store, frontier), key=_strength):
            if source not in steps and source not in reached:
                reached[source] = Step(type, [source, *steps[target].via])
        steps |= reached
        frontier = list(reached) if len(steps) - len(changed) <= MOST_VISITED else []
    return {id: step for id, step in steps.items() if step.relation}


def _listed(store: Store, steps: dict[str, Step], limit: int) -> Radius:
    tests = [id for id in steps if _in_test_file(id)]
    others = [id for id in steps if not _in_test_file(id)]
    nodes = store.nodes([*others[:limit], *tests[:limit]])
    every = [Dependent(nodes[id], via, relation) for id, (relation, via) in steps.items() if id in nodes]
    return Radius(
        [dependent for dependent in every if "test" not in dependent.node.props],
        [dependent for dependent in every if "test" in dependent.node.props][:limit],
        max(len(others), len(tests)) > limit or len(steps) > MOST_VISITED,
    )


def _in_test_file(id: str) -> bool:
    return is_test(path_of(id))


def with_members(store: Store, ids: Collection[str]) -> list[str]:
    """A header also holds the definitions of its prototypes."""
    files = [symbol_id(id.removeprefix("file:"), "") for id in ids if id.startswith("file:")]
    found = dict.fromkeys([*ids, *(node.id for node in symbols_in(store, files, ["name"]))])
    holders = [id for id in ids if id.startswith("code:")]
    while holders := [edge.target for edge in store.edges(holders, "out", ["CONTAINS"]) if edge.target not in found]:
        found |= dict.fromkeys(holders)
    in_c = [id for id in found if family_of(split_id(id)[0]) == "c"]
    return list(found | dict.fromkeys(edge.source for edge in store.edges(in_c, "in", ["DEFINES"])))


def dependencies_on(store: Store, ids: Collection[str]) -> Iterator[Edge]:
    """The edges to these nodes, and the calls that reach them unnamed: by their class, or by a method they override."""
    yield from store.edges(ids, "in", DEPENDENCIES)
    methods = [id for id in ids if "." in split_id(id)[1]]
    constructors = defaultdict(list)
    for edge in store.edges(list(filter(_is_constructor, methods)), "in", ["CONTAINS"]):
        constructors[edge.source].append(edge.target)
    for edge in store.edges(constructors, "in", ["CALLS"]):
        yield from (edge._replace(target=id) for id in constructors[edge.target])
    overrides = _overrides(store, methods)
    for edge in store.edges(overrides, "in", ["CALLS", "REFERENCES"]):
        if not (edge.props and edge.props.get("super")):
            yield from (edge._replace(target=id) for id in sorted(overrides[edge.target]))


def _overrides(store: Store, methods: list[str]) -> dict[str, set[str]]:
    """For each method that some of these override, directly or not: which of them."""
    found: dict[str, set[str]] = defaultdict(set)
    latest = {id: {id} for id in methods}
    while latest:
        below = latest
        latest = defaultdict(set)
        for edge in store.edges(below, "out", ["OVERRIDES"]):
            if new := below[edge.source] - found[edge.target]:
                found[edge.target] |= new
                latest[edge.target] |= new
    return found


def _is_constructor(id: str) -> bool:
    path, key = split_id(id)
    *_, holder, name = unnumbered(key).split(".")
    return name == holder if family_of(path) in ("java", "c") else name in CONSTRUCTORS


def _strength(edge: Edge) -> tuple[int, str, str]:
    return DEPENDENCIES.index(edge.type), edge.source, edge.target
