"""Fill a new store from an export, or merge a teammate's decisions, interests and watches into this one."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext

from graftwork.access import policy
from graftwork.cli.terminal import Terminal
from graftwork.core import project
from graftwork.core.engine import Engine
from graftwork.errors import SourceError
from graftwork.evolution import team
from graftwork.graph.transfer import import_lines, opened_export
from graftwork.pipeline.scoring import pillars, verdicts


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("file", help="or - for standard input")
    parser.add_argument("--merge", action="store_true", help="add only its decisions, interests and watches")
    parser.add_argument("--change-tenant", action="store_true", help="accept an export that is another tenant's")
    parser.add_argument("--no-embed", action="store_true", help="leave the vectors to the next ingest")


def run(engine: Engine, arguments: Namespace, terminal: Terminal) -> None:
    if arguments.merge:
        _merge(engine, arguments, terminal)
        return
    with _lines_of(arguments.file) as lines:
        counts = import_lines(engine.store, lines, policy.current(engine).tenant, arguments.change_tenant)
    project.settle_here(engine)
    if not arguments.no_embed:
        terminal.say("The graph is imported. Making its vectors; if this is stopped, the next ingest makes the rest.")
        verdicts.complete(engine)
    terminal.show(counts, lambda _: [f"Imported {counts['nodes']} nodes and {counts['edges']} edges"])


def _merge(engine: Engine, arguments: Namespace, terminal: Terminal) -> None:
    with _lines_of(arguments.file) as lines, opened_export(lines) as theirs:
        merged = team.merge(engine, theirs, arguments.change_tenant)
    if merged["items"] and not arguments.no_embed:
        verdicts.complete(engine)
    if merged["interests"] and project.load(engine).pillars:
        verdicts.refresh(engine)
        pillars.label_all(engine)
    terminal.show(merged, lambda _: _summary(merged))
    for note in merged["notes"]:
        terminal.say(note)


def _summary(merged: team.Merged) -> Iterator[str]:
    yield f"Ideas with new decisions: {merged['decisions']}"
    if merged["items"]:
        yield f"Items brought in with them: {merged['items']}"
    yield from (f"New interest: {text}" for text in merged["interests"])
    yield from (f"New watch: {target}" for target in merged["watches"])


@contextmanager
def _lines_of(name: str) -> Iterator[Iterable[bytes]]:
    with nullcontext(sys.stdin.buffer) if name == "-" else open(name, "rb") as file:
        try:
            yield file
        except SourceError as error:
            raise SourceError(f"{name}: {error}; nothing was imported") from error
