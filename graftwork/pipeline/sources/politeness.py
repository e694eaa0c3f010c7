"""Whose turn it is at each host. Turns are booked in the store, so that they hold across workers."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from typing import cast

from graftwork.core import leases
from graftwork.core.engine import Engine
from graftwork.errors import TransientError
from graftwork.graph import tables

PER_HOST = 4
"""The most requests that one host has open at once."""

Booking = tuple[float, float]
"""When the host's next turn is free, and until when it has asked to be left alone."""

_lock = threading.Lock()


def wait_turn(engine: Engine, host: str, pause: float, patience: float) -> None:
    """Return when a request may start, `pause` seconds after the one before it."""

    def book(free: float, closed: float) -> Booking:
        now = time.time()
        if closed - now > patience:
            raise TransientError(f"{host} has asked for a pause of another {closed - now:.0f} s", closed - now)
        return max(now, free, closed) + pause, closed

    free, _ = _change(engine, host, book)
    time.sleep(max(0.0, free - pause - time.time()))


def leave_alone(engine: Engine, host: str, seconds: float) -> None:
    _change(engine, host, lambda free, closed: (free, max(closed, time.time() + seconds)))


@contextmanager
def one_at_a_time(engine: Engine, service: str) -> Iterator[None]:
    """For a service that allows a single connection, from all of a user's machines together."""
    name = f"connection:{service}"
    among_threads = engine.cached(name, None, threading.Lock)
    among_processes = leases.exclusive(engine.store, name) if engine.has_store else nullcontext()
    with among_threads, among_processes:
        yield


def _change(engine: Engine, host: str, change: Callable[[float, float], Booking]) -> Booking:
    key = f"turn:{host}"
    here: dict[str, Booking] = engine.cached("turns", None, dict)
    if not engine.has_store:  # fetching alone must not create a store
        with _lock:
            here[key] = change(*here.get(key, (0, 0)))
            return here[key]

    def booked(stored: Booking | None) -> Booking:
        return change(*(stored or here.get(key, (0, 0))))

    return cast(Booking, tables.TURNS.change(engine.store, key, booked))
