"""Submitting, listing, retrying and cancelling jobs. A job is in the store before its id is returned."""

import os
import time
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict
from typing import Any, TypeVar

from graftwork.access import policy
from graftwork.core import clock
from graftwork.core.actor import OPERATOR, ActorContext
from graftwork.core.engine import Engine
from graftwork.core.items import Ref
from graftwork.core.report import new_report, shown
from graftwork.errors import NotFound, UsageError
from graftwork.graph import tables
from graftwork.graph.model import digest
from graftwork.graph.store import Store
from graftwork.jobs.records import LANES, Job, Lane, Record, Status, Task, Work, actor_row, public, tasks

T = TypeVar("T")
KEPT_ENDED = 2000


def submit_ref(engine: Engine, ref: Ref, watch: str | None = None) -> str:
    return submit(engine, shown(ref.location), Work("read", [ref.to_json()]), watch)


def submit_tool(engine: Engine, tool: str, arguments: Mapping[str, Any], delay: float = 0) -> str:
    """Run a tool on a worker, as the engine's actor. After a crash it is run again."""
    found = engine.tools.load(tool)
    policy.authorise(engine, found.name, found.rights(found.check(arguments)))
    return submit(engine, found.name, Work("tool", [[tool, dict(arguments)]], delay))


def submit(engine: Engine, name: str, work: Work, watch: str | None = None) -> str:
    """A request that is already queued is not queued again. If it is running, the new job waits for it to end."""
    store, actor = engine.store, actor_row(engine.actor)
    request = digest(work.kind, work.load, actor)

    def write() -> str:
        earlier = tables.JOBS.get(store, tables.LATEST_JOBS.get(store, request) or "")
        if earlier and earlier["status"] == "queued":
            return str(earlier["id"])
        id = f"{time.time_ns() // 1000:013x}{os.urandom(2).hex()}"
        known = {"id": id, "name": name, "watch": watch, "request": request, "actor": actor}
        _open(store, known | {"first": [work.kind, work.load]}, work, earlier["id"] if earlier else "")
        return id

    return announced(engine, write, [lane_of(work)])


def announced(engine: Engine, write: Callable[[], T], lanes: Sequence[Lane]) -> T:
    """Record tasks, and only then tell the workers."""
    result = engine.store.atomically(write)
    for lane in lanes:
        engine.notify(lane)
    return result


def quietly(engine: Engine, actor: ActorContext) -> Engine:
    """For submitting from inside a transaction, which must not wait on the broker."""
    view = engine.acting_as(actor)
    view.notify = lambda lane: None
    return view


def lane_of(work: Work) -> Lane:
    return "fetch" if work.kind == "read" and work.load[0]["remote"] else "work"


def add_tasks(store: Store, job: Record, works: Sequence[Work], after: str = "") -> None:
    """Inside a transaction; the caller saves the job. A reader that runs twice adds its tasks once."""
    keyed = {f"{job['id']}/{digest(work.kind, work.load, work.retries, work.crashes)}": work for work in works}
    seen = tables.JOB_LOADS.get_many(store, keyed)
    new = {key: work for key, work in keyed.items() if key not in seen}
    tables.JOB_LOADS.put(store, {key: work.load for key, work in new.items()})
    rows = [
        Task(f"{lane_of(w)}/{key}", job["id"], w.kind, time.time() + w.delay, after, w.retries, w.crashes)
        for key, w in new.items()
    ]
    tables.TASKS.put(store, {task.key: asdict(task) for task in rows})
    job["tasks_left"] += len(rows)


