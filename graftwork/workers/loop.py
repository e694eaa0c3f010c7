"""Running tasks straight from the store, which needs no broker."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from graftwork.errors import StoreError
from graftwork.pipeline.engine import Engine
from graftwork.pipeline.jobs.records import LANES, Lane
from graftwork.pipeline.jobs.running import run_next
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
        time.sleep(1)
        return False
    finally:
        guard(False)


def poll(engine: Engine, lane: Lane, stop: threading.Event) -> None:
    while not stop.is_set():
        if not step(engine, lane):
            stop.wait(POLL_SECONDS)


@contextmanager
def background(engine: Engine) -> Iterator[None]:
    """While the block runs, queued jobs go to the broker or, with none, run in threads of this process."""
    attach(engine)
    stop, worker = threading.Event(), engine.acting_as(engine.actor)
    worker.progress = lambda stage, done: None
    for lane in LANES * 2 if not engine.settings.general.broker else ():
        threading.Thread(target=partial(poll, worker, lane, stop), daemon=True).start()
    engine.has_workers = True
    try:
        yield
    finally:
        engine.has_workers = bool(engine.settings.general.broker)
        stop.set()
