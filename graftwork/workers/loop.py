"""Running tasks straight from the store, which needs no broker."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from graftwork.core.engine import Engine
from graftwork.core.queue_settings import QueueSettings
from graftwork.errors import StoreError
from graftwork.jobs import claims
from graftwork.jobs.records import LANES, Lane
from graftwork.jobs.running import in_hand, run_next
from graftwork.workers import attach

POLL_SECONDS = 0.25
THREADS_PER_LANE = 2
log = logging.getLogger(__name__)


def survive(run: Callable[[], bool]) -> bool:
    """Run a task, and outlive its failure. The store still has the task, for another try."""
    try:
        return run()
    except StoreError as error:
        log.warning("%s", error)
    except Exception:
        log.exception("a task could not be finished")
    time.sleep(1)
    return False


def step(engine: Engine, lane: Lane) -> bool:
    """Run one task, if there is one."""
    return survive(lambda: engine.has_store and run_next(engine, lane))


def poll(take_step: Callable[[], bool], stop: threading.Event) -> None:
    while not stop.is_set():
        if not take_step():
            stop.wait(POLL_SECONDS)


@contextmanager
def background(engine: Engine) -> Iterator[None]:
    """While the block runs, queued jobs go to the broker or, with none, run in threads of this process."""
    engine.settings.read(QueueSettings)  # a wrong setting should fail here, and not in each thread
    attach(engine)
    has_broker = bool(engine.settings.general.broker)
    stop = threading.Event()
    engine.has_workers = True
    threads = [] if has_broker else [_start(engine, lane, stop) for lane in LANES * THREADS_PER_LANE]
    try:
        yield
    finally:
        engine.has_workers = has_broker
        stop.set()
        for thread in threads:  # long enough for one that is claiming a task to have it in hand
            thread.join(POLL_SECONDS)
        with suppress(StoreError):  # the threads end with the process, which is no fault of their items
            for task in list(in_hand(engine).values()):
                claims.release(engine.store, task)


def _start(engine: Engine, lane: Lane, stop: threading.Event) -> threading.Thread:
    worker = engine.acting_as(engine.actor)
    worker.progress = lambda stage, done: None
    thread = threading.Thread(target=poll, args=(lambda: step(worker, lane), stop), daemon=True)
    thread.start()
    return thread
