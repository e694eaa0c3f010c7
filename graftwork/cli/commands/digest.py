"""Write new ideas, rising concepts and failing sources as Markdown."""

from argparse import ArgumentParser, Namespace

from graftwork.cli.terminal import Terminal
from graftwork.core.engine import Engine
from graftwork.tools import execute


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--since", default="7d", help="how far back to look (default: 7d)")
    parser.add_argument("--limit", type=int, default=5, help="the most ideas to include (default: 5)")
    parser.add_argument("--new", action="store_true", help="only what no earlier `digest --new` has shown")


def run(engine: Engine, arguments: Namespace, terminal: Terminal) -> None:
    found = execute(engine, "digest", {"since": arguments.since, "limit": arguments.limit, "new": arguments.new})
    terminal.show(found, lambda _: [found["markdown"].rstrip()])
