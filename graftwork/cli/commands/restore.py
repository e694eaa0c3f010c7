"""Bring back an item that was skipped; `inbox --skipped` lists them."""

from argparse import ArgumentParser, Namespace

from graftwork.cli.terminal import Terminal
from graftwork.core.engine import Engine
from graftwork.tools import execute


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("id", help="the item's id, or a unique start of it")


def run(engine: Engine, arguments: Namespace, terminal: Terminal) -> None:
    terminal.show(execute(engine, "restore", {"id": arguments.id}), lambda item: [f"restored: {item['name']}"])
