"""Add, remove and list interests, their pillars, and the threshold for ideas."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from graftwork.cli.terminal import Terminal
from graftwork.core.engine import Engine
from graftwork.tools import execute
from graftwork.tools.interests import Interests

ACTIONS = {None: "list", "pillars": "list", "threshold": "set_threshold"}


def configure(parser: ArgumentParser) -> None:
    verbs = parser.add_subparsers(dest="verb")
    verbs.add_parser("list", help="show the interests, pillars and threshold (the default)")
    verbs.add_parser("pillars", help="show only the pillars")
    add = verbs.add_parser("add", help="add interests")
    add.add_argument("texts", nargs="+", metavar="TEXT", help="one quoted phrase for each interest")
    add.add_argument("--pillar", default="", help="the group that they join")
    remove = verbs.add_parser("remove", help="remove interests")
    remove.add_argument("texts", nargs="*", metavar="TEXT")
    remove.add_argument("--pillar", default="", help="only take them out of this group; with no TEXT, end the group")
    threshold = verbs.add_parser("threshold", help="set the potential from which an item becomes an idea")
    threshold.add_argument("threshold", type=float)


def run(engine: Engine, arguments: Namespace, terminal: Terminal) -> None:
    given = {name: getattr(arguments, name) for name in ("texts", "pillar", "threshold") if name in arguments}
    found = execute(engine, "interests", {"action": ACTIONS.get(arguments.verb, arguments.verb), **given})
    terminal.show(found, _lines if arguments.verb != "pillars" else lambda _: [*_pillars(found)] or ["No pillars."])


def _lines(found: Interests) -> Iterator[str]:
    grouped = {text for members in found["pillars"].values() for text in members}
    yield from [text for text in found["interests"] if text not in grouped] if found["interests"] else ["No interests."]
    yield from _pillars(found)
    yield f"Items become ideas from a potential of {found['threshold']:g}."


def _pillars(found: Interests) -> Iterator[str]:
    for name, members in found["pillars"].items():
        yield f"{name}:"
        yield from (f"  {text}" for text in members)
