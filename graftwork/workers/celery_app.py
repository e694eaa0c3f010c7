"""The Celery app. `graftwork worker` runs it; so can `celery -A graftwork.workers.celery_app worker`."""

import os
from contextlib import suppress
from functools import cache
from typing import Any

from celery.worker.control import inspect_command

from graftwork import tools
from graftwork.core.engine import Engine
from graftwork.core.items import Ref
from graftwork.core.report import printable
from graftwork.core.settings import Settings
from graftwork.errors import StoreError, UsageError
from graftwork.jobs import feasibility, queue
from graftwork.jobs.records import Work
from graftwork.jobs.running import run_task
from graftwork.tools import execute
from graftwork.workers import attach, broker, loop

app = broker.make_app(Engine(Settings(), tools))


@cache
def _engine(pid: int) -> Engine:
    """One for each process, since neither the model nor a connection survives a fork."""
    engine = Engine(Settings(), tools)
    attach(engine)
    return engine


def run(key: str, job: str, target: str) -> bool:
    """Run the stored task with this key, if it is ready. Its job and target are here for an operator to read."""
    engine = _engine(os.getpid())
    return loop.survive(lambda: run_task(engine, key))


def ingest(target: str, kind: str | None = None) -> None:
    """For other programs. Until the job is recorded this message is all there is of it, so it is retried."""
    engine = _engine(os.getpid())
    call = {"targets": [target], "kind": kind}
    with suppress(UsageError):
        if not execute(engine, "enqueue", call)["failed"]:
            return
    # Nobody reads a message's answer. As a job of its own the call fails again, where `jobs` shows why.
    queue.submit(engine, printable(str(target)), Work("tool", [["enqueue", call]]))


def objection(_state: Any, ref: dict[str, Any]) -> dict[str, str]:
    """Why this worker could never read the reference. It runs in the process that forks, so it opens nothing."""
    return {"objection": feasibility.objection_to(Engine(Settings(), tools), Ref.from_json(ref))}


for _name in broker.TASK_NAMES.values():
    app.task(run, name=_name)
app.task(ingest, name="graftwork.ingest", autoretry_for=[StoreError], retry_backoff=True, max_retries=None)
inspect_command(name=broker.OBJECTION_COMMAND, visible=False)(objection)
