"""The stored text of code, which is all that a worker on another machine can see of it."""

from collections.abc import Collection

from graftwork.code.facts import file_id
from graftwork.graph import tables
from graftwork.graph.model import Node
from graftwork.graph.store import Store


def sources(store: Store, paths: Collection[str]) -> dict[str, str]:
    found = tables.SOURCE.get_many(store, [file_id(path) for path in paths])
    return {id.removeprefix("file:"): text for id, text in found.items()}


def excerpt(store: Store, node: Node, most_lines: int = 30) -> str:
    """The opening lines of a file, class or function."""
    lines = sources(store, [node.props["path"]]).get(node.props["path"], "").split("\n")
    start = node.props.get("line", 1) - 1
    return "\n".join(lines[start : min(node.props.get("end_line", len(lines)), start + most_lines)])
