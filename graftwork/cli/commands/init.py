"""Name your project, and ingest it."""

from argparse import ArgumentParser, Namespace

from graftwork.cli.terminal import Terminal
from graftwork.core.engine import Engine
from graftwork.graph.model import where
from graftwork.tools import execute

NEXT_STEP = (
    "For your first ideas, run `graftwork ingest deps && graftwork evolve`. It reads your dependencies' advisories "
    "and release notes, and so sends their names; --dry-run lists them."
)


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("path", nargs="?", default=".")
    parser.add_argument("--interest", action="append", metavar="TEXT", help="what you want to hear about")
    parser.add_argument("--no-embed", action="store_true", help="write structure and full text only")
    parser.add_argument("--replace", action="store_true", help="take the place of the store's present project")


def run(engine: Engine, arguments: Namespace, terminal: Terminal) -> int:
    asked = {"path": arguments.path, "interests": arguments.interest, "embed": not arguments.no_embed}
    status = terminal.report(execute(engine, "init", asked | {"replace": arguments.replace}))
    if engine.store.select(where("Package"), limit=1):
        terminal.say(NEXT_STEP)
    return status
