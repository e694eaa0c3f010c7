"""Nodes, edges, passages, and the patch that writes them."""

from collections.abc import Collection
from dataclasses import dataclass, field
from hashlib import blake2b
from typing import Any, Literal, NamedTuple

import orjson

FORMAT = 2
"""The version of the stores' layout and of the export file."""

STORE_FOLDER = ".graftwork"

Props = dict[str, Any]
"""JSON values. `name` is always there, `id` never, and no value is None."""

Direction = Literal["out", "in", "both"]
Operator = Literal["=", "!=", "<", "<=", ">", ">=", "in", "prefix", "missing"]

ITEM_LABELS = ("SocialPost", "Article", "Repository")
CODE_LABELS = ("File", "Class", "Function")

# A passage lies in one space, and a search names the spaces that it looks in.
KNOWLEDGE, CODE, PROJECT_DOCS, SKIPPED, MEMORY = "knowledge", "code", "project_docs", "skipped", "memory"


class Node(NamedTuple):
    id: str
    label: str
    props: Props

    @property
    def name(self) -> str:
        return str(self.props.get("name", self.id))

    def with_props(self, changes: Props) -> "Node":
        """A copy with these properties set; None removes one."""
        return Node(self.id, self.label, {k: v for k, v in (self.props | changes).items() if v is not None})


class Edge(NamedTuple):
    """An edge whose other end is not stored waits, unseen, until that node arrives.

    An `alias` property names the shared node that the edge points at: that node's `aliases` are the sorted aliases
    of its incoming edges.
    """

    source: str
    type: str
    target: str
    props: Props | None = None


class Passage(NamedTuple):
    """A searchable piece of a node."""

    node: str
    seq: int
    space: str
    title: str
    text: str
    place: str = ""
    embed: bool = True
    """Whether it should have a vector."""
    vector: bytes | None = None
    """Unit length, as float16."""


class Match(NamedTuple):
    passage: Passage
    """Without its vector."""
    score: float


@dataclass
class Patch:
    """All that one owner says. Applying it replaces what that owner said before; an empty one removes the owner."""

    owner: str
    fingerprint: str = ""
    rank: int = 0
    """A patch never replaces one of higher rank."""
    group: str = ""
    """The repository or pack that lists this owner, and so may prune it."""
    nodes: list[Node] = field(default_factory=list)
    shared: list[Node] = field(default_factory=list)
    """Nodes that nobody owns, which live while an edge touches them. Their properties follow from their id."""
    edges: list[Edge] = field(default_factory=list)
    passages: list[Passage] = field(default_factory=list)
    """Of this patch's own nodes."""
    state: dict[tuple[str, str], Any] = field(default_factory=dict)
    """Bookkeeping, by kind and key, that comes and goes with the owner."""

    @property
    def is_removal(self) -> bool:
        return not (self.nodes or self.edges or self.state or self.fingerprint)


class Ownership(NamedTuple):
    fingerprint: str
    rank: int
    group: str


class Where(NamedTuple):
    """A filter on nodes: any of the labels, and all of the tests. `id` can be tested like a property."""

    labels: tuple[str, ...] = ()
    tests: tuple[tuple[str, Operator, Any], ...] = ()

    def having(self, key: str, operator: Operator, value: Any = None) -> "Where":
        """`in` and `prefix` take a list, of which one must match. `!=` also holds where the property is missing."""
        return Where(self.labels, (*self.tests, (key, operator, value)))

    def listed_ids(self) -> Collection[str] | None:
        """The ids that it confines the nodes to, if it does."""
        for key, operator, ids in self.tests:
            if (key, operator) == ("id", "in"):
                return list(ids)
        return None


ANY = Where()
SOURCED = Where((*ITEM_LABELS, "KnowledgePack"))
"""The nodes whose `source` says where they were read."""


def where(*labels: str, **equal: Any) -> Where:
    return Where(labels, tuple((key, "=", value) for key, value in equal.items()))


def digest(*values: Any) -> str:
    """A short, stable hash of JSON values, for ids and fingerprints."""
    return blake2b(orjson.dumps(values, tuple, orjson.OPT_SORT_KEYS), digest_size=10).hexdigest()
