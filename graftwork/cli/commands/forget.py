"""Delete an item, or everything from a source."""

from argparse import ArgumentParser, Namespace

from graftwork.cli.terminal import Terminal
from graftwork.pipeline.engine import Engine
from graftwork.pipeline.tools import execute


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("target")


def run(engine: Engine, arguments: Namespace, terminal: Terminal) -> None:
    terminal.show(execute(engine, "forget", {"target": arguments.target}), lambda r: [f"{r['forgotten']} forgotten"])
