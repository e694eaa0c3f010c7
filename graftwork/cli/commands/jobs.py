"""List, retry and cancel jobs, or show all that failed in one."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence

from graftwork.cli.terminal import Terminal
from graftwork.core.engine import Engine
from graftwork.core.report import STATUSES
from graftwork.jobs.records import Job
from graftwork.tools import execute

FEW = 3


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("action", nargs="?", default="list", choices=["list", "failures", "retry", "cancel"])
    parser.add_argument("id", nargs="?")
    parser.add_argument("--status", help="queued, running, done, failed or cancelled")
    parser.add_argument("--limit", type=int, default=100)


def run(engine: Engine, arguments: Namespace, terminal: Terminal) -> None:
    found = execute(engine, "jobs", {key: vars(arguments)[key] for key in ("action", "id", "status", "limit")})
    lines = list(job_lines(found["jobs"], None if arguments.action == "failures" else FEW))
    terminal.show(found, lambda _: lines or ["No jobs. Try `graftwork enqueue`."])
    if found["truncated"]:
        terminal.say(f"Cut at {arguments.limit} jobs; raise --limit for more.")


def job_lines(jobs: Sequence[Job], most: int | None = FEW) -> Iterator[str]:
    """Each job, with at most so many of its failures and of its notes."""
    for job in jobs:
        yield f"{job['id']}  {job['status']:<9}  {job['name']}"
        yield from (f"    {line}" for line in _details(job, most))


def _details(job: Job, most: int | None) -> Iterator[str]:
    report = job["report"]
    if counts := [f"{report[status]} {status}" for status in STATUSES if report[status]]:
        partial = f"; of these, {report['partial']} only as their feed gave them" if report["partial"] else ""
        yield ", ".join(counts) + partial
    failures = [f"{error['item']}: {error['reason']}" for error in report["errors"][:most]]
    if job["error"] and job["error"] not in failures:
        yield job["error"]
    yield from failures
    is_deps = job["name"] == "deps"  # its notes name the packages of which nothing was read
    notes = report["notes"][:most] if report["partial"] or is_deps or most is None else []
    yield from notes
    has_more = report["failed"] > len(failures) > 0 or report["partial"] > len(notes) > 0
    has_more |= is_deps and len(report["notes"]) > len(notes)
    if most and has_more:
        yield f"`graftwork jobs failures {job['id']}` lists the rest"
