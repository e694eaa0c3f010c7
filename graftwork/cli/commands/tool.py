"""Call any tool with JSON arguments."""

import sys
from argparse import ArgumentParser, Namespace

import orjson

from graftwork import tools
from graftwork.cli.terminal import Terminal
from graftwork.core.engine import Engine
from graftwork.errors import GraftworkError, NotFound, UsageError, error_body


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("name")
    parser.add_argument("call", nargs="?", default="{}", metavar="JSON", help="or - for one call per input line")


def run(engine: Engine, arguments: Namespace, terminal: Terminal) -> int:
    try:
        tools.load(arguments.name)
    except NotFound as error:
        raise UsageError(f"{error}; the tools are: {', '.join(tool.name for tool in tools.every())}") from error
    status = 0
    for call in filter(bytes.strip, sys.stdin.buffer) if arguments.call == "-" else [arguments.call]:
        try:
            result = tools.execute(engine, arguments.name, _parse(call))
            status = max(status, isinstance(result, dict) and bool(result.get("failed")))
        except GraftworkError as error:
            terminal.say(f"graftwork: {error}")
            result = error_body(error)
            status = max(status, error.exit_status)
        terminal.print_json(result)
    return status


def _parse(call: str | bytes) -> dict[str, object]:
    try:
        parsed: dict[str, object] = orjson.loads(call)
    except orjson.JSONDecodeError as error:
        raise UsageError(f"the arguments are not JSON: {error}") from error
    return parsed
