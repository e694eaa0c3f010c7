"""Read, score and store folders, files, URLs, searches and `deps`."""

from argparse import ArgumentParser, Namespace

from graftwork.classifiers.verdict import NO_PROFILE
from graftwork.cli.terminal import Terminal
from graftwork.core import project
from graftwork.core.engine import Engine
from graftwork.tools import execute


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("targets", nargs="+", metavar="TARGET")
    parser.add_argument("--as", dest="kind", help="read the targets as this kind")
    parser.add_argument("--no-embed", action="store_true", help="write structure and full text only")
    parser.add_argument("--dry-run", action="store_true", help="read and count, but store nothing")


def run(engine: Engine, arguments: Namespace, terminal: Terminal) -> int:
    options = {"kind": arguments.kind, "embed": not arguments.no_embed, "dry_run": arguments.dry_run}
    report = execute(engine, "ingest", {"targets": arguments.targets, **options})
    if report["added"] and not ((known := project.load(engine)).root or known.interests):
        terminal.say(NO_PROFILE)
    return terminal.report(report)
