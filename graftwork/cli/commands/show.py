"""Show an idea's plan, or an item."""

import sys
from argparse import ArgumentParser, Namespace

from graftwork.cli import attempt_text, idea_text
from graftwork.cli.terminal import Terminal
from graftwork.core.engine import Engine
from graftwork.pipeline.candidates.shapes import OPEN
from graftwork.tools import execute


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("id", help="an idea's or item's id, or a unique start of one")
    parser.add_argument(
        "--format",
        choices=["text", "markdown", "prompt", "log"],
        default="text",
        help="markdown is an issue body; prompt is a brief for a coding agent; log is what its attempts printed",
    )


def run(engine: Engine, arguments: Namespace, terminal: Terminal) -> None:
    idea = execute(engine, "show", {"id": arguments.id})
    if arguments.format == "log":
        terminal.show(idea, lambda _: attempt_text.logs(idea["attempts"]))
        return
    if arguments.format != "text":
        document = idea["markdown"] if arguments.format == "markdown" else idea["prompt"]
        terminal.show(idea, lambda _: [document.rstrip()])
        return
    terminal.show(idea, idea_text.page)
    if sys.stdout.isatty() and not terminal.as_json and idea["status"] in OPEN:
        id = idea_text.short_id(idea)
        advice = f"Next: `graftwork accept {id}` or `graftwork dismiss {id}`. To hand it on, add `--format prompt`."
        terminal.say("\n".join(["", *idea_text.wrap(advice)]))
