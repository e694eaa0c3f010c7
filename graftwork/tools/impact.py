from typing import Annotated

from annotated_types import Interval
from typing_extensions import TypedDict

from graftwork.code import impact as graph
from graftwork.code.lookup import MOST_CHOICES, Place, is_one, look_up, place
from graftwork.core.engine import Engine
from graftwork.core.tool import Limit, Text, tool


class Reached(Place):
    depth: int
    relation: str
    via: list[str]
    """The ids that lead from it to the target, or to a member of the target."""


class Impact(TypedDict):
    target: Place | None
    choices: list[Place]
    """What the name may mean, when it is ambiguous. There is then no target."""
    dependents: list[Reached]
    tests: list[Reached]
    truncated: bool


def reached(dependent: graph.Dependent) -> Reached:
    return {**place(dependent.node), "depth": dependent.depth, "relation": dependent.relation, "via": dependent.via}


@tool()
def impact(
    engine: Engine, symbol: Text, depth: Annotated[int, Interval(ge=1, le=10)] = 3, limit: Limit = 200
) -> Impact:
    """Find what a change would reach: the code that depends on a function, class, file, package or concept, nearest
    first and with the path to each, and the tests among it. An ambiguous name gives `choices`; ask again with an id.

    Args:
        symbol: An id, a name such as `run` or `Job.run`, a path, `path:line`, a package or a concept.
        depth: How many calls, references or imports away to look.
        limit: The most dependents, and the most tests, to list.
    """
    meant = look_up(engine, symbol)
    if not is_one(meant):
        choices = [place(node) for node in meant[:MOST_CHOICES]]
        return Impact(target=None, choices=choices, dependents=[], tests=[], truncated=len(meant) > MOST_CHOICES)
    if meant[0].label == "Concept":
        found = graph.concept_radius(engine.store, meant[0], depth, limit)
    else:
        found = graph.radius(engine.store, [node.id for node in meant], depth, limit)
    return Impact(
        target=place(meant[0]),
        choices=[],
        dependents=[reached(dependent) for dependent in found.dependents],
        tests=[reached(test) for test in found.tests],
        truncated=found.truncated,
    )
