"""List, retry and cancel jobs."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence

from graftwork.cli.terminal import Terminal
from graftwork.core.engine import Engine
from graftwork.core.report import STATUSES
from graftwork.jobs.records import Job
from graftwork.tools import execute


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("action", nargs="?", default="list", choices=["list", "retry", "cancel"])
    parser.add_argument("id", nargs="?")
    parser.add_argument("--status", help="queued, running, done, failed or cancelled")
    parser.add_argument("--limit", type=int, default=100)


def run(engine: Engine, arguments: Namespace, terminal: Terminal) -> None:
    found = execute(engine, "jobs", {key: vars(arguments)[key] for key in ("action", "id", "status", "limit")})
    terminal.show(found, lambda _: job_lines(found["jobs"]) if found["jobs"] else ["No jobs. Try `graftwork enqueue`."])
    if found["truncated"]:
        terminal.say(f"Cut at {arguments.limit} jobs; raise --limit for more.")


def job_lines(jobs: Sequence[Job]) -> Iterator[str]:
    for job in jobs:
        yield f"{job['id']}  {job['status']:<9}  {job['name']}"
        if counts := [f"{job['report'][status]} {status}" for status in STATUSES if job["report"][status]]:
            yield f"    {', '.join(counts)}"
        if job["error"]:
            yield f"    {job['error']}"
