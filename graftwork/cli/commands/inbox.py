"""List unreviewed items, most promising first."""

from argparse import ArgumentParser, Namespace

from graftwork.cli.terminal import Terminal
from graftwork.pipeline.engine import Engine
from graftwork.pipeline.tools import execute


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--limit", type=int, default=10)


def run(engine: Engine, arguments: Namespace, terminal: Terminal) -> None:
    found = execute(engine, "inbox", {"limit": arguments.limit})
    lines = [f"{item['id']}  {item['evolution_potential']:.2f}  {item['name']}" for item in found["items"]]
    terminal.show(found, lambda _: lines or ["Nothing is waiting."])
