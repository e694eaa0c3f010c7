"""Run queued jobs."""

import logging
import os
from argparse import ArgumentParser, Namespace

from graftwork.cli.terminal import Terminal
from graftwork.core.engine import Engine
from graftwork.errors import UsageError
from graftwork.jobs.records import Lane
from graftwork.workers.supervisor import stop_on_signal, supervise


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--drain", action="store_true", help="exit when no job is left")
    processes = max(2, (os.cpu_count() or 1) // 4)
    parser.add_argument("--processes", type=int, default=processes, help="that classify; each uses every core")
    parser.add_argument("--fetchers", type=int, default=2, help="processes that fetch, each 16 URLs at a time")


def run(engine: Engine, arguments: Namespace, terminal: Terminal) -> None:
    wanted: dict[Lane, int] = {"work": arguments.processes, "fetch": arguments.fetchers}
    counts = {lane: count for lane, count in wanted.items() if count > 0}
    if not counts:
        raise UsageError("a worker needs at least one process")
    logging.basicConfig(format="graftwork worker: %(message)s")
    supervise(engine, counts, arguments.drain, stop_on_signal())
    terminal.show({"stopped": True}, lambda _: [])
