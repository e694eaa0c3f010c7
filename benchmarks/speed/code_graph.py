"""The project's own graph."""

import shutil
import time
from pathlib import Path

from benchmarks.speed import inputs, peers
from benchmarks.speed.timing import SCRATCH, Setup, beside, middle, timed


def _codegraph(setup, *arguments):
    environment = setup.env | peers.QUIET | {"HOME": SCRATCH.name}
    return timed(peers.codegraph(inputs.CACHE), *arguments, cwd=setup.folder, env=environment)


def _edited(setup):
    with open(setup.folder / "django/db/models/base.py", "a") as file:
        file.write(f"\n\ndef added_{time.time_ns()}():\n    return 1\n")
    return setup


def trees(*folders):
    """A first build of each FOLDER, beside codegraph."""
    for folder in folders:
        ours = middle(lambda folder=folder: Setup(folder).run("init", ".", "--no-embed"))
        theirs = middle(lambda folder=folder: _codegraph(Setup(folder), "init", "."))
        beside(Path(folder).name, ours, theirs, "codegraph")


def code():
    """Django, beside codegraph: a first build, updates and short commands."""
    django = inputs.package("django", "6.1.3")
    trees(django)
    print("with vectors:", middle(lambda: Setup(django).run("init", ".")))
    ours = Setup(django)
    theirs = Setup(django)
    ours.run("init", ".", "--no-embed")
    _codegraph(theirs, "init", ".")
    for name, change in ("unchanged", lambda setup: setup), ("one file", _edited):
        update = middle(lambda change=change: change(ours).run("ingest", ".", "--no-embed"), 5)
        beside(name, update, middle(lambda change=change: _codegraph(change(theirs), "sync", "."), 5), "codegraph")
    ours.run("ingest", ".")
    impact = middle(lambda: _codegraph(theirs, "impact", "get_random_string"), 9)
    for command in ["--help"], ["status"], ["ideas"], ["impact", "get_random_string"]:
        beside(command[0], middle(lambda command=command: ours.run(*command), 9), impact, "codegraph impact")


def monorepo(folder):
    """A very large FOLDER: its store's size, the first `locate`, and an update for a new folder."""
    setup = Setup(folder)
    print("first build:", setup.run("init", ".", "--no-embed"))
    print(f"store: {sum(file.stat().st_size for file in Path(setup.store).iterdir()) / 1e6:.0f} MB")
    print("first locate:", setup.run("tool", "locate", '{"text": "retry a failed connection with a backoff"}'))
    print("unchanged:", setup.run("ingest", ".", "--no-embed"))
    shutil.copytree(inputs.package("itsdangerous", "2.2.0"), setup.folder / "added")
    print("a new folder:", setup.run("ingest", ".", "--no-embed"))
