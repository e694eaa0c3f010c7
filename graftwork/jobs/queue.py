"""Submitting, listing and cancelling jobs. A job is in the store before its id is returned."""

import os
import time
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any, NamedTuple, TypeVar

from graftwork.access import policy
from graftwork.core import clock
from graftwork.core.actor import OPERATOR, ActorContext
from graftwork.core.engine import Engine
from graftwork.core.items import Ref
from graftwork.core.report import new_report, printable
from graftwork.errors import NotFound, UsageError
from graftwork.graph import tables
from graftwork.graph.model import digest
from graftwork.graph.store import Store
from graftwork.jobs.records import Job, Record, Status, Task, Work, actor_row, public, tasks_of
from graftwork.text.credentials import sealed, unsealed, without_credentials
from graftwork.text.json_strings import map_strings

T = TypeVar("T")
KEPT_ENDED = 2000
WITHHELD = "its submitter and admins can see why"

Outbox = list[Task]
"""The tasks that a transaction has added or brought forward. The workers are told of them once it has committed."""


class Request(NamedTuple):
    name: str
    work: Work
    actor: ActorContext
    asked_at: float
    watch: str | None = None


def submit_ref(engine: Engine, ref: Ref) -> str:
    policy.permit(engine, "ingest")
    return submit(engine, printable(ref.location), Work("read", [ref.to_json()]))


def submit_tool(engine: Engine, tool: str, arguments: Mapping[str, Any]) -> str:
    """Run a tool on a worker, as the engine's actor. After a crash it is run again."""
    name = authorise_call(engine, tool, arguments)
    return submit(engine, name, Work("tool", [[tool, dict(arguments)]]))


def authorise_call(engine: Engine, tool: str, arguments: Mapping[str, Any]) -> str:
    """Refuse now what the worker would refuse. Returns the tool's own name."""
    found = engine.tools.load(tool)
    policy.authorise(engine, found.name, found.rights(found.check(arguments)))
    return found.name


def submit(engine: Engine, name: str, work: Work) -> str:
    request = Request(name, work, engine.actor, time.time())
    return transaction(engine, lambda outbox: open_job(engine.store, request, outbox))


def transaction(engine: Engine, write: Callable[[Outbox], T], keys: Sequence[tuple[str, str]] | None = None) -> T:
    """Record tasks, and only then tell the workers."""
    outbox: Outbox = []

    def attempt() -> T:
        outbox.clear()
        return write(outbox)

    result = engine.store.atomically(attempt, keys=keys)
    if outbox:
        engine.notify(outbox)
    return result


def open_job(store: Store, request: Request, outbox: Outbox) -> str:
    """A request that is already queued is not queued again. If it is running, the new job waits for it to end."""
    work = request.work
    key = digest(work.kind, work.load, actor_row(request.actor))
    earlier = tables.JOBS.get(store, tables.LATEST_JOBS.get(store, key) or "")
    if earlier and earlier["status"] == "queued":
        return earlier["id"]
    if earlier:
        stop_waiting(store, earlier["id"], outbox)
    job = _new_record(request, key)
    add_tasks(store, job, [work], outbox, after=earlier["id"] if earlier else "")
    tables.JOBS.put(store, {job["id"]: job})
    tables.LATEST_JOBS.put(store, {key: job["id"]})
    return job["id"]


def add_tasks(store: Store, job: Record, works: Sequence[Work], outbox: Outbox, after: str = "") -> None:
    """The caller saves the job. A reader that runs twice adds its tasks once."""
    keyed = {f"{job['id']}/{digest(work.kind, work.load, work.retries, work.crashes)}": work for work in works}
    seen = tables.JOB_LOADS.get_many(store, keyed)
    address = _watched_address(store, job) if any(work.kind == "read" for work in works) else ""
    loads = {}
    added = []
    for key, work in keyed.items():
        if key in seen:
            continue
        loads[key] = sealed(work.load, address) if work.kind == "read" else work.load
        task = Task(f"{work.lane}/{key}", job["id"], work.kind, time.time() + work.delay, after)
        added.append(replace(task, retries=work.retries, crashes=work.crashes, target=_target(job, work)))
    tables.JOB_LOADS.put(store, loads)
    tables.TASKS.put(store, {task.key: asdict(task) for task in added})
    job["tasks_left"] += len(added)
    outbox.extend(task for task in added if not task.after)


def load_of(store: Store, job: Record, task: Task) -> list[Any]:
    load = tables.JOB_LOADS.get(store, task.load_key) or []
    if task.kind == "read":
        load = unsealed(load, _watched_address(store, job))
    return load


def stop_waiting(store: Store, id: str, outbox: Outbox) -> None:
    """Have the job's far-off retries try once, now, so that one slow source cannot hold up the job that follows."""
    for task in tasks_of(store, id):
        if task.is_far_off:
            task.not_before = time.time()
            task.is_last_try = True
            task.save(store)
            outbox.append(task)


