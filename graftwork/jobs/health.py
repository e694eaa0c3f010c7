"""What a watch's runs say of its health, and which links they still owe."""

import time
from collections.abc import Collection
from typing import Any, Literal

from graftwork.core import clock
from graftwork.core.report import SCORED_LOW, Report, total
from graftwork.graph import tables
from graftwork.graph.store import Store
from graftwork.jobs.records import Record
from graftwork.pipeline.following import MARK

Health = Literal["waiting", "ok", "degraded", "stale", "failing"]
STALE_SECONDS = 21 * 86_400
RUNS_FOR_A_LINK = 10
"""How many of a watch's runs try again what one of its items links to, since its cursor has moved past that item."""


def of(watch: dict[str, Any]) -> Health:
    if watch["failing"]:
        return "failing"
    if watch.get("degraded"):
        return "degraded"
    if not watch["last_success"]:
        return "waiting"
    return "stale" if _is_stale(watch) else "ok"


def error_of(report: Report) -> str | None:
    """Why a job with this report has failed, if it has."""
    if report["errors"]:
        first = report["errors"][0]
        return f"{first['item']}: {first['reason']}"
    if report["partial"] and report["partial"] >= total(report):
        return _teasers(report)
    return None


def record_run(store: Store, job: Record, incomplete: Collection[str]) -> None:
    """Inside the transaction that ends the job. `incomplete` has the sources that might work another time."""
    watch = _watch_of(store, job)
    if not watch:
        return
    report = job["report"]
    now = clock.now()
    watch["failing"] = 0 < report["failed"] == job["progress"]
    watch["degraded"] = bool(report["failed"] or report["partial"])
    watch["newest"] = max(watch["newest"], job["newest"])
    watch["owed"] = _owed(watch.get("owed", {}), incomplete)
    if not watch["failing"]:
        watch["last_success"] = now
    if watch["degraded"]:
        watch["last_error"] = job["error"] or _teasers(report)
        watch["last_error_at"] = now
    if report["added"] or report["updated"] or report["skipped_because"].get(SCORED_LOW):
        watch["last_new_item"] = now
    tables.WATCHES.put(store, {watch["id"]: watch})


def record_wait(store: Store, job: Record) -> None:
    """A part of the job waits long for another try. Its watch must not look well until the job ends."""

    def write() -> None:
        if not (watch := _watch_of(store, job)):
            return
        has_nothing_else = job["tasks_left"] == 1 and not job["progress"]
        watch.update(failing=has_nothing_else, degraded=True, last_error=job["error"], last_error_at=clock.now())
        tables.WATCHES.put(store, {watch["id"]: watch})

    if job["watch"]:
        store.atomically(write, keys=[tables.WATCHES.at(job["watch"])])


def _watch_of(store: Store, job: Record) -> dict[str, Any] | None:
    return tables.WATCHES.get(store, job["watch"]) if job["watch"] else None


def _is_stale(watch: dict[str, Any]) -> bool:
    """A source that answers but has had nothing new for weeks must not pass for a quiet day."""
    long_ago = clock.stamp(time.time() - STALE_SECONDS)
    last_sign = watch["last_new_item"] or watch["created_at"]
    return bool(last_sign < long_ago or "" < watch["newest"] < long_ago)


def _teasers(report: Report) -> str:
    return f"only the feed's own words are kept for {report['partial']} of {total(report)} items; their pages failed"


def _owed(before: dict[str, int], incomplete: Collection[str]) -> dict[str, int]:
    """The items whose links could not be read, each with the number of runs that have tried."""
    items = [source.removeprefix(MARK) for source in incomplete if source.startswith(MARK)]
    runs = {item: before.get(item, 0) + 1 for item in items}
    return {item: tried for item, tried in runs.items() if tried < RUNS_FOR_A_LINK}
