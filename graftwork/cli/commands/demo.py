"""Find ideas for httpcore in the changelog of its fork, in a scratch store."""

import shutil
import tempfile
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from importlib import metadata
from itertools import takewhile
from pathlib import Path
from typing import Any

from graftwork.cli import idea_text
from graftwork.cli.commands.evolve import summary
from graftwork.cli.terminal import Terminal
from graftwork.core.engine import Engine
from graftwork.core.settings import Settings
from graftwork.errors import UsageError
from graftwork.tools import execute

PROJECT = "httpcore"
FORK = "httpcore2"
"""Both are installed with Graftwork, and both carry their README and changelog in their metadata."""
IDEAS_SHOWN = 5


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--keep", metavar="FOLDER", help="make the store in this new folder, and leave it there")


def run(engine: Engine, arguments: Namespace, terminal: Terminal) -> int:
    if arguments.keep and Path(arguments.keep).exists():
        raise UsageError(f"{arguments.keep} exists; --keep needs a new folder")
    project = _installed(PROJECT)
    fork = _installed(FORK)
    with tempfile.TemporaryDirectory(prefix="graftwork-demo-") as scratch:
        store = Path(arguments.keep or Path(scratch, "store")).resolve()
        # Whatever the user's config says, the demo asks no LLM and sends nothing to a broker.
        settings = Settings({"store": str(store), "broker": "", "llm_provider": "", "llm_base_url": ""})
        demo = Engine(settings, engine.tools)
        demo.progress = terminal.progress
        terminal.say(f"Reading {PROJECT} {project.version}. The first run also downloads the model, 23 MB.")
        try:
            # A kept store needs the project's folder, with which `evolve` catches up.
            source = _copy_project(project, store / "demo" / PROJECT)
            reading = _write_fork_changelog(fork, project, store / "demo" / f"{FORK}-changelog.md")
            result = _whole_job(demo, source, reading)
        finally:
            demo.close()
    terminal.show(result, lambda _: _lines(result, arguments.keep))
    return max(_failures(result[step], terminal) for step in ("init", "ingest"))


def _installed(name: str) -> metadata.Distribution:
    try:
        return metadata.distribution(name)
    except metadata.PackageNotFoundError:
        raise UsageError(f"the demo reads the package {name}, which is missing; run `pip install {name}`") from None


def _copy_project(project: metadata.Distribution, folder: Path) -> Path:
    """Lay out an installed package as a project: its code, and its README."""
    package = str(project.locate_file(PROJECT))
    shutil.copytree(package, folder / PROJECT, ignore=shutil.ignore_patterns("__pycache__"))
    (folder / "README.md").write_text(project.metadata["Description"], encoding="utf-8")
    return folder


def _write_fork_changelog(fork: metadata.Distribution, project: metadata.Distribution, path: Path) -> Path:
    """Write the fork's changelog word for word, down to the first release that it shares with the project."""
    description = fork.metadata["Description"]
    changelog = description[max(0, description.find("# Changelog")) :]
    own_lines = project.metadata["Description"].splitlines()
    own_releases = {line for line in own_lines if line.startswith("## ") and any(map(str.isdigit, line))}
    since_fork = takewhile(lambda line: line not in own_releases, changelog.splitlines())
    path.write_text("\n".join([f"# {FORK}", "", *since_fork]), encoding="utf-8")
    return path


def _whole_job(demo: Engine, source: Path, reading: Path) -> dict[str, Any]:
    code = execute(demo, "init", {"path": str(source)})
    items = execute(demo, "ingest", {"targets": [str(reading)]})
    cycle = execute(demo, "evolve", {})
    ideas = execute(demo, "ideas", {"limit": IDEAS_SHOWN})["ideas"]
    best = execute(demo, "show", {"id": ideas[0]["id"]}) if ideas else None
    return {"init": code, "ingest": items, "evolve": cycle, "ideas": ideas, "best": best}


def _failures(report: dict[str, Any], terminal: Terminal) -> int:
    for error in report["errors"]:
        terminal.say(f"failed: {error['item']}: {error['reason']}")
    return int(bool(report["failed"]))


def _lines(result: dict[str, Any], kept: str | None) -> Iterator[str]:
    yield from idea_text.wrap(
        f"The project is {PROJECT}, the HTTP library under httpx: {result['init']['added']} files. The reading is the "
        f"changelog of its fork, {FORK}, since they parted. Both are installed with Graftwork, and neither was written "
        f"for this demo. {summary(result['evolve'])}"
    )
    yield from ["", "$ graftwork ideas", ""]
    yield from idea_text.cards(result["ideas"])
    if result["best"]:
        yield from [f"$ graftwork show {idea_text.short_id(result['best'])}", "", *idea_text.page(result["best"]), ""]
    yield from [f"To look further: graftwork --store {kept} ideas", ""] if kept else []
    yield "On your own code:"
    yield "  graftwork init ."
    yield "  graftwork ingest deps    # or a folder, a feed, a similar repository"
    yield "  graftwork evolve && graftwork ideas"
