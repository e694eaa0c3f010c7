from collections.abc import Iterable
from typing import NotRequired

from typing_extensions import TypedDict

from graftwork.code import excerpts, impact
from graftwork.code.lookup import MOST_CHOICES, Place, is_one, look_up_code, place
from graftwork.core.engine import Engine
from graftwork.core.tool import Limit, tool
from graftwork.errors import UsageError

EXCERPT_LINES = 60
OPEN = "pending", "analyzed", "accepted"


class Idea(TypedDict):
    id: str
    name: str
    status: str


class Context(TypedDict):
    target: Place | None
    choices: list[Place]
    """What the name may mean, when it is ambiguous. There is then nothing else."""
    truncated: bool
    signature: NotRequired[str]
    doc: NotRequired[str]
    excerpt: NotRequired[str]
    members: NotRequired[list[Place]]
    bases: NotRequired[list[Place]]
    callers: NotRequired[list[Place]]
    callees: NotRequired[list[Place]]
    other_dependents: NotRequired[list[Place]]
    tests: NotRequired[list[Place]]
    documents: NotRequired[list[Place]]
    ideas: NotRequired[list[Idea]]


@tool()
def code_context(engine: Engine, symbol: str = "", path: str = "", limit: Limit = 20) -> Context:
    """Read up on a function, class or file of the project before changing it: its signature, doc and opening lines,
    its callers and callees, the tests that reach it, the documents that name it, and the open ideas for it.
    An ambiguous name gives `choices`; ask again with an id.

    Args:
        symbol: An id, or a name such as `run` or `Job.run`.
        path: A file, or `path:line`. With a symbol, the file that holds it.
        limit: The most entries in each list.
    """
    if not (asked := "::".join(filter(None, (path.strip(), symbol.strip())))):
        raise UsageError("code_context needs a symbol or a path")
    meant = look_up_code(engine, asked)
    if not is_one(meant):
        choices = [place(node) for node in meant[:MOST_CHOICES]]
        return Context(target=None, choices=choices, truncated=len(meant) > MOST_CHOICES)
    store, node, own = engine.store, meant[-1], [node.id for node in meant]  # of overloads, the last has the body
    inside, lengths = impact.with_members(store, own), [0]

    def places(ids: Iterable[str]) -> list[Place]:
        lengths.append(len(distinct := list(dict.fromkeys(ids))))
        nodes = store.nodes(distinct[:limit])
        return [place(nodes[id]) for id in distinct[:limit] if id in nodes]

    radius = impact.radius(store, own, depth=3, limit=1000)
    near = [dependent for dependent in radius.dependents if dependent.depth == 1]
    about = store.edges(inside, "in", ["TARGETS", "MENTIONS"])
    candidates = store.nodes([edge.source for edge in about if edge.type == "TARGETS"]).values()
    ideas = [Idea(id=c.id, name=c.name, status=c.props["status"]) for c in candidates if c.props.get("status") in OPEN]
    callees = {edge.target for edge in store.edges(inside, "out", ["CALLS"])}
    return Context(
        target=place(node),
        choices=[],
        signature=node.props.get("signature", ""),
        doc=node.props.get("doc", ""),
        excerpt=excerpts.excerpt(store, node, EXCERPT_LINES),
        members=places(edge.target for edge in store.edges(own, "out", ["CONTAINS"])),
        bases=places(edge.target for edge in store.edges(own, "out", ["INHERITS", "OVERRIDES"])),
        callers=places(dependent.node.id for dependent in near if dependent.relation == "CALLS"),
        callees=places(sorted(callees.difference(inside))),
        other_dependents=places(dependent.node.id for dependent in near if dependent.relation != "CALLS"),
        tests=places(test.node.id for test in radius.tests),
        documents=places(edge.source for edge in about if edge.type == "MENTIONS"),
        ideas=ideas[:limit],
        truncated=max(*lengths, len(ideas)) > limit,
    )
