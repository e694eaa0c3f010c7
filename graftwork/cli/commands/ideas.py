"""List the best ideas."""

import sys
from argparse import ArgumentParser, Namespace
from typing import get_args

from graftwork.classifiers.verdict import Kind
from graftwork.cli import idea_text
from graftwork.cli.terminal import Terminal
from graftwork.core import project
from graftwork.core.engine import Engine
from graftwork.evolution.shapes import Ideas
from graftwork.graph.model import ITEM_LABELS, Where
from graftwork.pipeline.candidates.shapes import Status
from graftwork.pipeline.candidates.states import leads
from graftwork.text.plurals import counted
from graftwork.tools import execute


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--status", choices=get_args(Status), help="only these; by default the open ones")
    parser.add_argument("--path", help="only ideas for this file, folder or part of the project")
    parser.add_argument("--kind", choices=get_args(Kind), help="only ideas of this kind")
    parser.add_argument(
        "--source", help="only ideas from this item, file or folder, or from addresses that contain this"
    )
    parser.add_argument("--limit", type=int, default=5, help="the most ideas to list (default: 5)")


def run(engine: Engine, arguments: Namespace, terminal: Terminal) -> None:
    asked = {name: getattr(arguments, name) for name in ("status", "path", "kind", "source", "limit")}
    found = execute(engine, "ideas", asked)
    layout = idea_text.cards if sys.stdout.isatty() else idea_text.rows
    terminal.show(found, lambda _: layout(found["ideas"]))
    if not terminal.as_json and (sys.stdout.isatty() or not found["ideas"]):
        sys.stdout.flush()
        advice = _next(found) if found["ideas"] else _why_none(engine, arguments)
        terminal.say("\n".join(idea_text.wrap(advice)))


def _next(found: Ideas) -> str:
    more = " There are more; see --limit." if found["truncated"] else ""
    if found["better_waiting"]:
        more = f" `graftwork evolve` would plan {counted(found['better_waiting'], 'better idea')}."
    return f"Next: `graftwork show {idea_text.short_id(found['ideas'][0])}`, then accept or dismiss it.{more}"


def _why_none(engine: Engine, arguments: Namespace) -> str:
    known = project.load(engine)
    if not known.root and not known.interests:
        return "No ideas, since there is no project yet. Run `graftwork init` in its folder."
    if arguments.path:
        return f"No plan touches {arguments.path}. `graftwork ideas` lists all; `graftwork evolve` plans more."
    if arguments.kind or arguments.source:
        return "No idea is of that kind or source. `graftwork ideas` lists all."
    if arguments.status:
        return f"No idea is {arguments.status.replace('_', ' ')}. `graftwork ideas` lists the open ones."
    items = Where(ITEM_LABELS).having("discovered", "in", [True, False])
    if not engine.store.select(items, limit=1, fields=["name"]):
        return "No ideas, since nothing has been read. Run `graftwork ingest deps`, or name a folder, file or URL."
    if not engine.store.select(items.having("evolution_potential", ">=", 0), limit=1, fields=["name"]):
        return "No ideas, since nothing has been scored yet. Run `graftwork evolve`."
    advice = "Nothing today. `graftwork inbox` lists the closest items."
    if aside := engine.store.count(leads("set_aside")):
        advice += f" `graftwork ideas --status set_aside` explains the {counted(aside, 'candidate')} set aside."
    return advice
