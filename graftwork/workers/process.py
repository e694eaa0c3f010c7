"""One of a worker's processes: `python -m graftwork.workers.process LANE COUNT`.

With a broker it is a Celery worker with a pool of COUNT, and Celery replaces those that die or hang. With none it takes
one task at a time from the store.
"""

import faulthandler
import gc
import logging
import os
import signal
import sys
import threading
from collections.abc import Callable

from graftwork import tools
from graftwork.core.engine import Engine
from graftwork.core.queue_settings import QueueSettings
from graftwork.core.settings import Settings
from graftwork.jobs.records import LANES, Lane
from graftwork.workers import broker, loop

CAN_FORK = hasattr(os, "fork")


def main(lane: Lane, count: int) -> None:
    gc.set_threshold(50_000)  # as on the command line
    engine = Engine(Settings(), tools)
    if engine.settings.general.broker:
        _consume(lane, count)
    else:
        _poll(engine, lane)


def _consume(lane: Lane, count: int) -> None:
    _follow_parent(_terminate)
    from graftwork.workers.celery_app import app

    app.conf.worker_log_format = app.conf.worker_task_log_format = _log_format(lane)
    options = [
        f"--queues={broker.queue_name(lane)}",
        f"--hostname={lane}-{os.getpid()}@%h",
        f"--pool={'prefork' if CAN_FORK else 'threads'}",
        f"--concurrency={count}",
        "--without-gossip",
        "--without-mingle",
        "--loglevel=ERROR",
    ]
    app.worker_main(["--quiet", "worker", *options])


def _poll(engine: Engine, lane: Lane) -> None:
    stop = threading.Event()
    _follow_parent(stop.set)
    logging.basicConfig(format=_log_format(lane))
    engine.has_workers = True
    seconds = engine.settings.read(QueueSettings).task_seconds

    def step_or_die() -> bool:
        faulthandler.dump_traceback_later(seconds, exit=True)
        try:
            return loop.step(engine, lane)
        finally:
            faulthandler.cancel_dump_traceback_later()

    loop.poll(step_or_die, stop)
    os._exit(0)  # the libraries' own clean-up can take seconds, and nothing is left to save


def _follow_parent(stop: Callable[[], None]) -> None:
    """The parent writes to standard input to ask for a calm stop. If the pipe just closes, it was killed.

    The pipe is moved off standard input first. On Windows a library that looks at standard input as it loads, as
    numpy does, would wait for ever behind the thread that reads it.
    """
    pipe = os.dup(0)
    with open(os.devnull) as nothing:
        os.dup2(nothing.fileno(), 0)

    def follow() -> None:
        if os.read(pipe, 64):
            stop()
        elif CAN_FORK and os.getpgrp() == os.getpid():
            os.killpg(0, signal.SIGKILL)  # this process and its pool
        else:
            os._exit(0)

    threading.Thread(target=follow, daemon=True).start()


def _terminate() -> None:
    """Celery's warm shutdown. Windows has no way to send a process a signal that it can handle."""
    if CAN_FORK:
        os.kill(os.getpid(), signal.SIGTERM)
    else:
        signal.raise_signal(signal.SIGTERM)


def _log_format(lane: Lane) -> str:
    return f"graftwork worker ({lane}): %(message)s"


if __name__ == "__main__":
    main(LANES[LANES.index(sys.argv[1])], int(sys.argv[2]))
