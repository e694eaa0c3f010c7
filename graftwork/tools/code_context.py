from collections.abc import Iterable
from typing import NotRequired

from typing_extensions import TypedDict

from graftwork.code import coverage, excerpts, impact
from graftwork.code.lookup import MOST_CHOICES, Place, is_one, look_up_code, place
from graftwork.core.engine import Engine
from graftwork.core.tool import Limit, tool
from graftwork.errors import UsageError
from graftwork.graph.model import Node
from graftwork.graph.store import Store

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
    calls_read: NotRequired[bool]
    """False in a language whose calls are not read. Empty lists then say nothing."""
    blind_spots: NotRequired[list[str]]
    """A sentence for each kind of dependent that cannot be seen."""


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
    if not is_one(engine.store, meant):
        choices = [place(node) for node in meant[:MOST_CHOICES]]
        return Context(target=None, choices=choices, truncated=len(meant) > MOST_CHOICES)
    return _context(engine.store, meant, limit)


def _context(store: Store, meant: list[Node], limit: int) -> Context:
    node = meant[-1]  # of overloads, the last has the body
    own = [one.id for one in meant]
    inside = impact.with_members(store, own)
    radius = impact.radius(store, own, depth=3, limit=1000)
    near = [dependent for dependent in radius.dependents if dependent.depth == 1]
    callees = {edge.target for edge in store.edges(inside, "out", ["CALLS"])}
    ideas = _open_ideas(store, inside)
    lists = _Lists(store, limit)
    return Context(
        target=place(node),
        choices=[],
        signature=node.props.get("signature", ""),
        doc=node.props.get("doc") or _doc_of_prototype(store, own),
        excerpt=excerpts.excerpt(store, node, EXCERPT_LINES),
        members=lists.places(edge.target for edge in store.edges(own, "out", ["CONTAINS"])),
        bases=lists.places(edge.target for edge in store.edges(own, "out", ["INHERITS", "OVERRIDES", "DEFINES"])),
        callers=lists.places(dependent.node.id for dependent in near if dependent.relation == "CALLS"),
        callees=lists.places(sorted(callees.difference(inside))),
        other_dependents=lists.places(dependent.node.id for dependent in near if dependent.relation != "CALLS"),
        tests=lists.places(test.node.id for test in radius.tests),
        documents=lists.places(edge.source for edge in store.edges(inside, "in", ["MENTIONS"])),
        ideas=ideas[:limit],
        calls_read=coverage.calls_are_read(node.props["path"]),
        blind_spots=coverage.blind_spots_of(store, node),
        truncated=lists.is_cut or len(ideas) > limit,
    )


class _Lists:
    """Cuts each list of places to the limit, and remembers whether any was longer."""

    def __init__(self, store: Store, limit: int) -> None:
        self.store = store
        self.limit = limit
        self.is_cut = False

    def places(self, ids: Iterable[str]) -> list[Place]:
        distinct = list(dict.fromkeys(ids))
        self.is_cut = self.is_cut or len(distinct) > self.limit
        nodes = self.store.nodes(distinct[: self.limit])
        return [place(nodes[id]) for id in distinct[: self.limit] if id in nodes]


def _open_ideas(store: Store, ids: list[str]) -> list[Idea]:
    ideas = store.nodes([edge.source for edge in store.edges(ids, "in", ["TARGETS"])]).values()
    unfinished = [idea for idea in ideas if idea.props.get("status") in OPEN]
    return [Idea(id=idea.id, name=idea.name, status=idea.props["status"]) for idea in unfinished]


def _doc_of_prototype(store: Store, ids: list[str]) -> str:
    prototypes = store.nodes([edge.target for edge in store.edges(ids, "out", ["DEFINES"])])
    return next((str(node.props["doc"]) for node in prototypes.values() if "doc" in node.props), "")
