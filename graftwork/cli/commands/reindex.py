"""Make every vector again with the configured model."""

from argparse import Namespace

from graftwork.cli.terminal import Terminal
from graftwork.core.engine import Engine
from graftwork.tools import execute


def run(engine: Engine, arguments: Namespace, terminal: Terminal) -> None:
    terminal.show(execute(engine, "reindex", {}), lambda result: [f"Reindexed with {result['embedder']}"])
