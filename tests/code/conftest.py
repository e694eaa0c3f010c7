import textwrap

import pytest

from graftwork.code.facts import split_id
from graftwork.graph.model import where
from graftwork.tools import execute
from tests.conftest import write_files
from tests.evolution.shop import shop  # noqa: F401


class Repo:
    """A project folder and its store."""

    def __init__(self, engine, root):
        self.engine, self.store, self.root = engine, engine.store, root
        root.mkdir()

    def write(self, files):
        dedented = {name: textwrap.dedent(text) if isinstance(text, str) else text for name, text in files.items()}
        write_files(self.root, dedented)

    def ingest(self, files=None, embed=False):
        self.write(files or {})
        return self.tool("init", path=str(self.root), embed=embed)

    def tool(self, name, **arguments):
        return execute(self.engine, name, arguments)

    def links(self, type="CALLS"):
        """As `source > target`, by qualname, or by path for a file."""
        edges = [(edge, live) for edge, _, live in self.store.all_edges() if edge.type == type]
        assert all(live for _, live in edges)
        return {f"{short(edge.source)} > {short(edge.target)}" for edge, _ in edges}

    def symbols(self):
        return {short(node.id): node.props for node in self.store.select(where("Class", "Function"))}

    def paths(self):
        return {node.props["path"] for node in self.store.select(where("File"))}


def short(id):
    return split_id(id)[1] or id.partition(":")[2]


@pytest.fixture
def repo(engine, tmp_path):
    return Repo(engine, tmp_path / "shop")
