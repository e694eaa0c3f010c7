"""Show an idea's plan."""

from argparse import ArgumentParser, Namespace

from graftwork.cli.terminal import Terminal
from graftwork.pipeline.engine import Engine
from graftwork.pipeline.evolution.decisions import find


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("id")


def run(engine: Engine, arguments: Namespace, terminal: Terminal) -> None:
    node = find(engine.store, arguments.id)
    props = (engine.store.node(f"plan:{node.id}") or node).props
    terminal.show(props, lambda _: [props.get("markdown") or props.get("text") or node.name])
