"""Write the whole store as JSON Lines."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

import orjson

from graftwork.cli.terminal import Terminal
from graftwork.pipeline.engine import Engine
from graftwork.pipeline.graph.transfer import export_rows


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("file", help="or - for standard output")


def run(engine: Engine, arguments: Namespace, terminal: Terminal) -> None:
    options = orjson.OPT_APPEND_NEWLINE | orjson.OPT_SORT_KEYS
    lines = (orjson.dumps(row, option=options) for row in export_rows(engine.store))
    if arguments.file == "-":
        sys.stdout.buffer.writelines(lines)
        return
    # An export that is cut short must not replace a good backup.
    path = Path(arguments.file).resolve()
    partial = path.with_name(f"{path.name}.partial") if path.is_file() or not path.exists() else path
    with partial.open("wb") as file:
        file.writelines(lines)
    partial.replace(path)
    terminal.show({"file": arguments.file}, lambda _: [f"Exported to {arguments.file}"])
