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
    parser.add_argument("--timeout", type=float, default=10.0, metavar="SECONDS")


def run(engine: Engine, arguments: Namespace, terminal: Terminal) -> None:
    given = {name: getattr(arguments, name) for name in ("cypher", "params", "limit", "timeout")}
    result = execute(engine, "graph_query", given)
    terminal.show(result, lambda _: _lines(result["rows"]))
    if result["truncated"]:
        terminal.say(f"Cut at {arguments.limit} rows; raise --limit for more.")
    elif not result["rows"]:
        terminal.say("No rows.")


def _lines(rows: list[dict[str, Any]]) -> Iterator[str]:
    """Tab-separated, under a header."""
    if rows:
        yield "\t".join(map(_cell, rows[0]))
    for row in rows:
        yield "\t".join(map(_cell, row.values()))


def _cell(value: Any) -> str:
    return " ".join(value.split()) if isinstance(value, str) else orjson.dumps(value).decode()
