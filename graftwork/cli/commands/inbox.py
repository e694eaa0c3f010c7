"""List unreviewed items, most promising first."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from graftwork.cli.terminal import Terminal
from graftwork.core.engine import Engine
from graftwork.pipeline.scoring.listing import Entries
from graftwork.tools import execute


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--limit", type=int, default=10)
    parser.add_argument("--skipped", action="store_true", help="list what was found and scored too low to keep in view")


def run(engine: Engine, arguments: Namespace, terminal: Terminal) -> None:
    terminal.show(execute(engine, "skipped" if arguments.skipped else "inbox", {"limit": arguments.limit}), _lines)


def _lines(found: Entries) -> Iterator[str]:
    for item in found["items"]:
        yield f"{item['evolution_potential']:.2f}  {item['name']}"
        yield "      " + " · ".join(filter(None, [item["id"], item["source"], (item["published_at"] or "")[:10]]))
        if item["claim"] and item["claim"] != item["name"]:
            yield f"      Best claim: {item['claim']}"
        yield f"      {item['reason']}"
    if found["truncated"]:
        yield "There are more; raise --limit to see them."
    elif not found["items"]:
        yield "Nothing is waiting."
