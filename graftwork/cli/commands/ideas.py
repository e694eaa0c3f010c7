"""List the best ideas."""

from argparse import ArgumentParser, Namespace

from graftwork.cli.terminal import Terminal
from graftwork.pipeline.engine import Engine
from graftwork.pipeline.tools import execute


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--status")
    parser.add_argument("--limit", type=int, default=5)


def run(engine: Engine, arguments: Namespace, terminal: Terminal) -> None:
    found = execute(engine, "ideas", {"status": arguments.status, "limit": arguments.limit})
    lines = [f"{idea['id']}  {idea['evolution_score']:.2f}  {idea['name']}" for idea in found["ideas"]]
    terminal.show(found, lambda _: lines or ["Nothing today."])
