"""Accept an idea or an item."""

from argparse import ArgumentParser, Namespace

from graftwork.cli.terminal import Terminal
from graftwork.core.engine import Engine
from graftwork.tools import execute

DECISIONS = {"accept": "accept", "dismiss": "dismiss", "done": "implemented", "undo": "undo"}


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("id", help="an idea's or item's id, or a unique start of one")
    parser.add_argument("--reason", default="", help="why, for the record")


def run(engine: Engine, arguments: Namespace, terminal: Terminal) -> None:
    asked = {"id": arguments.id, "decision": DECISIONS[arguments.command], "reason": arguments.reason}
    result = execute(engine, "review", asked)
    status = (result["status"] or "unreviewed").replace("_", " ")
    terminal.show(result, lambda _: [f"{result['id']} is now {status}: {' '.join(result['name'].split())}"])
