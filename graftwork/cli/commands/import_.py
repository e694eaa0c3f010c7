"""Fill a new store from an export."""

import sys
from argparse import ArgumentParser, Namespace

from graftwork.access import policy
from graftwork.cli.terminal import Terminal
from graftwork.core import project
from graftwork.core.engine import Engine
from graftwork.errors import SourceError
from graftwork.graph.transfer import import_lines
from graftwork.pipeline.scoring import verdicts


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("file", help="or - for standard input")
    parser.add_argument("--no-embed", action="store_true", help="leave the vectors to the next ingest")


def run(engine: Engine, arguments: Namespace, terminal: Terminal) -> None:
    with sys.stdin.buffer if arguments.file == "-" else open(arguments.file, "rb") as file:
        try:
            counts = import_lines(engine.store, file, policy.current(engine).tenant)
        except SourceError as error:
            raise SourceError(f"{arguments.file}: {error}; nothing was imported") from error
    project.settle_here(engine)
    if not arguments.no_embed:
        terminal.say("The graph is imported. Making its vectors; if this is stopped, the next ingest makes the rest.")
        verdicts.complete(engine)
    terminal.show(counts, lambda _: [f"Imported {counts['nodes']} nodes and {counts['edges']} edges"])
