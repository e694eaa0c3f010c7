"""List knowledge packs, or check one for faults."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from graftwork.cli.terminal import Terminal
from graftwork.core.engine import Engine
from graftwork.pipeline.sources.catalogue import Packs
from graftwork.tools import execute


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("action", nargs="?", default="list", choices=["list", "check"])
    parser.add_argument("target", nargs="?", metavar="PACK", help="to check: a file, a folder or pack:NAME")


def run(engine: Engine, arguments: Namespace, terminal: Terminal) -> int:
    found = execute(engine, "pack", {"action": arguments.action, "target": arguments.target})
    terminal.show(found, _list_lines if arguments.action == "list" else _check_lines)
    return 1 if found["errors"] else 0


def _list_lines(found: Packs) -> Iterator[str]:
    for pack in found["packs"]:
        state = "ingested" if pack["ingested"] else f"graftwork ingest {pack['target']}"
        yield f"{pack['name']}: {pack['items']} items ({state})"
        if pack["description"]:
            yield f"  {' '.join(pack['description'].split())}"


def _check_lines(found: Packs) -> Iterator[str]:
    yield from (f"{error['item']}: {error['reason']}" for error in found["errors"])
    for pack in found["packs"]:
        yield f"{pack['name']}: {pack['items']} items, {len(found['errors']) or 'no'} faults"
