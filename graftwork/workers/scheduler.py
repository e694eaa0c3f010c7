"""Fires due watches. Any number of schedulers may run at once."""

import logging
import threading

from graftwork.core.engine import Engine
from graftwork.errors import StoreError
from graftwork.jobs import watches
from graftwork.workers import broker

TICK_SECONDS = 1
log = logging.getLogger(__name__)


def schedule(engine: Engine, stop: threading.Event) -> None:
    while not stop.is_set():
        try:
            watches.fire(engine)
            if engine.settings.general.broker:
                broker.top_up(engine)
        except StoreError as error:
            log.warning("%s", error)
        stop.wait(TICK_SECONDS)
