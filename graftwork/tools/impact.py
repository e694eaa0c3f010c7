from typing import Annotated

from annotated_types import Interval
from typing_extensions import TypedDict

from graftwork.code import apis, coverage
from graftwork.code import impact as graph
from graftwork.code.lookup import MOST_CHOICES, Place, is_one, look_up, place
from graftwork.code.uses import Use, outside_uses
from graftwork.core.engine import Engine
from graftwork.core.tool import Limit, Text, tool

ONLY_BY_NAME = "No function, class or known outside API has this name, so these places match by name alone."


class Reached(Place):
    depth: int
    relation: str
    via: list[str]
    """The ids that lead from it to the target, or to a member of the target."""


class Used(TypedDict):
    name: str
    path: str
    line: int
    symbol: str
    """The id of the function or class around it, or else of the file."""
    kind: str
    test: bool
    sure: bool
    """False where the receiver's type is not known, and only the member's name fits."""


class Impact(TypedDict):
    target: Place | None
    choices: list[Place]
    """What the name may mean, when it is ambiguous. There is then no target."""
    dependents: list[Reached]
    tests: list[Reached]
    uses: list[Used]
    """For an outside API: each line that uses it."""
    calls_read: bool
    """False in a language whose calls are not read. Empty lists then say nothing."""
    blind_spots: list[str]
    """A sentence for each kind of dependent that cannot be seen."""
    truncated: bool


def reached(dependent: graph.Dependent) -> Reached:
    return {**place(dependent.node), "depth": dependent.depth, "relation": dependent.relation, "via": dependent.via}


@tool()
def impact(
    engine: Engine, symbol: Text, depth: Annotated[int, Interval(ge=1, le=10)] = 3, limit: Limit = 200
) -> Impact:
    """Find what a change would reach: the code that depends on a function, class, file, package, outside API or
    concept, nearest first and with the path to each, and the tests among it. An ambiguous name gives `choices`; ask
    again with an id.

    Args:
        symbol: An id, a name such as `run` or `Job.run`, a path, `path:line`, a package, an outside API such as
            `ioutil.ReadAll`, or a concept.
        depth: How many calls, references or imports away to look.
        limit: The most dependents, and the most tests, to list.
    """
    meant = look_up(engine, symbol)
    store = engine.store
    answer = Impact(
        target=None, choices=[], dependents=[], tests=[], uses=[], calls_read=True, blind_spots=[], truncated=False
    )
    if not is_one(store, meant):
        answer["choices"] = [place(node) for node in meant[:MOST_CHOICES]]
        answer["truncated"] = len(meant) > MOST_CHOICES
        return answer
    target = meant[0]
    uses = apis.uses_of(outside_uses(engine), target) if target.label == apis.LABEL else []
    if target.label == apis.LABEL:
        found = graph.api_radius(store, target, uses, depth, limit)
    elif target.label == "Concept":
        found = graph.concept_radius(store, target, depth, limit)
    else:
        found = graph.radius(store, [node.id for node in meant], depth, limit)
    answer["target"] = place(target)
    answer["dependents"] = [reached(dependent) for dependent in found.dependents]
    answer["tests"] = [reached(test) for test in found.tests]
    answer["uses"] = [_used(use) for use in sorted(uses, key=lambda use: not use.sure)[:limit]]
    answer["calls_read"] = coverage.family(target) not in coverage.WITHOUT_CALLS
    answer["blind_spots"] = coverage.blind_spots_of(store, target)
    if uses and not any(use.sure for use in uses):
        answer["blind_spots"].append(ONLY_BY_NAME)
    answer["truncated"] = found.truncated or len(uses) > limit
    return answer


def _used(use: Use) -> Used:
    name, path, line, symbol, kind, test, sure = use
    return Used(name=name, path=path, line=line, symbol=symbol, kind=kind, test=test, sure=sure)