def end(store: Store, job: Record, status: Status) -> None:
    """Inside a transaction."""
    id = job["id"]
    tables.TASKS.delete(store, [task.key for task in tasks_of(store, id)])
    tables.JOB_LOADS.delete(store, tables.JOB_LOADS.all(store, f"{id}/"))
    tables.JOBS.delete(store, [id])
    if tables.LATEST_JOBS.get(store, job["request"]) == id:
        tables.LATEST_JOBS.delete(store, [job["request"]])
    job.update({"status": status, "ended_at": clock.now(), "tasks_left": 0, "checkpoints": {}})
    tables.ENDED_JOBS.put(store, {_newest_first(id): job})
    if tables.JOB_COUNTS.increment(store, f"jobs:{status}") % (KEPT_ENDED // 10) == 0:
        _drop_oldest(store)


def get(store: Store, id: str, reader: ActorContext = OPERATOR) -> Job:
    return _as_seen_by(reader, find(store, id))


def with_every_failure(store: Store, id: str, reader: ActorContext) -> Job:
    """The job, with the failures that its report leaves out."""
    job = find(store, id)
    for failures in tables.JOB_FAILURES.all(store, f"{job['id']}/").values():
        job["report"]["errors"] += failures
    return _as_seen_by(reader, job)


def listing(store: Store, limit: int, status: Status | None = None, reader: ActorContext = OPERATOR) -> list[Job]:
    """Open jobs, then ended ones; the newest of each first."""
    opened = tables.JOBS.all(store)
    ended = tables.ENDED_JOBS.all(store, limit=None if status else limit).values()
    every = [*reversed(opened.values()), *(job for job in ended if job["id"] not in opened)]
    wanted = [job for job in every if status in (None, job["status"])]
    return [_as_seen_by(reader, job) for job in wanted[:limit]]


def depth(store: Store) -> dict[str, int]:
    """How many jobs are open, and how many have ever ended, by status."""
    opened = Counter(str(job["status"]) for job in tables.JOBS.all(store).values())
    ended = {key.removeprefix("jobs:"): int(count) for key, count in tables.JOB_COUNTS.all(store).items()}
    return {"queued": 0, "running": 0} | opened | ended


def cancel(store: Store, id: str, reader: ActorContext = OPERATOR) -> Job:
    """Tasks that have not started are dropped, and one that has makes no further request. What is stored stays."""

    def write() -> Job:
        job = find(store, id)
        if job["ended_at"]:
            raise UsageError(f"job {job['id']} is already {job['status']}")
        end(store, job, "cancelled")
        return _as_seen_by(reader, job)

    return store.atomically(write)


def find(store: Store, id: str) -> Record:
    """By id, or a unique start of one."""
    # In this order, a job that is just ending is found in one table or in both.
    found = [*tables.JOBS.all(store, id, 2).values(), *tables.ENDED_JOBS.all(store, _newest_first(id), 2).values()]
    if not found:
        raise NotFound(f"no job has an id that starts with {id!r}")
    if len({job["id"] for job in found}) > 1:
        raise NotFound(f"more than one job has an id that starts with {id!r}")
    return found[-1]


def _new_record(request: Request, key: str) -> Record:
    load = map_strings(request.work.load, without_credentials)
    return Record(
        id=f"{time.time_ns() // 1000:013x}{os.urandom(2).hex()}",
        status="queued",
        name=request.name,
        watch=request.watch,
        created_at=clock.now(),
        ended_at=None,
        tasks_left=0,
        progress=0,
        report=new_report(),
        result=None,
        error=None,
        request=key,
        first=[request.work.kind, load],
        repeatable=digest(load) == digest(request.work.load),
        actor=actor_row(request.actor),
        asked_at=request.asked_at,
        checkpoints={"held": [], "incomplete": []},
        newest="",
    )


def _watched_address(store: Store, job: Record) -> str:
    """Only the watch's own record holds the credentials in this. Its job's loads have placeholders."""
    watch = tables.WATCHES.get(store, job["watch"]) if job["watch"] else None
    return str(watch["ref"]["location"]) if watch else ""


def _target(job: Record, work: Work) -> str:
    if work.kind == "land":
        return f"{len(work.load)} items of {job['name']}"
    if work.kind != "read":
        return job["name"]
    first, *others = work.load
    name = without_credentials(first["location"], first.get("secrets", ()))
    return f"{name} and {len(others)} more" if others else name


def _drop_oldest(store: Store) -> None:
    ended = tables.ENDED_JOBS.all(store)
    for key in list(ended)[KEPT_ENDED:]:
        job = ended[key]
        if job["report"]["failed"] > len(job["report"]["errors"]):
            tables.JOB_FAILURES.delete(store, tables.JOB_FAILURES.all(store, f"{job['id']}/"))
    tables.ENDED_JOBS.delete(store, list(ended)[KEPT_ENDED:])


def _as_seen_by(reader: ActorContext, record: Record) -> Job:
    """A job's result and errors may repeat what its submitter asked. A watch is the whole store's, and so are its."""
    job = public(record, Job)
    if record["watch"] or record["actor"]["subject"] == reader.subject or "admin" in reader.rights:
        return job
    report = job["report"].copy()
    report["errors"] = []
    report["notes"] = []
    job.update({"result": None, "report": report, "error": WITHHELD if job["error"] else None})
    return job


def _newest_first(id: str) -> str:
    """Ids grow with time; with each digit mirrored they sort the other way."""
    return id.translate(str.maketrans("0123456789abcdef", "fedcba9876543210"))
