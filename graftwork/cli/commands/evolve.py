"""Turn the best pending candidates into plans."""

from argparse import ArgumentParser, Namespace

from graftwork.cli.terminal import Terminal
from graftwork.core.engine import Engine
from graftwork.evolution.shapes import Cycle
from graftwork.tools import execute


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--limit", type=int, default=5, help="the most new plans to make (default: 5)")


def run(engine: Engine, arguments: Namespace, terminal: Terminal) -> None:
    cycle = execute(engine, "evolve", {"limit": arguments.limit})
    terminal.show(cycle, lambda _: [summary(cycle), "Next: `graftwork ideas`."])
    for note in cycle["notes"]:
        terminal.say(note)


def summary(cycle: Cycle) -> str:
    counts = {
        "planned": len(cycle["analyzed"]),
        "refreshed": len(cycle["refreshed"]),
        "merged": len(cycle["merged"]),
        "set aside": len(cycle["set_aside"]),
        "faded": len(cycle["faded"]),
        "still waiting": cycle["waiting"],
    }
    return (", ".join(f"{number} {what}" for what, number in counts.items() if number) or "Nothing new to plan") + "."
