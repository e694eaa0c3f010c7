"""Fires due watches. Any number of schedulers may run at once."""

import logging
import threading

from graftwork.core import clock
from graftwork.core.engine import Engine
from graftwork.errors import StoreError
from graftwork.jobs import watches
from graftwork.workers.supervisor import sweeper_for

TICK_SECONDS = 1
log = logging.getLogger(__name__)


def schedule(engine: Engine, stop: threading.Event) -> None:
    """Adding a watch ends the fleet's idle spell. So within one spell, the watches are read only when one is due."""
    sweep = sweeper_for(engine)
    read_in_spell = None
    next_due = None
    while not stop.is_set():
        try:
            spell = sweep()
            if spell is None or spell != read_in_spell or (next_due and next_due <= clock.now()):
                watches.fire(engine)
                next_due = watches.next_due(engine.store) if spell else None
                read_in_spell = spell
        except StoreError as error:
            log.warning("%s", error)
        stop.wait(TICK_SECONDS)
