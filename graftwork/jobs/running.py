"""Does queued work, through the same readers and the same `land` as an ingest in process."""

import os
import socket
import time
from collections.abc import Callable, Collection, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import chain
from typing import Any

import orjson

from graftwork.access import policy
from graftwork.core import leases
from graftwork.core.engine import Engine
from graftwork.core.items import Checkpoint, Forget, Found, Item, Listing, Outcome, Ref
from graftwork.errors import SourceError, StoreError, TransientError, reason
from graftwork.graph import tables
from graftwork.graph.model import Patch
from graftwork.jobs import claims, queue
from graftwork.jobs.claims import TRIES, Result
from graftwork.jobs.records import LANES, Job, Kind, Lane, QueueSettings, Task, Work, actor_from
from graftwork.pipeline import sources
from graftwork.pipeline.ingest import settle
from graftwork.pipeline.landing import Batcher, land
from graftwork.pipeline.scoring import verdicts

REFS_PER_TASK = 16
LONGEST_WAIT_SECONDS = 86_400


def run_next(engine: Engine, lane: Lane, job_id: str = "") -> bool:
    """Run the lane's oldest ready task, of one job or of any. False if there was none."""
    if not (claimed := claims.claim(engine, lane, job_id)):
        return False
    task, job = claimed
    store, seconds = engine.store, engine.settings.read(QueueSettings).lease_seconds
    held = in_hand(engine)
    try:
        held[id(task)] = task
        with leases.renewing(lambda: claims.renew(store, task, seconds), seconds):
            run = _Run(engine.acting_as(actor_from(job["actor"])), task)
            claims.finish(engine, task, run.result(tables.JOB_LOADS.get(store, task.load_key) or []))
    except BaseException as error:
        is_blameless = isinstance(error, StoreError) or not isinstance(error, Exception)
        with suppress(StoreError):
            (claims.release if is_blameless else claims.forfeit)(store, task)
        raise
    finally:
        held.pop(id(task), None)
    return True


def in_hand(engine: Engine) -> dict[int, Task]:
    """The tasks that this process is running."""
    return engine.cached("tasks in hand", None, dict)


def see_through(engine: Engine, ids: Collection[str], seconds: float, here: bool) -> list[Job]:
    """The jobs, once they have ended or `seconds` have passed.

    With `here`, this process runs their tasks, however long that takes; only waiting counts against the time.
    """
    deadline = time.monotonic() + seconds
    while True:
        jobs = [queue.get(engine.store, id) for id in ids]
        engine.progress("items", sum(job["progress"] for job in jobs))
        left = [job["id"] for job in jobs if not job["ended_at"]]
        started = time.monotonic()
        if here and any(run_next(engine, lane, id) for id in left for lane in LANES):
            deadline += time.monotonic() - started
        elif not left or started >= deadline:
            return jobs
        else:
            time.sleep(0.05)


class _Abandoned(Exception):
    """The task was cancelled, or its lease ran out and another worker has it."""