def end(store: Store, job: Record, status: Status) -> None:
    """Inside a transaction."""
    id = job["id"]
    tables.TASKS.put(store, {task.key: None for lane in LANES for task in tasks(store, f"{lane}/{id}/")})
    tables.JOB_LOADS.delete(store, tables.JOB_LOADS.all(store, f"{id}/"))
    tables.JOBS.delete(store, [id])
    if tables.LATEST_JOBS.get(store, job["request"]) == id:
        tables.LATEST_JOBS.delete(store, [job["request"]])
    job.update({"status": status, "ended_at": clock.now(), "tasks_left": 0, "checkpoints": []})
    tables.ENDED_JOBS.put(store, {_newest_first(id): job})
    if tables.JOB_COUNTS.increment(store, f"jobs:{status}") % (KEPT_ENDED // 10) == 0:
        tables.ENDED_JOBS.delete(store, list(tables.ENDED_JOBS.all(store))[KEPT_ENDED:])


def get(store: Store, id: str, reader: ActorContext = OPERATOR) -> Job:
    return _shown(_find(store, id), reader)


def listing(store: Store, limit: int, status: Status | None = None, reader: ActorContext = OPERATOR) -> list[Job]:
    """Open jobs, then ended ones; the newest of each first."""
    opened = tables.JOBS.all(store)
    ended = tables.ENDED_JOBS.all(store, limit=None if status else limit).values()
    every = [*reversed(opened.values()), *(job for job in ended if job["id"] not in opened)]
    return [_shown(job, reader) for job in every if status in (None, job["status"])][:limit]


def depth(store: Store) -> dict[str, int]:
    """How many jobs are open, and how many have ever ended, by status."""
    ended = {key.removeprefix("jobs:"): int(count) for key, count in tables.JOB_COUNTS.all(store).items()}
    return {"queued": 0, "running": 0} | Counter(job["status"] for job in tables.JOBS.all(store).values()) | ended


def cancel(store: Store, id: str) -> Job:
    """Tasks that have not started are dropped. What has been stored stays."""

    def write() -> Job:
        job = _find(store, id)
        if job["ended_at"]:
            raise UsageError(f"job {job['id']} is already {job['status']}")
        end(store, job, "cancelled")
        return public(job, Job)

    return store.atomically(write)


def retry(engine: Engine, id: str) -> Job:
    """Run an ended job again from its start, as the caller. What it has stored already is passed over as unchanged."""
    job = _find(engine.store, id)
    if not job["ended_at"]:
        raise UsageError(f"job {job['id']} is still {job['status']}")
    kind, load = job["first"]
    again = (
        submit_tool(engine, *load[0]) if kind == "tool" else submit(engine, job["name"], Work(kind, load), job["watch"])
    )
    return get(engine.store, again)


def _open(store: Store, known: dict[str, Any], work: Work, after: str) -> None:
    job: Any = known | dict.fromkeys(["ended_at", "result", "error"])
    job |= {"status": "queued", "created_at": clock.now(), "tasks_left": 0, "progress": 0, "report": new_report()}
    job |= {"checkpoints": [], "newest": "", "incomplete": False}
    add_tasks(store, job, [work], after)
    tables.JOBS.put(store, {job["id"]: job})
    tables.LATEST_JOBS.put(store, {job["request"]: job["id"]})


def _shown(job: Record, reader: ActorContext) -> Job:
    """A tool's result, such as an agent's answer, is for its caller and for admins."""
    is_theirs = job["actor"]["subject"] == reader.subject or "admin" in reader.rights
    return public(job if is_theirs else {**job, "result": None}, Job)


def _find(store: Store, id: str) -> Record:
    """By id, or a unique start of one."""

    def look() -> dict[str, Record]:
        return tables.JOBS.all(store, id, 2) | tables.ENDED_JOBS.all(store, _newest_first(id), 2)

    if not (found := look()):
        with store.snapshot():  # it may have been ending just then
            found = look()
    if len({job["id"] for job in found.values()}) != 1:
        raise NotFound(f"{'more than one job has' if found else 'no job has'} an id that starts with {id!r}")
    return found.popitem()[1]


def _newest_first(id: str) -> str:
    """Ids grow with time; with each digit mirrored they sort the other way."""
    return id.translate(str.maketrans("0123456789abcdef", "fedcba9876543210"))
