"""Turn the best pending candidates into plans."""

from argparse import ArgumentParser, Namespace

from graftwork.cli.terminal import Terminal
from graftwork.pipeline.engine import Engine
from graftwork.pipeline.tools import execute


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--limit", type=int, default=5)


def run(engine: Engine, arguments: Namespace, terminal: Terminal) -> None:
    done = execute(engine, "evolve", {"limit": arguments.limit})
    terminal.show(done, lambda _: [", ".join(f"{len(ids)} {status}" for status, ids in done.items())])
