"""One of a worker's processes: `python -m graftwork.workers.process LANE`. It runs one task at a time."""

import faulthandler
import gc
import logging
import os
import sys
import threading

from graftwork import tools
from graftwork.core.engine import Engine
from graftwork.core.settings import Settings
from graftwork.jobs.records import LANES, QueueSettings
from graftwork.workers import broker, loop


def main(lane_name: str) -> None:
    gc.set_threshold(50_000)  # as on the command line
    engine, lane = Engine(Settings(), tools), LANES[LANES.index(lane_name)]
    seconds = engine.settings.read(QueueSettings).task_seconds
    stop, busy = threading.Event(), threading.Lock()

    def guard(starting: bool) -> None:
        if starting:
            busy.acquire()
            faulthandler.dump_traceback_later(seconds, exit=True)
        else:
            faulthandler.cancel_dump_traceback_later()
            busy.release()
            if stop.is_set():
                os._exit(0)

    def follow_parent() -> None:
        """The parent writes a line to ask for a calm stop. If the pipe just closes, it was killed."""
        if sys.stdin.readline():
            stop.set()
            busy.acquire()
        os._exit(0)

    loop.guard = guard
    threading.Thread(target=follow_parent, daemon=True).start()
    logging.basicConfig(format=f"graftwork worker ({lane}): %(message)s")
    if not engine.settings.general.broker:
        loop.poll(engine, lane, stop)
        return
    from graftwork.workers.celery_app import app

    solitary = ["--pool=solo", "--without-gossip", "--without-mingle", "--without-heartbeat", "--loglevel=ERROR"]
    app.worker_main(["--quiet", "worker", f"--queues={broker.queue_name(lane)}", *solitary])


if __name__ == "__main__":
    main(sys.argv[1])
