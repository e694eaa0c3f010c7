"""Does queued work, through the same driver as an ingest in process."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

import orjson

from graftwork.access import grants, policy
from graftwork.core import leases
from graftwork.core.engine import Engine
from graftwork.core.items import Found, Item, Outcome
from graftwork.core.queue_settings import QueueSettings
from graftwork.errors import Abandoned, Denied, SourceError, StoreError, TransientError, reason
from graftwork.graph import tables
from graftwork.jobs import claims, queue
from graftwork.jobs.claims import TRIES, Claim, Result
from graftwork.jobs.records import Kind, Lane, Task, Work, actor_from
from graftwork.pipeline import following, sources
from graftwork.pipeline.checkpoints import EVERY_SOURCE
from graftwork.pipeline.driver import Driver, Reading, Setback, describe, read
from graftwork.pipeline.landing import land
from graftwork.text.credentials import without_credentials

REFS_PER_TASK = 16


def run_next(engine: Engine, lane: Lane, job_id: str = "") -> bool:
    """Run the lane's oldest ready task, of one job or of any. False if there was none."""
    return _run(engine, claims.claim_next(engine, lane, job_id))


def run_task(engine: Engine, key: str) -> bool:
    """Run this task. False if it is not ready, or is done already."""
    return _run(engine, claims.claim(engine, key))


def in_hand(engine: Engine) -> dict[int, Task]:
    """The tasks that this process is running."""
    return engine.cached("tasks in hand", None, dict)


def _run(engine: Engine, claim: Claim | None) -> bool:
    if claim is None:
        return False
    task = claim.task
    store = engine.store
    seconds = engine.settings.read(QueueSettings).lease_seconds
    held = in_hand(engine)
    try:
        held[id(task)] = task
        with leases.renewing(lambda: claims.renew(store, task, seconds), seconds), suppress(Abandoned):
            claims.finish(engine, task, _Queued(_view_for(engine, claim), claim).run())
    except BaseException as error:
        is_blameless = isinstance(error, StoreError) or not isinstance(error, Exception)
        give_up = claims.release if is_blameless else claims.forfeit
        with suppress(StoreError):
            give_up(store, task)
        raise
    finally:
        held.pop(id(task), None)
    return True


def _view_for(engine: Engine, claim: Claim) -> Engine:
    """The engine as the job's submitter, with the rights that they have now, for as long as the task is ours."""

    def ensure_wanted() -> None:
        if not claims.is_ours(engine.store, claim.task):
            raise Abandoned

    view = engine.acting_as(grants.as_now(engine, actor_from(claim.job["actor"]), claim.job["asked_at"]))
    view.ensure_wanted = ensure_wanted
    return view


