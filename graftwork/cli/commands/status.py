"""Say what the store holds."""

from argparse import Namespace

from graftwork.cli.terminal import Terminal
from graftwork.pipeline.engine import Engine
from graftwork.pipeline.tools import execute


def run(engine: Engine, arguments: Namespace, terminal: Terminal) -> None:
    terminal.show(execute(engine, "status", {}), lambda status: [f"{key}: {value}" for key, value in status.items()])
