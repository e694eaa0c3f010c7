"""Leases: claims in the store that lapse unless their holder keeps renewing them."""

import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import TypedDict

from graftwork.errors import StoreError
from graftwork.graph import tables
from graftwork.graph.store import Store

LEASE_SECONDS = 20.0


class Lease(TypedDict):
    holder: str
    until: float
    space: str
    pid: int


@contextmanager
def renewing(renew: Callable[[], object], lease_seconds: float) -> Iterator[None]:
    """Call `renew` well within each lease, for as long as the block runs."""
    done = threading.Event()

    def beat() -> None:
        while not done.wait(lease_seconds / 4):
            with suppress(StoreError):  # the next beat tries again
                renew()

    thread = threading.Thread(target=beat, daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()


@contextmanager
def exclusive(store: Store, name: str) -> Iterator[None]:
    """Run the block in one process at a time, across all machines. Waits for its turn."""
    ours = new(LEASE_SECONDS)

    def is_free(held: Lease | None) -> bool:
        return held is None or held["holder"] == ours["holder"] or not is_held(held)

    def extended(held: Lease | None) -> Lease | None:
        return ours | {"until": time.time() + LEASE_SECONDS} if is_free(held) else held

    def extend() -> bool:
        held = tables.LEASES.change(store, name, extended)
        return held is not None and held["holder"] == ours["holder"]

    while not extend():
        time.sleep(0.1)
    try:
        with renewing(extend, LEASE_SECONDS):
            yield
    finally:
        tables.LEASES.change(store, name, lambda held: None if is_free(held) else held)


def new(seconds: float) -> Lease:
    return Lease(holder=os.urandom(8).hex(), until=time.time() + seconds, space=_process_space(), pid=os.getpid())


def is_held(lease: Lease | None) -> bool:
    """A lease whose process is known to have died ends at once, so that nobody has to wait it out."""
    if lease is None or lease["until"] < time.time():
        return False
    can_look_up = lease["space"] != "" and lease["space"] == _process_space()
    return not can_look_up or os.path.exists(f"/proc/{lease['pid']}")


@cache
def _process_space() -> str:
    """Names the set of processes whose ids this one can look up; empty where the system does not say."""
    try:
        with open("/proc/sys/kernel/random/boot_id") as boot:
            return f"{boot.read().strip()} {os.readlink('/proc/self/ns/pid')} {os.getuid()}"
    except OSError:
        return ""
