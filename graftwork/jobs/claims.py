"""A task's life on a worker: claimed under a lease, renewed, and finished or recovered. Each is one transaction."""

import time
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from graftwork.core import leases
from graftwork.core.engine import Engine
from graftwork.core.items import Outcome, Ref
from graftwork.core.queue_settings import QueueSettings
from graftwork.core.report import count, failure_of, printable, record_totals, total
from graftwork.graph import tables
from graftwork.graph.store import Store
from graftwork.jobs import follow_up, health, queue
from graftwork.jobs.queue import Outbox
from graftwork.jobs.records import Lane, Record, Task, Work, tasks, tasks_of
from graftwork.pipeline.checkpoints import Checkpoints
from graftwork.pipeline.driver import project_to_prune

TRIES = 3
"""How often one item may be on a worker that dies."""
LOOK_AHEAD = 50


class Claim(NamedTuple):
    task: Task
    job: Record


@dataclass
class Result:
    outcomes: list[Outcome] = field(default_factory=list)
    more: list[Work] = field(default_factory=list)
    checkpoints: Checkpoints = field(default_factory=Checkpoints)
    newest: str = ""
    value: Any = None
    setback: str = ""
    """Why part of the task waits for another try."""


def ready(store: Store, among: list[Task]) -> list[Task]:
    """Those that a worker may take now: their time has come, and no live worker holds them."""
    now = time.time()
    free = [task for task in among if task.not_before <= now and not leases.is_held(task.lease)]
    earlier_jobs = {task.after for task in free if task.after}
    unended = tables.JOBS.get_many(store, earlier_jobs) if earlier_jobs else {}
    return [task for task in free if task.after not in unended]


def claim_next(engine: Engine, lane: Lane, job_id: str = "") -> Claim | None:
    """Take the lane's oldest ready task, of one job or of any."""
    for limit in LOOK_AHEAD, None:
        found = tasks(engine.store, f"{lane}/{job_id}", limit)
        for task in ready(engine.store, found):
            if claimed := claim(engine, task.key):
                return claimed
        if len(found) < LOOK_AHEAD:
            break
    return None


def claim(engine: Engine, key: str) -> Claim | None:
    """Take this task, if it is ready. One that was left by a dead worker counts a crash."""
    store = engine.store
    lease_seconds = engine.settings.read(QueueSettings).lease_seconds

    def take() -> Claim | None:
        row = tables.TASKS.get(store, key)
        if not row or not ready(store, [task := Task(**row)]):
            return None
        if task.lease is not None:
            task.crashes += 1
        task.lease = leases.new(lease_seconds)
        task.save(store)
        job = tables.JOBS.require(store, task.job)
        if job["status"] != "running":
            job["status"] = "running"
            tables.JOBS.put(store, {task.job: job})
        return Claim(task, job)

    return store.atomically(take, keys=_locks(key))


def renew(store: Store, task: Task, seconds: float) -> None:
    if task.lease:
        _set_lease(store, task, task.lease | {"until": time.time() + seconds})


def release(store: Store, task: Task) -> None:
    """Give a task back without blaming its items, as when the worker is told to stop."""
    _set_lease(store, task, None)


def forfeit(store: Store, task: Task) -> None:
    """End the lease now. The next claim counts a crash, so a task that can never be finished fails in the end."""
    renew(store, task, -1)


def is_ours(store: Store, task: Task) -> bool:
    """False once the task has been cancelled, or another worker has taken it over."""
    stored = (tables.TASKS.get(store, task.key) or {}).get("lease")
    return bool(stored and task.lease and stored["holder"] == task.lease["holder"])


def spawn(engine: Engine, task: Task, work: Work) -> bool:
    """Add a task to a running task's job. False if that task is no longer ours."""
    store = engine.store

    def write(outbox: Outbox) -> bool:
        if not is_ours(store, task):
            return False
        job = tables.JOBS.require(store, task.job)
        queue.add_tasks(store, job, [work], outbox)
        tables.JOBS.put(store, {task.job: job})
        return True

    return queue.transaction(engine, write, _locks(task.key))


