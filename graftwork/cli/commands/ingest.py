"""Read, score and store folders, files, URLs and searches."""

from argparse import ArgumentParser, Namespace

from graftwork.access import policy
from graftwork.classifiers.verdict import NO_PROFILE
from graftwork.cli.terminal import Terminal
from graftwork.core import project
from graftwork.core.engine import Engine
from graftwork.pipeline.ingest import ingest


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("targets", nargs="+", metavar="TARGET")
    parser.add_argument("--as", dest="kind", help="read the targets as this kind")
    parser.add_argument("--no-embed", action="store_true", help="write structure and full text only")
    parser.add_argument("--dry-run", action="store_true", help="read and count, but store nothing")


def run(engine: Engine, arguments: Namespace, terminal: Terminal) -> int:
    policy.claim(engine)
    report = ingest(engine, arguments.targets, arguments.kind, not arguments.no_embed, arguments.dry_run)
    if report["added"] and not ((known := project.load(engine)).root or known.interests):
        terminal.say(NO_PROFILE)
    return terminal.report(report)
