"""Try the config, credentials, store, queue and models, and name the fix for what fails."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

import graftwork
from graftwork.cli.terminal import Terminal
from graftwork.core.engine import Engine
from graftwork.core.settings import Section
from graftwork.doctor import CHECKS, Diagnosis, examine
from graftwork.doctor.probe import Clinic
from graftwork.workers import broker


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--only", nargs="+", action="extend", default=[], choices=CHECKS, metavar="NAME", help=" ".join(CHECKS)
    )


def run(engine: Engine, arguments: Namespace, terminal: Terminal) -> int:
    diagnosis = examine(Clinic(engine, sections(), broker.backlog), arguments.only)
    terminal.show(diagnosis, _lines)
    return int(not diagnosis["ok"])


def sections() -> list[type[Section]]:
    """Each is declared beside the code that reads it. Only the modules that declare one are loaded."""
    root = Path(graftwork.__file__).parent
    found: dict[str, type[Section]] = {}
    for path in sorted(root.rglob("*.py")):
        if "\n    SECTION: ClassVar[str] = " in path.read_text("utf-8"):
            module = import_module(
                ".".join(path.relative_to(root.parent).with_suffix("").parts).removesuffix(".__init__")
            )
            found |= {
                value.SECTION: value
                for value in vars(module).values()
                if isinstance(value, type) and hasattr(value, "SECTION")
            }
    return list(found.values())


def _lines(diagnosis: Diagnosis) -> Iterator[str]:
    for each in diagnosis["findings"]:
        yield f"{each['status']:5}{each['check']:20}{': '.join(filter(None, [each['subject'], each['detail']]))}"
        if each["fix"]:
            yield f"{'':25}fix: {each['fix']}"