class _Run:
    def __init__(self, engine: Engine, task: Task) -> None:
        self.engine, self.task = engine, task
        self.done = Result()
        self.batcher = Batcher()
        self.refs: dict[bool, list[Any]] = {False: [], True: []}

    def result(self, load: list[Any]) -> Result:
        task = self.task
        if task.crashes >= TRIES - 1 and len(load) > 1:  # the last try is alone, to find the item at fault
            return Result(more=[Work(task.kind, [one], 0, task.retries, task.crashes) for one in load])
        if task.crashes >= TRIES:
            return Result(self._failures(load, f"its worker died or hung on each of {TRIES} tries"))
        steps: dict[str, Callable[[list[Any]], Iterable[Found]]] = {
            "read": self._read,
            "land": self._land,
            "complete": lambda _: verdicts.complete(self.engine),
            "tool": self._call,
        }
        try:
            policy.admit(self.engine)
            for found in steps[task.kind](load):
                self._accept(found)
            self._spawn("land", [item.to_json() for item in self.batcher.flush()])
            for refs in self.refs.values():
                self._spawn("read", refs)
        except StoreError:
            raise
        except _Abandoned:
            pass
        except Exception as error:
            self._setback(load, error)
        return self.done

    def _read(self, load: list[Any]) -> Iterator[Found]:
        if len(load) == 1 or not load[0]["remote"]:
            yield from chain.from_iterable(map(self._read_one, load))
            return
        with ThreadPoolExecutor(len(load)) as pool:
            yield from chain.from_iterable(pool.map(lambda one: list(self._read_one(one)), load))

    def _read_one(self, one: dict[str, Any]) -> Iterator[Found]:
        ref = Ref.from_json(one)
        try:
            if not ref.remote and os.path.isabs(ref.location) and not os.path.lexists(ref.location):
                raise SourceError(f"the worker on {socket.gethostname()} cannot see this path")
            yield from sources.read(ref, self.engine)
        except StoreError:
            raise
        except Exception as error:
            self._setback([one], error)

    def _land(self, load: list[Any]) -> Iterable[Found]:
        items = [Item.from_json(one) for one in load]
        forgotten = set(tables.JOB_LOADS.get(self.engine.store, f"{self.task.job}/forgotten") or ())
        for item in items:  # what was forgotten after the job was queued no longer counts as handed in
            item.discovered |= not forgotten.isdisjoint(item.forgotten_as)
        outcomes, follow, _ = land(self.engine, items)
        return [*outcomes, *follow]

    def _call(self, load: list[Any]) -> Iterable[Found]:
        self.done.value = value = self.engine.tools.execute(self.engine, *load[0])
        if isinstance(value, dict) and value.get("status") == "failed":
            return self._failures(load, str(value.get("error") or "it failed"))
        if load[0][0] in ("ingest", "enqueue"):
            return [Outcome("failed", error["item"], error["reason"]) for error in value["errors"]]
        return []

    def _accept(self, found: Found) -> None:
        if isinstance(found, Item):
            self.done.newest = max(self.done.newest, found.published_at)
            if self.batcher.is_repeat(found):
                self.done.outcomes.append(Outcome("unchanged", found.id))
            else:
                self._spawn("land", [item.to_json() for item in self.batcher.add(found)])
        elif isinstance(found, Ref):
            self.refs[found.remote].append(found.to_json())
            if len(self.refs[found.remote]) >= REFS_PER_TASK:
                self._spawn("read", self.refs[found.remote])
                self.refs[found.remote] = []
        elif isinstance(found, Patch | Listing | Forget):
            settle(self.engine, found)
        elif isinstance(found, Checkpoint):
            self.done.checkpoints.append(found)
        else:
            self.done.outcomes.append(found)

    def _spawn(self, kind: Kind, load: list[Any]) -> None:
        if load and not claims.spawn(self.engine, self.task, Work(kind, orjson.loads(orjson.dumps(load, list)))):
            raise _Abandoned

    def _setback(self, load: list[Any], error: Exception) -> None:
        """A transient error is tried again later, after as long as the other side asked; any other fails at once."""
        settings, task = self.engine.settings.read(QueueSettings), self.task
        if isinstance(error, TransientError) and task.retries < settings.retries:
            delay = min(max(error.retry_after or 0, settings.backoff_seconds * 2**task.retries), LONGEST_WAIT_SECONDS)
            self.done.more.append(Work(task.kind, load, delay, task.retries + 1))
            self.done.setback = f"{reason(error)}; trying again in {delay:.0f} s"
        else:
            self.done.outcomes += self._failures(load, reason(error), isinstance(error, TransientError))

    def _failures(self, load: list[Any], why: str, transient: bool = False) -> list[Outcome]:
        names = [one.get("location") or one["id"] if isinstance(one, dict) else one[0] for one in load]
        return [Outcome("failed", name, why, transient=transient) for name in names or ["vectors"]]
