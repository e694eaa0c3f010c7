"""The command line. Only the chosen command's module is loaded, so that it starts quickly."""

import argparse
import gc
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from types import ModuleType
from typing import Any, NoReturn

from graftwork import __version__
from graftwork.errors import GraftworkError, UsageError, reason

COMMANDS = os.path.join(os.path.dirname(__file__), "commands")


def main() -> None:
    # Its idle threads spin on the model's cores. Workers inherit this.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(50_000)  # an ingest makes millions of small objects and hardly any cycles
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    try:
        status = run(sys.argv[1:])
        sys.stdout.flush()
    except BrokenPipeError:
        os._exit(141)
    except KeyboardInterrupt:
        print("\ngraftwork: interrupted; what was stored is safe, and running it again finishes", file=sys.stderr)
        os._exit(130)
    gc.freeze()  # nothing is gained by collecting on the way out
    sys.exit(status)


def run(argv: Sequence[str]) -> int:
    try:
        arguments = _parser(argv).parse_args(argv)
    except UsageError as error:
        return _fail(error, "--json" in argv)
    from graftwork import tools
    from graftwork.cli.terminal import Terminal
    from graftwork.core.engine import Engine
    from graftwork.core.settings import Settings
    from graftwork.workers import attach

    terminal = Terminal(getattr(arguments, "json", False))
    try:
        engine = Engine(Settings({"store": getattr(arguments, "store", None)}), tools)
        engine.progress = terminal.progress
        engine.narrate = terminal.say
        attach(engine)
        try:
            status: int | None = _command(arguments.command).run(engine, arguments, terminal)
        finally:
            terminal.stop_progress()
            engine.close()
    except GraftworkError as error:
        return _fail(error, terminal.as_json)
    except UnicodeEncodeError as error:
        return _fail(UsageError(f"{error.object[:200]!a} is not valid {error.encoding}"), terminal.as_json)
    except BrokenPipeError:
        raise
    except OSError as error:
        cause = f"{error.filename}: {reason(error)}" if error.filename else reason(error)
        return _fail(GraftworkError(cause), terminal.as_json)
    return status or 0


def _fail(error: GraftworkError, as_json: bool) -> int:
    from graftwork.cli.terminal import Terminal

    Terminal(as_json).fail(error)
    return error.exit_status


class Parser(argparse.ArgumentParser):
    """Takes the common options before or after any command or subcommand."""

    def __init__(self, **options: object) -> None:
        super().__init__(**options)  # type: ignore[arg-type]
        self._is_intermixing = False
        self.add_argument("--store", default=argparse.SUPPRESS, help="a folder, or a neo4j:// URL")
        self.add_argument("--json", action="store_true", default=argparse.SUPPRESS, help="print one JSON value")

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
        """An option may also stand between two arguments, as in `watch add --every 1d URL`."""
        parsed, unknown = super().parse_known_args(args, namespace)
        if not unknown or self._subparsers or self._is_intermixing:
            return parsed, unknown
        self._is_intermixing = True  # the next call comes back to this method
        try:
            return self.parse_known_intermixed_args(args)
        finally:
            self._is_intermixing = False

    def error(self, message: str) -> NoReturn:
        self.print_usage(sys.stderr)
        raise UsageError(message)


def _parser(argv: Sequence[str]) -> Parser:
    parser = Parser(prog="graftwork", description="Turns what you follow into plans for your own code.")
    parser.add_argument("--version", action="version", version=f"graftwork {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    names = sorted(file[:-3].rstrip("_") for file in os.listdir(COMMANDS) if file.endswith(".py") and file[0] != "_")
    words = [word for before, word in zip(["", *argv], argv, strict=False) if before != "--store" and word[:1] != "-"]
    if words and words[0] in names:
        module = _command(words[0])
        command = commands.add_parser(words[0], description=module.__doc__)
        getattr(module, "configure", lambda _: None)(command)
    else:
        for name in names:
            with open(os.path.join(COMMANDS, f"{_module_name(name)}.py"), encoding="utf-8") as source:
                commands.add_parser(name, help=source.readline().strip().strip('"'))
    return parser


def _module_name(command: str) -> str:
    return "import_" if command == "import" else command


def _command(name: str) -> ModuleType:
    return import_module(f"graftwork.cli.commands.{_module_name(name)}")
