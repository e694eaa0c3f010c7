"""Accept an idea or an item."""

from argparse import ArgumentParser, Namespace

from graftwork.cli.terminal import Terminal
from graftwork.pipeline.engine import Engine
from graftwork.pipeline.tools import execute

DECISIONS = {"accept": "accept", "dismiss": "dismiss", "done": "implemented"}


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("id")
    parser.add_argument("--reason", default="")


def run(engine: Engine, arguments: Namespace, terminal: Terminal) -> None:
    asked = {"id": arguments.id, "decision": DECISIONS[arguments.command], "reason": arguments.reason}
    terminal.show(execute(engine, "review", asked), lambda result: [result["status"]])
