"""Write the whole store as JSON Lines."""

import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from pathlib import Path

import orjson

from graftwork.cli.terminal import Terminal
from graftwork.core.engine import Engine
from graftwork.errors import UsageError
from graftwork.graph.transfer import export_rows
from graftwork.pipeline.scoring import verdicts


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("file", help="or - for standard output")


def run(engine: Engine, arguments: Namespace, terminal: Terminal) -> None:
    if not engine.has_store:
        raise UsageError(f"there is no store at {engine.location} to export")
    verdicts.refresh_if_able(engine)
    options = orjson.OPT_APPEND_NEWLINE | orjson.OPT_SORT_KEYS
    lines = (orjson.dumps(row, option=options) for row in export_rows(engine.store))
    if arguments.file == "-":
        sys.stdout.buffer.writelines(lines)
        return
    _write(Path(arguments.file), lines)
    terminal.show({"file": arguments.file}, lambda _: [f"Exported to {arguments.file}"])


def _write(path: Path, lines: Iterable[bytes]) -> None:
    """An export that is cut short must not replace a good backup."""
    if path.exists() and not path.is_file():  # a pipe or a device
        with path.open("wb") as file:
            file.writelines(lines)
        return
    partial = Path(f"{path.resolve()}.partial")
    try:
        with partial.open("wb") as file:
            file.writelines(lines)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path.resolve())
    finally:
        partial.unlink(missing_ok=True)
