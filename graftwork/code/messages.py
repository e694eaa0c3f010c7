"""What the process that writes the graph and those that parse and link for it say to each other."""

from collections.abc import Collection, Sequence
from itertools import repeat
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from graftwork.graph.model import Edge, Node, Passage, Patch

if TYPE_CHECKING:
    from graftwork.code.layout import Layout

PARSE = "parse"
LINK = "link"
RESULT = "result"
"""Ends a child's answer. Any other word names a method of `Stored`, which the child is asking for."""


class Job(NamedTuple):
    root: str
    project_id: str
    path: str
    size: int
    stored: str
    """The fingerprint of the stored copy, if there is one."""


class Parsed(NamedTuple):
    path: str
    fingerprint: str = ""
    patch: Patch | None = None
    """None unless the file has changed."""
    skipped: str = ""
    failed: str = ""
    note: str = ""


class Unlinked(NamedTuple):
    path: str
    body: str
    stored: str
    """The fingerprint of its stored links, if there are any."""


class Relinked(NamedTuple):
    path: str
    patch: Patch | None = None
    """None unless its links have changed."""
    failed: str = ""


class Stored(Protocol):
    """All that linking reads of the store."""

    def layout(self) -> "Layout": ...

    def facts(self, paths: Collection[str]) -> dict[str, str]: ...

    def functions(self, names: Collection[str]) -> list[tuple[str, str]]:
        """The name and id of each function with one of these names, in any case."""


def flatten(results: Sequence[Parsed | Relinked]) -> None:
    """Make the patches' rows plain tuples, which are pickled several times quicker. `restore` undoes it."""
    for result in results:
        if patch := result.patch:
            for rows in patch.nodes, patch.shared, patch.edges, patch.passages:
                rows[:] = map(tuple, rows)  # type: ignore[arg-type]


def restore(results: Sequence[Parsed | Relinked]) -> None:
    for result in results:
        if patch := result.patch:
            patch.nodes = _as(Node, patch.nodes)
            patch.shared = _as(Node, patch.shared)
            patch.edges = _as(Edge, patch.edges)
            patch.passages = _as(Passage, patch.passages)


def _as(kind: type[tuple[Any, ...]], rows: Sequence[Any]) -> list[Any]:
    return list(map(tuple.__new__, repeat(kind), rows))
