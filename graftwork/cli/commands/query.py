"""Run a read-only Cypher query."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from typing import Any

import orjson

from graftwork.cli.terminal import Terminal
from graftwork.core.engine import Engine
from graftwork.tools import execute


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("cypher")
    parser.add_argument("--params", type=orjson.loads, metavar="JSON", help="values for the query's $parameters")
    parser.add_argument("--limit", type=int, default=1000, help="the most rows")
    parser.add_argument("--timeout", type=float, default=10, metavar="SECONDS")


def run(engine: Engine, arguments: Namespace, terminal: Terminal) -> None:
    result = execute(engine, "graph_query", {k: vars(arguments)[k] for k in ("cypher", "params", "limit", "timeout")})
    terminal.show(result, lambda _: _lines(result["rows"]))
    if result["truncated"] or not result["rows"]:
        terminal.say(f"Cut at {arguments.limit} rows; raise --limit for more." if result["rows"] else "No rows.")


def _lines(rows: list[dict[str, Any]]) -> Iterator[str]:
    """Tab-separated, under a header."""
    for cells in [list(rows[0]), *(row.values() for row in rows)] if rows else []:
        yield "\t".join(" ".join(c.split()) if isinstance(c, str) else orjson.dumps(c).decode() for c in cells)
