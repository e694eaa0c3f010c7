"""Try the config, credentials, store, queue and models, and name the fix for what fails."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from graftwork.cli.terminal import Terminal
from graftwork.core.engine import Engine
from graftwork.doctor import CHECKS, Diagnosis, examine


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--only", nargs="+", action="extend", default=[], choices=CHECKS, metavar="NAME", help=" ".join(CHECKS)
    )


def run(engine: Engine, arguments: Namespace, terminal: Terminal) -> int:
    diagnosis = examine(engine, arguments.only)
    terminal.show(diagnosis, _lines)
    return int(not diagnosis["ok"])


def _lines(diagnosis: Diagnosis) -> Iterator[str]:
    for each in diagnosis["findings"]:
        yield f"{each['status']:5}{each['check']:20}{': '.join(filter(None, [each['subject'], each['detail']]))}"
        if each["fix"]:
            yield f"{'':25}fix: {each['fix']}"