class _Queued(Driver):
    """One task. The references and batches that it finds become further tasks of its job."""

    def __init__(self, engine: Engine, claim: Claim) -> None:
        super().__init__(engine)
        self.task = claim.task
        self.job = claim.job
        self.result = Result(checkpoints=self.checkpoints)
        self._remote: list[Reading] = []
        self._local: list[Reading] = []

    def run(self) -> Result:
        task = self.task
        load = queue.load_of(self.engine.store, self.job, task)
        if task.crashes >= TRIES - 1 and len(load) > 1:  # the last try is alone, to find the item at fault
            return Result(more=[Work(task.kind, [one], 0, task.retries, task.crashes) for one in load])
        if task.crashes >= TRIES:
            self._fail(load, f"its worker died or hung on each of {TRIES} tries")
            return self.result
        try:
            self._do(load)
        except StoreError:
            raise
        except Exception as error:
            self._retry_or_fail(load, error)
        self.result.newest = self.newest
        return self.result

    def read_later(self, reading: Reading) -> None:
        waiting = self._remote if reading.ref.remote else self._local
        waiting.append(reading)
        if len(waiting) >= REFS_PER_TASK:
            self._spawn_readings(waiting)

    def read_again(self, reading: Reading, setback: Setback, delay: float) -> bool:
        name, why = describe(reading, setback)
        return self._try_again([reading.to_json()], f"{name}: {why}", delay)

    def retries_of(self, reading: Reading) -> int:
        return self.task.retries

    def land_later(self, batch: list[Item]) -> None:
        self._spawn("land", [item.to_json() for item in batch])

    def count(self, outcomes: Iterable[Outcome]) -> None:
        self.result.outcomes += outcomes

    def _do(self, load: list[Any]) -> None:
        steps: dict[Kind, Callable[[list[Any]], None]] = {
            "read": self._read,
            "land": self._land,
            "complete": lambda _: self.complete(claims.targets_of(self.job)),
            "tool": self._call,
        }
        self._authorise()
        steps[self.task.kind](load)
        self.flush()
        self._spawn_readings(self._local)
        self._spawn_readings(self._remote)

    def _authorise(self) -> None:
        actor = self.engine.actor
        if not actor.rights:
            raise Denied(f"its owner, {actor.subject}, has been revoked; submit or add it again to take it over")
        if self.task.kind == "tool":
            return  # the tool's own rights are checked as it is called
        policy.authorise(self.engine, "ingest", ["write"])
        if self.job["watch"]:
            policy.permit(self.engine, "watch")

    def _read(self, load: list[Any]) -> None:
        readings = [Reading.from_json(row) for row in load]
        if len(readings) > 1 and readings[0].ref.remote:
            with ThreadPoolExecutor(len(readings)) as pool:
                finds = pool.map(lambda reading: list(self._finds(reading)), readings)
                for reading, found in zip(readings, finds, strict=True):
                    self.accept(found, reading)
        else:
            for reading in readings:
                self.accept(self._finds(reading), reading)
        if self.job["watch"] and any(reading.ref.watch for reading in readings) and not self.task.retries:
            self._follow_owed(self.job["watch"])

    def _finds(self, reading: Reading) -> Iterator[Found | Setback]:
        try:
            sources.require_visible(reading.ref)
        except SourceError as error:
            return iter([Setback(error, 0)])
        return read(self.engine, reading)

    def _follow_owed(self, watch_id: str) -> None:
        store = self.engine.store
        watch = tables.WATCHES.get(store, watch_id) or {}
        if owed := watch.get("owed"):
            self.follow(following.stored_links(store, owed))

    def _land(self, load: list[Any]) -> None:
        items = [Item.from_json(row) for row in load]
        forgotten = set(tables.JOB_LOADS.get(self.engine.store, f"{self.task.job}/forgotten") or ())
        for item in items:  # what was forgotten after the job was queued no longer counts as handed in
            if not forgotten.isdisjoint(item.forgotten_as):
                item.discovered = True
        self.take_landed(land(self.engine, items))

    def _call(self, load: list[Any]) -> None:
        [(tool, arguments)] = load
        self.result.value = self.engine.tools.execute(self.engine, tool, arguments)
        self.count(_failures_in(self.job["name"], self.result.value))

    def _spawn_readings(self, readings: list[Reading]) -> None:
        if readings:
            self._spawn("read", [reading.to_json() for reading in readings])
            readings.clear()

    def _spawn(self, kind: Kind, load: list[Any]) -> None:
        as_stored = orjson.loads(orjson.dumps(load, list))
        if not claims.spawn(self.engine, self.task, Work(kind, as_stored)):
            raise Abandoned

    def _retry_or_fail(self, load: list[Any], error: Exception) -> None:
        """For an error of the whole task. Its load may have come from any of the job's sources."""
        delay = self.engine.settings.read(QueueSettings).retry_delay(error, self.task.retries)
        if delay is not None and self._try_again(load, reason(error), delay):
            return
        if isinstance(error, TransientError | Denied):
            self.checkpoints.incomplete.add(EVERY_SOURCE)
        self._fail(load, reason(error))

    def _try_again(self, load: list[Any], why: str, delay: float) -> bool:
        if self.task.is_last_try:
            return False
        self.result.more.append(Work(self.task.kind, load, delay, self.task.retries + 1))
        self.result.setback = f"{why}; trying again in {delay:.0f} s"
        return True

    def _fail(self, load: list[Any], why: str) -> None:
        if self.task.kind == "read":
            names = [without_credentials(row["location"], row.get("secrets", ())) for row in load]
        elif self.task.kind == "land":
            names = [row["id"] for row in load]
        else:
            names = [self.job["name"]]
        self.count(Outcome("failed", name, why) for name in names)


def _failures_in(name: str, result: Any) -> list[Outcome]:
    """What a tool's result reports as failed: the whole call by its `status`, or else parts of it in `errors`."""
    if not isinstance(result, dict):
        return []
    if result.get("status") == "failed":
        return [Outcome("failed", name, str(result.get("error") or "it failed"))]
    if not result.get("failed"):
        return []
    return [Outcome("failed", error["item"], error["reason"]) for error in result.get("errors", ())]
