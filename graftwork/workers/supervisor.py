"""A worker: the processes for each lane, started again when one dies."""

import logging
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress

from graftwork.core.engine import Engine
from graftwork.core.queue_settings import QueueSettings
from graftwork.errors import StoreError
from graftwork.graph import tables
from graftwork.jobs.records import Lane
from graftwork.workers import broker

TICK_SECONDS = 0.5
PROMPT_SECONDS = 4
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


def supervise(engine: Engine, counts: Mapping[Lane, int], drain: bool, stop: threading.Event) -> None:
    """Run so many tasks at once in each lane. With `drain`, return when no job is left."""
    engine.store.revision()  # what is set up wrongly should fail here, once
    engine.settings.read(QueueSettings)
    sweep = sweeper_for(engine)

    def is_done() -> bool:
        return stop.is_set() or (drain and _is_drained(engine, counts))

    # A message from another program may have become a job just as the processes stopped.
    while not is_done():
        with _processes(engine, counts) as restart_ended:
            while not is_done():
                restart_ended()
                with suppress(StoreError):  # the processes report it
                    sweep()
                stop.wait(TICK_SECONDS)


def sweeper_for(engine: Engine) -> Callable[[], str | None]:
    """What to call each tick. It returns the mark of the fleet's idle spell, which only a broker can have."""
    if not engine.settings.general.broker:
        return lambda: None
    broker.make_app(engine)
    from graftwork.workers.sweeping import Sweeper

    return Sweeper(engine).tick


def _is_drained(engine: Engine, lanes: Collection[Lane]) -> bool:
    try:
        if tables.JOBS.all(engine.store, limit=1):
            return False
    except StoreError:
        return False
    if not engine.settings.general.broker:
        return True
    from redis import RedisError

    try:
        messages = broker.backlog(engine)
    except RedisError:
        return True
    return not any(messages[lane] for lane in lanes)


@contextmanager
def _processes(engine: Engine, counts: Mapping[Lane, int]) -> Iterator[Callable[[], None]]:
    """Yields what starts another in place of each process that has ended."""
    wanted: list[tuple[Lane, int]] = []
    for lane, count in counts.items():
        wanted += [(lane, count)] if engine.settings.general.broker else [(lane, 1)] * count
    processes = [_start(engine, lane, count) for lane, count in wanted]

    def restart_ended() -> None:
        for index, (lane, count) in enumerate(wanted):
            if (status := processes[index].poll()) is not None:
                log.warning("a %s process ended with status %s; starting another", lane, status)
                processes[index] = _start(engine, lane, count)

    try:
        yield restart_ended
    finally:
        _stop(processes)


def _stop(processes: Sequence["subprocess.Popen[bytes]"]) -> None:
    def all_end_within(seconds: float) -> bool:
        deadline = time.monotonic() + seconds
        while any(process.poll() is None for process in processes):
            if time.monotonic() >= deadline:
                return False
            time.sleep(0.01)
        return True

    try:
        for process in processes:
            with suppress(subprocess.TimeoutExpired):
                process.communicate(b"stop\n", timeout=0.01)
        if not all_end_within(PROMPT_SECONDS):
            log.warning("finishing the tasks in hand, for up to %d s; Ctrl-C leaves them to the next", GRACE_SECONDS)
            all_end_within(GRACE_SECONDS)
    finally:
        for process in processes:
            _kill(process)


def _kill(process: "subprocess.Popen[bytes]") -> None:
    """The process leads a session of its own, which holds its pool and no one else."""
    if process.poll() is None and hasattr(os, "killpg"):
        os.killpg(process.pid, signal.SIGKILL)
    process.kill()


def _start(engine: Engine, lane: Lane, count: int) -> "subprocess.Popen[bytes]":
    # -P keeps the current folder, which may be the user's project, off the import path.
    command = [sys.executable, "-P", "-m", "graftwork.workers.process", lane, str(count)]
    environment = os.environ | {"GRAFTWORK_STORE": engine.location}
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=sys.stderr, env=environment, start_new_session=True)
