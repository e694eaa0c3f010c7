"""The Celery app. `graftwork worker` runs it; so can `celery -A graftwork.workers.celery_app worker`."""

import os
from functools import cache
from typing import Any

from graftwork.errors import StoreError
from graftwork.pipeline.engine import Engine
from graftwork.pipeline.jobs.records import Lane
from graftwork.pipeline.settings import Settings
from graftwork.pipeline.tools import execute
from graftwork.workers import attach, broker, loop

app = broker.make_app(Engine(Settings()))


@cache
def _engine(pid: int) -> Engine:
    """One for each process, since neither the model nor a connection survives a fork."""
    engine = Engine(Settings())
    attach(engine)
    return engine


def work(lane: Lane) -> None:
    loop.step(_engine(os.getpid()), lane)


def ingest(target: str, kind: str | None = None) -> Any:
    """For other programs. Until the job is recorded this message is all there is of it, so it is retried."""
    return execute(_engine(os.getpid()), "enqueue", {"targets": [target], "kind": kind})


app.task(work, name=broker.WORK_TASK)
app.task(ingest, name="graftwork.ingest", autoretry_for=[StoreError], retry_backoff=True, max_retries=None)
