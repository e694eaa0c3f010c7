"""Leases: claims in the store that lapse unless their holder keeps renewing them."""

import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from graftwork.errors import StoreError
from graftwork.pipeline.graph.store import Store

LEASE_SECONDS = 20.0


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
    holder, here = os.urandom(8).hex(), _process_space()

    def take() -> bool:
        held = store.get("lease", name)
        if held and held["holder"] != holder and held["until"] > time.time() and not _has_died(held, here):
            return False
        lease = {"holder": holder, "until": time.time() + LEASE_SECONDS, "space": here, "pid": os.getpid()}
        store.put("lease", {name: lease})
        return True

    def release() -> None:
        if (store.get("lease", name) or {}).get("holder") == holder:
            store.put("lease", {name: None})

    while not store.atomically(take):
        time.sleep(0.1)
    try:
        with renewing(lambda: store.atomically(take), LEASE_SECONDS):
            yield
    finally:
        store.atomically(release)


def _process_space() -> str:
    """Names the set of processes whose ids this one can look up; empty where the system does not say."""
    try:
        with open("/proc/sys/kernel/random/boot_id") as boot:
            return boot.read().strip() + os.readlink("/proc/self/ns/pid")
    except OSError:
        return ""


def _has_died(lease: dict[str, object], here: str) -> bool:
    """Spares a command that is run again after a kill from waiting out its own old lease."""
    return bool(here) and lease["space"] == here and not os.path.exists(f"/proc/{lease['pid']}")
