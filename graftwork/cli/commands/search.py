"""Search everything stored."""

from argparse import ArgumentParser, Namespace

from graftwork.cli.terminal import Terminal
from graftwork.pipeline.engine import Engine
from graftwork.pipeline.tools import execute


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("query")
    parser.add_argument("--limit", type=int, default=10)


def run(engine: Engine, arguments: Namespace, terminal: Terminal) -> None:
    found = execute(engine, "graph_search", {"query": arguments.query, "top_k": arguments.limit})
    terminal.show(found, lambda _: [f"{hit['document_id']}  {hit['content'][:60]!r}" for hit in found["results"]])
