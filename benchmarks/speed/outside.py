"""The tools that work with other services and programs. Those are instant stand-ins here."""

import json
import os
import subprocess

from benchmarks.speed import doors, inputs
from benchmarks.speed.timing import Setup, seconds_for
from graftwork import Graftwork
from graftwork.code.manifests.python import INDEX_VARIABLES
from tests.pipeline.sources.dependency_services import Services, advisory, release

DOORS = "CLI", "Python", "HTTP", "MCP"
SCRIPTED = {
    "GRAFTWORK_IMPLEMENT_AGENT": "echo 'ADDED = 1' > added.py",
    "GRAFTWORK_IMPLEMENT_TEST": "true",
    "GRAFTWORK_IMPLEMENT_ALLOW_REMOTE": "true",
    "GIT_AUTHOR_NAME": "Benchmark",
    "GIT_AUTHOR_EMAIL": "benchmark@example.invalid",
    "GIT_COMMITTER_NAME": "Benchmark",
    "GIT_COMMITTER_EMAIL": "benchmark@example.invalid",
}


def _call(setup, door, name, arguments):
    """The seconds of each call."""
    if door == "CLI":
        return [setup.run("tool", name, json.dumps(each)).seconds for each in arguments]
    with doors.warm_doors(setup) as opened:
        return [seconds_for(lambda each=each: opened[door](name, each)) for each in arguments]


def _serve_packages(services, size):
    """Each has one advisory and one newer release."""
    names = [f"package-{number}" for number in range(size)]
    for name, notes in zip(names, inputs.texts(size, 300, 900), strict=True):
        services.packages[name] = ["1.0", "1.1"], f"team/{name}"
        services.releases[f"team/{name}"] = [release("v1.1", notes)]
        services.advisories.append(advisory(f"SAMPLE-{name}", name, "1.1"))
    services.requests_left = 5000
    return names


def deps():
    """`ingest deps` for 5 packages and for 100, through each door."""
    for size in 5, 100:
        with Services() as services:
            names = _serve_packages(services, size)
            for door in DOORS:
                setup = Setup(inputs.package("httpx", "0.28.1"), PIP_CONFIG_FILE=os.devnull, **services.variables)
                setup.env = {name: value for name, value in setup.env.items() if not INDEX_VARIABLES.fullmatch(name)}
                (setup.folder / "requirements.txt").write_text("".join(f"{name}==1.0\n" for name in names))
                setup.run("init", ".")
                first, again = _call(setup, door, "ingest", [{"targets": ["deps"]}] * 2)
                assert names[-1] in services.heard(), "this machine's settings name a private index"
                print(f"{size} packages, {door}: {first:.2f} s; again {again:.2f} s", flush=True)


def implement():
    """`implement` on httpx and on Django, through each door, with an agent and tests that take no time."""
    for package in ("httpx", "0.28.1"), ("django", "6.1.3"):
        setup = Setup(inputs.package(*package), **SCRIPTED)
        for command in ["init"], ["add", "--all"], ["commit", "--message", "Start"]:
            subprocess.run(["git", *command], cwd=setup.folder, env=setup.env, capture_output=True, check=True)
        setup.run("init", ".")
        setup.run("ingest", inputs.posts(1000))
        setup.run("evolve")
        with Graftwork(setup.store) as engine:
            ids = [idea["id"] for idea in engine.ideas()["ideas"][: len(DOORS)]]
            for id in ids:
                engine.review(id, "accept")
        for door, id in zip(DOORS, ids, strict=True):
            (seconds,) = _call(setup, door, "implement", [{"id": id}])
            print(f"{package[0]}, {door}: {seconds:.2f} s", flush=True)
        branches = subprocess.check_output(["git", "branch", "--no-merged"], cwd=setup.folder)
        assert len(branches.splitlines()) == len(DOORS), branches
