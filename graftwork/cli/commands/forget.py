"""Delete an item, everything from a source, or everything by a person."""

from argparse import ArgumentParser, Namespace
from typing import Any

from graftwork.cli.terminal import Terminal
from graftwork.core.engine import Engine
from graftwork.tools import execute


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("target", help="an id, a URL, a file or folder, or @handle")
    parser.add_argument("--dry-run", action="store_true", help="only list what would be deleted")


def run(engine: Engine, arguments: Namespace, terminal: Terminal) -> None:
    done = execute(engine, "forget", {"target": arguments.target, "dry_run": arguments.dry_run})
    terminal.show(done, lambda _: _lines(done))


def _lines(done: dict[str, Any]) -> list[str]:
    if not done["dry_run"]:
        return [f"{done['forgotten']} forgotten"]
    more = ["…"] if done["truncated"] else []
    return [*done["ids"], *more, f"{done['forgotten']} would be forgotten"]
