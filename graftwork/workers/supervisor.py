"""A worker: a few processes for each lane, started again when one dies."""

import logging
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import suppress

from graftwork.core.engine import Engine
from graftwork.errors import StoreError
from graftwork.graph import tables
from graftwork.jobs.records import Lane, QueueSettings
from graftwork.workers import broker

TICK_SECONDS = 0.5
GRACE_SECONDS = 60
log = logging.getLogger(__name__)


def stop_on_signal() -> threading.Event:
    """The first signal sets the event. A second interrupts."""
    stop = threading.Event()

    def handle(*_: object) -> None:
        if stop.is_set():
            raise KeyboardInterrupt
        stop.set()

    for number in signal.SIGTERM, signal.SIGINT:
        signal.signal(number, handle)
    return stop


def supervise(engine: Engine, lanes: Sequence[Lane], drain: bool, stop: threading.Event) -> None:
    """One process for each entry of `lanes`. With `drain`, return when no job is left."""
    engine.store.revision()  # what is set up wrongly should fail here, once
    engine.settings.read(QueueSettings)
    if engine.settings.general.broker:
        broker.make_app(engine)
    processes = [_start(engine, lane) for lane in lanes]
    idle = False
    try:
        while not stop.is_set():
            for index, process in enumerate(processes):
                if process.poll() is not None:
                    log.warning("a %s process ended with status %s; starting another", lanes[index], process.returncode)
                    processes[index] = _start(engine, lanes[index])
            with suppress(StoreError):  # the processes report it
                # Another program's message may be a job that is not recorded yet, so idleness must last a tick.
                messages = broker.top_up(engine) if engine.settings.general.broker else {}
                was_idle, idle = idle, not any(map(messages.get, lanes)) and not tables.JOBS.all(engine.store, limit=1)
                if drain and idle and (was_idle or not messages):
                    return
            stop.wait(TICK_SECONDS)
    finally:
        _stop(processes)


def _stop(processes: Sequence["subprocess.Popen[bytes]"]) -> None:
    def all_end_within(seconds: float) -> bool:
        deadline = time.monotonic() + seconds
        while any(process.poll() is None for process in processes) and time.monotonic() < deadline:
            time.sleep(0.01)
        return all(process.poll() is not None for process in processes)

    try:
        for process in processes:
            with suppress(subprocess.TimeoutExpired):
                process.communicate(b"stop\n", timeout=0.01)
        if not all_end_within(2):
            log.warning("finishing the tasks in hand, for up to %d s; Ctrl-C leaves them to the next", GRACE_SECONDS)
            all_end_within(GRACE_SECONDS)
    finally:
        for process in processes:
            process.kill()


def _start(engine: Engine, lane: Lane) -> "subprocess.Popen[bytes]":
    # -P keeps the current folder, which may be the user's project, off the import path.
    command = [sys.executable, "-P", "-m", "graftwork.workers.process", lane]
    environment = os.environ | {"GRAFTWORK_STORE": engine.location}
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=sys.stderr, env=environment, start_new_session=True)
