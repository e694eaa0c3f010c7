"""Do the whole job on Graftwork's own source and the bundled packs, in a scratch store."""

import shutil
import tempfile
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import graftwork
from graftwork import knowledge_packs
from graftwork.cli import idea_text
from graftwork.cli.commands.evolve import summary
from graftwork.cli.terminal import Terminal
from graftwork.core.engine import Engine
from graftwork.core.settings import Settings
from graftwork.errors import UsageError
from graftwork.tools import execute

INTERESTS = "better search ranking and retrieval", "accurate static analysis of source code", "reliable job queues"


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--keep", metavar="FOLDER", help="make the store in this new folder, and leave it there")


def run(engine: Engine, arguments: Namespace, terminal: Terminal) -> int:
    if arguments.keep and Path(arguments.keep).exists():
        raise UsageError(f"{arguments.keep} exists; --keep needs a new folder")
    with tempfile.TemporaryDirectory(prefix="graftwork-demo-") as scratch:
        # Whatever the user's config says, the demo asks no LLM and sends nothing to a broker.
        store = str(Path(arguments.keep or Path(scratch, "store")).resolve())
        demo = Engine(Settings({"store": store, "broker": "", "llm_provider": "", "llm_base_url": ""}), engine.tools)
        demo.progress = terminal.progress
        try:
            result = _whole_job(demo, _own_source(Path(scratch)), terminal)
        finally:
            demo.close()
    terminal.show(result, lambda _: _lines(result, arguments.keep))
    return max(_failures(result[step], terminal) for step in ("init", "ingest"))


def _own_source(scratch: Path) -> Path:
    """A copy without the packs. The installed package itself may lie in a folder that git ignores."""
    leave_out = shutil.ignore_patterns("__pycache__", knowledge_packs.FOLDER.name)
    package, copy = Path(graftwork.__file__).parent, scratch / "graftwork"
    shutil.copytree(package, copy / "graftwork", ignore=leave_out)
    if (package.parent / "pyproject.toml").is_file() and (package.parent / "tests").is_dir():  # run from a checkout
        shutil.copytree(package.parent / "tests", copy / "tests", ignore=leave_out)
    return copy


def _whole_job(demo: Engine, source: Path, terminal: Terminal) -> dict[str, Any]:
    terminal.say("Reading Graftwork's own source. The first run also downloads the model, 23 MB.")
    code = execute(demo, "init", {"path": str(source), "interests": list(INTERESTS)})
    items = execute(demo, "ingest", {"targets": [str(path) for path in knowledge_packs.bundled()]})
    cycle = execute(demo, "evolve", {})
    ideas = execute(demo, "ideas", {})["ideas"]
    best = execute(demo, "show", {"id": ideas[0]["id"]}) if ideas else None
    return {"init": code, "ingest": items, "evolve": cycle, "ideas": ideas, "best": best}


def _failures(report: dict[str, Any], terminal: Terminal) -> int:
    for error in report["errors"]:
        terminal.say(f"failed: {error['item']}: {error['reason']}")
    return int(bool(report["failed"]))


def _lines(result: dict[str, Any], kept: str | None) -> Iterator[str]:
    yield from idea_text.wrap(
        f"Read {result['init']['added']} files of code, and {result['ingest']['added']} items from three packs and a "
        f"sample of invented posts. {summary(result['evolve'])}"
    )
    yield from ["", "$ graftwork ideas", ""]
    yield from idea_text.cards(result["ideas"])
    if result["best"]:
        yield from [f"$ graftwork show {idea_text.short_id(result['best'])}", "", *idea_text.page(result["best"]), ""]
    yield from [f"To look further: graftwork --store {kept} ideas", ""] if kept else []
    yield "On your own code:"
    yield '  graftwork init . --interest "what you want to hear about"'
    yield "  graftwork ingest papers/ https://blog.example/feed"
    yield "  graftwork evolve && graftwork ideas"
