"""Queue targets for a worker, and print the job ids."""

import math
from argparse import ArgumentParser, Namespace

from graftwork.cli.commands.jobs import job_lines
from graftwork.cli.terminal import Terminal
from graftwork.core.engine import Engine
from graftwork.jobs import follow_up, waiting
from graftwork.tools import execute
from graftwork.workers import loop


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("targets", nargs="+", metavar="TARGET")
    parser.add_argument("--as", dest="kind", help="read the targets as this kind")
    parser.add_argument("--wait", action="store_true", help="wait until they end; with no broker, run them here")


def run(engine: Engine, arguments: Namespace, terminal: Terminal) -> int:
    queued = execute(engine, "enqueue", {"targets": arguments.targets, "kind": arguments.kind})
    for error in queued["errors"]:
        terminal.say(f"failed: {error['item']}: {error['reason']}")
    if not arguments.wait:
        terminal.show(queued, lambda _: queued["job_ids"])
        return 1 if queued["failed"] else 0
    with loop.background(engine):
        jobs = waiting.wait_for(engine, queued["job_ids"], math.inf)
        # With no broker this process's threads are the only workers, and they end with it.
        planning = [] if engine.settings.general.broker else follow_up.bring_forward(engine.store)
        follow_ups = waiting.wait_for(engine, planning, math.inf)
    terminal.show(queued | {"jobs": jobs, "follow_ups": follow_ups}, lambda _: job_lines(jobs + follow_ups))
    return 1 if queued["failed"] or any(job["status"] != "done" for job in jobs + follow_ups) else 0
