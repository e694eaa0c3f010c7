"""Running tasks straight from the store, which needs no broker."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from graftwork.core.engine import Engine
from graftwork.errors import StoreError
from graftwork.jobs import claims
from graftwork.jobs.records import LANES, Lane, QueueSettings
from graftwork.jobs.running import in_hand, run_next
from graftwork.workers import attach

POLL_SECONDS = 0.25
log = logging.getLogger(__name__)
guard: Callable[[bool], None] = lambda busy: None  # noqa: E731
"""Told when a step starts and ends. A supervised process uses it to end itself if the step hangs."""


def step(engine: Engine, lane: Lane) -> bool:
    """Run one task, if there is one. A store that is away is waited for."""
    guard(True)
    try:
        return engine.has_store and run_next(engine, lane)
    except StoreError as error:
        log.warning("%s", error)
    except Exception:
        log.exception("a task could not be finished")
    finally:
        guard(False)
    time.sleep(1)
    return False


def poll(engine: Engine, lane: Lane, stop: threading.Event) -> None:
    while not stop.is_set():
        if not step(engine, lane):
            stop.wait(POLL_SECONDS)


@contextmanager
def background(engine: Engine) -> Iterator[None]:
    """While the block runs, queued jobs go to the broker or, with none, run in threads of this process."""
    engine.settings.read(QueueSettings)  # a wrong setting should fail here, and not in each thread
    attach(engine)
    stop, worker = threading.Event(), engine.acting_as(engine.actor)
    worker.progress = lambda stage, done: None
    lanes = () if engine.settings.general.broker else LANES * 2
    threads = [threading.Thread(target=poll, args=(worker, lane, stop), daemon=True) for lane in lanes]
    for thread in threads:
        thread.start()
    engine.has_workers = True
    try:
        yield
    finally:
        engine.has_workers = bool(engine.settings.general.broker)
        stop.set()
        for thread in threads:  # long enough for one that is claiming a task to have it in hand
            thread.join(POLL_SECONDS)
        with suppress(StoreError):  # the threads end with the process, which is no fault of their items
            for task in list(in_hand(engine).values()):
                claims.release(engine.store, task)
