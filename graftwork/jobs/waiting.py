"""Waiting for jobs to end, and doing their work meanwhile where nothing else would."""

import time
from collections.abc import Collection
from itertools import chain

from graftwork.core.engine import Engine
from graftwork.jobs import follow_up, queue
from graftwork.jobs.records import LANES, Job, tasks_of
from graftwork.jobs.running import run_next

POLL_SECONDS = 0.05
PATIENCE_SECONDS = 40
"""How long a command with nobody at it waits, in all. A retry that is further off is left to the next run."""


def wait_for(engine: Engine, ids: Collection[str], seconds: float) -> list[Job]:
    """The jobs, once workers have ended them or `seconds` have passed."""
    deadline = time.monotonic() + seconds
    while _still_open(engine, ids) and time.monotonic() < deadline:
        time.sleep(POLL_SECONDS)
    return _jobs(engine, ids)


def run_here(engine: Engine, ids: Collection[str], patience: float = PATIENCE_SECONDS) -> list[Job]:
    """Run the jobs' tasks in this process, however long that takes. Only waiting counts against `patience`."""
    while left := _still_open(engine, ids):
        if any(_run_one(engine, id) for id in left):
            continue
        if patience <= 0 or not _has_task_within(engine, left, patience):
            break
        time.sleep(POLL_SECONDS)
        patience -= POLL_SECONDS
    return _jobs(engine, ids)


def run_follow_ups(engine: Engine) -> list[Job]:
    """Plan the new candidates now, for a caller that leaves no worker behind to do it."""
    return run_here(engine, follow_up.bring_forward(engine.store))


def _run_one(engine: Engine, id: str) -> bool:
    return any(run_next(engine, lane, id) for lane in LANES)


def _still_open(engine: Engine, ids: Collection[str]) -> list[str]:
    jobs = _jobs(engine, ids)
    engine.progress("items", sum(job["progress"] for job in jobs))
    return sorted(job["id"] for job in jobs if not job["ended_at"])


def _has_task_within(engine: Engine, ids: Collection[str], seconds: float) -> bool:
    left = chain.from_iterable(tasks_of(engine.store, id) for id in ids)
    return any(task.not_before <= time.time() + seconds for task in left)


def _jobs(engine: Engine, ids: Collection[str]) -> list[Job]:
    return [queue.get(engine.store, id, engine.actor) for id in ids]
