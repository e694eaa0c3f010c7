"""Have your coding agent implement an accepted idea on a new branch, and test it."""

import signal
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from graftwork.cli import attempt_text
from graftwork.cli.terminal import Terminal
from graftwork.core.engine import Engine
from graftwork.evolution.attempts.shapes import SUCCEEDED, Attempt
from graftwork.tools import execute


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("id", help="an accepted idea's id, or a unique start of one")
    parser.add_argument(
        "--agent", default="", metavar="COMMAND", help="claude, codex, aider, or a command that reads the brief"
    )
    parser.add_argument("--test", default="", metavar="COMMAND", help="run before and after the change")
    parser.add_argument("--pr", action="store_true", help="push the branch, and open a draft pull request with gh")
    parser.add_argument("--timeout", default="", help="for each run of the agent or the tests (default: 30m)")


def run(engine: Engine, arguments: Namespace, terminal: Terminal) -> int:
    asked = {name: getattr(arguments, name) for name in ("id", "agent", "test", "pr", "timeout")}
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that a `kill` tidies up as Ctrl-C does
    try:
        attempt = execute(engine, "implement", asked)
    finally:
        signal.signal(signal.SIGTERM, previous)
    terminal.show(attempt, _lines)
    return int(attempt["failed"])


def _lines(attempt: Attempt) -> Iterator[str]:
    yield from attempt_text.summary(attempt)
    if attempt["status"] in SUCCEEDED and not attempt["pr"]:
        yield f"Next: read it with `git show {attempt['branch']}`. Merging it marks the idea implemented."
    elif attempt["failed"]:
        yield f"`graftwork show {attempt['idea']} --format log` prints the log again."