def finish(engine: Engine, task: Task, result: Result) -> None:
    """Count a task's result into its job, once however often it ran, and end the job with its last task."""
    store = engine.store

    def write(outbox: Outbox) -> None:
        if not is_ours(store, task):
            return
        job = tables.JOBS.require(store, task.job)
        tables.TASKS.delete(store, [task.key])
        tables.JOB_LOADS.put(store, {task.load_key: []})
        job["tasks_left"] -= 1
        _count_result(store, job, result)
        queue.add_tasks(store, job, result.more, outbox)
        if job["error"] and _only_waits(store, job):
            store.atomically(lambda: _pause(engine, job, outbox))
        if not job["tasks_left"] and _needs_completing(engine, job):
            queue.add_tasks(store, job, [Work("complete")], outbox)
        if job["tasks_left"]:
            tables.JOBS.put(store, {task.job: job})
        else:
            # Ending a job reads and writes rows that are not its own, so it takes the whole store.
            store.atomically(lambda: _end(engine, job, outbox))

    queue.transaction(engine, write, _locks(task.key))


def targets_of(job: Record) -> list[Ref]:
    kind, load = job["first"]
    return [Ref.from_json(row) for row in load] if kind == "read" else []


def _count_result(store: Store, job: Record, result: Result) -> None:
    report = job["report"]
    listed_before = len(report["errors"])
    count(report, result.outcomes)
    failures = [outcome for outcome in result.outcomes if outcome.status == "failed" and outcome.times]
    if unlisted := failures[len(report["errors"]) - listed_before :]:
        key = f"{job['id']}/{report['failed']:012}"
        tables.JOB_FAILURES.put(store, {key: [failure_of(outcome) for outcome in unlisted]})
    checkpoints = Checkpoints.from_json(job["checkpoints"])
    checkpoints.add(result.checkpoints)
    job["checkpoints"] = checkpoints.to_json()
    job["progress"] = total(report)
    job["newest"] = max(job["newest"], result.newest)
    job["result"] = result.value
    if result.setback:
        job["error"] = printable(result.setback)


def _only_waits(store: Store, job: Record) -> bool:
    """Whether all that is left of the job is retries that are far off."""
    left = tasks_of(store, job["id"])
    return bool(left) and all(task.is_far_off for task in left)


def _pause(engine: Engine, job: Record, outbox: Outbox) -> None:
    """The job may stay open for a day. Its watch's health, its ideas and the job after it do not wait for that."""
    store = engine.store
    health.record_wait(store, job)
    if targets_of(job):
        follow_up.queue_after(engine, job, outbox)
    if tables.LATEST_JOBS.get(store, job["request"]) != job["id"]:
        queue.stop_waiting(store, job["id"], outbox)


def _needs_completing(engine: Engine, job: Record) -> bool:
    targets = targets_of(job)
    return bool(targets) and bool(engine.store.unembedded(1) or project_to_prune(engine, targets))


def _end(engine: Engine, job: Record, outbox: Outbox) -> None:
    store = engine.store
    checkpoints = Checkpoints.from_json(job["checkpoints"])
    for kind, key, value in checkpoints.due():
        store.put(kind, {key: value})
    job["error"] = health.error_of(job["report"])
    queue.end(store, job, "failed" if job["error"] else "done")
    if targets_of(job):
        record_totals(store, job["report"])
        health.record_run(store, job, checkpoints.incomplete)
        follow_up.queue_after(engine, job, outbox)


def _set_lease(store: Store, task: Task, lease: leases.Lease | None) -> None:
    def write() -> None:
        if is_ours(store, task):
            replace(task, lease=lease).save(store)

    store.atomically(write, keys=[tables.TASKS.at(task.key)])


def _locks(task_key: str) -> list[tuple[str, str]]:
    _lane, job_id, _load = task_key.split("/")
    return [tables.JOBS.at(job_id), tables.TASKS.at(task_key)]
