"""The broker answers, and something is taking the tasks."""

import time
from collections.abc import Iterator
from functools import partial

from graftwork.core import clock, leases
from graftwork.core.engine import Engine
from graftwork.doctor.probe import STORE_FIX, Probe
from graftwork.errors import GraftworkError, UsageError, require
from graftwork.jobs import claims
from graftwork.jobs.records import tasks
from graftwork.workers import broker

PATIENCE_SECONDS = 60


def probes(engine: Engine) -> Iterator[Probe]:
    if engine.settings.general.broker:
        yield Probe("broker", partial(_broker, engine), "start Redis, or correct GRAFTWORK_BROKER")
    yield Probe("jobs", partial(_jobs, engine), STORE_FIX)


def _broker(engine: Engine) -> str:
    require("celery", "fleet")
    try:
        waiting = broker.backlog(engine)
    except ValueError:  # its message may repeat a part of the password
        raise UsageError("the broker is not a redis:// or rediss:// URL") from None
    return f"Redis answers; messages waiting: {sum(waiting.values())}"


def _jobs(engine: Engine) -> str:
    if not engine.has_store or not (waiting := tasks(engine.store)):
        return "none is waiting"
    long_ago = time.time() - PATIENCE_SECONDS
    overdue = [task.not_before for task in claims.ready(engine.store, waiting) if task.not_before < long_ago]
    if overdue and not any(leases.is_held(task.lease) for task in waiting):
        raise GraftworkError(f"no worker has taken tasks due since {clock.stamp(min(overdue))}; run `graftwork worker`")
    return f"open: {len({task.job for task in waiting})}"
