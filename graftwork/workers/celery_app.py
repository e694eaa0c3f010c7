"""The Celery app. `graftwork worker` runs it; so can `celery -A graftwork.workers.celery_app worker`."""

import os
from contextlib import suppress
from functools import cache

from graftwork import tools
from graftwork.core.engine import Engine
from graftwork.core.report import shown
from graftwork.core.settings import Settings
from graftwork.errors import StoreError, UsageError
from graftwork.jobs import queue
from graftwork.jobs.records import Lane, Work
from graftwork.tools import execute
from graftwork.workers import attach, broker, loop

app = broker.make_app(Engine(Settings(), tools))


@cache
def _engine(pid: int) -> Engine:
    """One for each process, since neither the model nor a connection survives a fork."""
    engine = Engine(Settings(), tools)
    attach(engine)
    return engine


def work(lane: Lane) -> None:
    loop.step(_engine(os.getpid()), lane)


def ingest(target: str, kind: str | None = None) -> None:
    """For other programs. Until the job is recorded this message is all there is of it, so it is retried."""
    engine, call = _engine(os.getpid()), {"targets": [target], "kind": kind}
    with suppress(UsageError):
        if not execute(engine, "enqueue", call)["failed"]:
            return
    # Nobody reads a message's answer. As a job of its own the call fails again, where `jobs` shows why.
    queue.submit(engine, shown(str(target)), Work("tool", [["enqueue", call]]))


app.task(work, name=broker.WORK_TASK)
app.task(ingest, name="graftwork.ingest", autoretry_for=[StoreError], retry_backoff=True, max_retries=None)
