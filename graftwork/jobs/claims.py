"""A task's life on a worker: claimed under a lease, renewed, and finished or recovered. Each is one transaction."""

import time
from dataclasses import asdict, dataclass, field
from functools import partial
from typing import Any

from graftwork.core import leases
from graftwork.core.engine import Engine
from graftwork.core.items import Checkpoint, Outcome
from graftwork.core.report import count, record_totals, shown, total
from graftwork.graph import tables
from graftwork.graph.model import where
from graftwork.graph.store import Store
from graftwork.jobs import queue, watches
from graftwork.jobs.records import Lane, QueueSettings, Record, Task, Work, actor_from, tasks

TRIES = 3
"""How often one item may be on a worker that dies."""
LOOK_AHEAD = 50


@dataclass
class Result:
    outcomes: list[Outcome] = field(default_factory=list)
    more: list[Work] = field(default_factory=list)
    checkpoints: list[Checkpoint] = field(default_factory=list)
    newest: str = ""
    value: Any = None
    setback: str | None = None
    """Why part of the task waits for another try."""


def ready(store: Store, among: list[Task]) -> list[Task]:
    """Those that a worker may take now: their time has come, and no live worker holds them."""
    waiting = tables.JOBS.get_many(store, {task.after for task in among if task.after})
    now = time.time()
    return [t for t in among if t.not_before <= now and t.after not in waiting and not leases.is_held(t.lease)]


def claim(engine: Engine, lane: Lane, job_id: str = "") -> tuple[Task, Record] | None:
    """Take the lane's oldest ready task, of one job or of any. One that was left by a dead worker counts a crash."""
    store, lease_seconds = engine.store, engine.settings.read(QueueSettings).lease_seconds

    def take(key: str) -> tuple[Task, Record] | None:
        row = tables.TASKS.get(store, key)
        for task in ready(store, [Task(**row)] if row else []):
            task.crashes += task.lease is not None
            task.lease = leases.new(lease_seconds)
            job = tables.JOBS.require(store, task.job) | {"status": "running"}
            tables.TASKS.put(store, {key: asdict(task)})
            tables.JOBS.put(store, {task.job: job})
            return task, job
        return None

    for limit in LOOK_AHEAD, None:
        found = tasks(store, f"{lane}/{job_id}", limit)
        for task in ready(store, found):
            if taken := store.atomically(partial(take, task.key)):
                return taken
        if len(found) < LOOK_AHEAD:
            break
    return None


def renew(store: Store, task: Task, seconds: float) -> None:
    _set_lease(store, task, task.lease and task.lease | {"until": time.time() + seconds})


def release(store: Store, task: Task) -> None:
    """Give a task back without blaming its items, as when the worker is told to stop."""
    _set_lease(store, task, None)


def forfeit(store: Store, task: Task) -> None:
    """End the lease now. The next claim counts a crash, so a task that can never be finished fails in the end."""
    renew(store, task, -1)


def spawn(engine: Engine, task: Task, work: Work) -> bool:
    """Add a task to a running task's job. False if that task has been cancelled or taken over."""
    store = engine.store

    def write() -> bool:
        if not _is_ours(store, task):
            return False
        job = tables.JOBS.require(store, task.job)
        queue.add_tasks(store, job, [work])
        tables.JOBS.put(store, {task.job: job})
        return True

    return queue.announced(engine, write, [queue.lane_of(work)])


def finish(engine: Engine, task: Task, result: Result) -> None:
    """Count a task's result into its job, once however often it ran, and end the job with its last task."""
    store = engine.store

    def write() -> None:
        if not _is_ours(store, task):
            return
        job: Record = tables.JOBS.require(store, task.job)
        tables.TASKS.delete(store, [task.key])
        tables.JOB_LOADS.put(store, {task.load_key: []})
        job["tasks_left"] -= 1
        job["progress"] = total(count(job["report"], result.outcomes))
        job["checkpoints"] += result.checkpoints
        job["newest"] = max(job["newest"], result.newest)
        job["incomplete"] |= any(outcome.transient for outcome in result.outcomes)
        job["result"], job["error"] = result.value, shown(result.setback or "") or job["error"]
        queue.add_tasks(store, job, result.more)
        if not job["tasks_left"] and task.kind != "tool" and store.unembedded(1):
            queue.add_tasks(store, job, [Work("complete")])
        if job["tasks_left"]:
            tables.JOBS.put(store, {task.job: job})
        else:
            _end(engine, job)

    queue.announced(engine, write, [queue.lane_of(work) for work in result.more if not work.delay])


def _end(engine: Engine, job: Record) -> None:
    store, report, settings = engine.store, job["report"], engine.settings.read(QueueSettings)
    # A cursor must not move past something that a second try could still read.
    for kind, key, value in () if job["incomplete"] else job["checkpoints"]:
        store.put(kind, {key: value})
    job["error"] = next((f"{error['item']}: {error['reason']}" for error in report["errors"]), None)
    queue.end(store, job, "failed" if report["failed"] else "done")
    if job["first"][0] == "tool":
        return
    record_totals(store, report)
    watches.record_run(store, job)
    # Not by the report: a batch whose worker died after storing it counts as unchanged the second time.
    new = where("EvolutionCandidate", status="pending").having("compared", "missing")
    if settings.evolve and store.select(new, limit=1, fields=["name"]):
        evolve = Work("tool", [["evolve", {}]], settings.evolve_delay_seconds)
        queue.submit(queue.quietly(engine, actor_from(job["actor"])), "self_evolution_v2", evolve)


def _set_lease(store: Store, task: Task, lease: leases.Lease | None) -> None:
    def write() -> None:
        if _is_ours(store, task):
            tables.TASKS.put(store, {task.key: asdict(task) | {"lease": lease}})

    store.atomically(write)


def _is_ours(store: Store, task: Task) -> bool:
    stored = (tables.TASKS.get(store, task.key) or {}).get("lease")
    return bool(stored and task.lease and stored["holder"] == task.lease["holder"])
