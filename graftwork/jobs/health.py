"""What a watch's runs say of its health, and which links they still owe."""

import time
from collections.abc import Collection
from typing import Any, Literal

from graftwork.core import clock
from graftwork.core.report import SCORED_LOW, Report, total
from graftwork.graph import tables
from graftwork.graph.store import Store
from graftwork.jobs.records import Record
from graftwork.pipeline.checkpoints import EVERY_SOURCE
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
    if watch := _watch_of(store, job):
        watch["owed"] = _owed(watch.get("owed", {}), incomplete)
        report = job["report"]
        trouble = job["error"] or (_teasers(report) if report["partial"] else None)
        _record(store, watch, job, trouble)


def record_wait(store: Store, job: Record) -> None:
    """What is left of the job waits long for another try. Its watch must not look well meanwhile."""
    if watch := _watch_of(store, job):
        _record(store, watch, job, job["error"])


def _record(store: Store, watch: dict[str, Any], job: Record, trouble: str | None) -> None:
    report = job["report"]
    now = clock.now()
    watch["degraded"] = bool(trouble)
    watch["failing"] = bool(trouble) and report["failed"] == job["progress"]
    watch["newest"] = max(watch["newest"], job["newest"])
    if not watch["failing"]:
        watch["last_success"] = now
    if trouble:
        watch["last_error"] = trouble
        watch["last_error_at"] = now
    if report["added"] or report["updated"] or report["skipped_because"].get(SCORED_LOW):
        watch["last_new_item"] = now
    tables.WATCHES.put(store, {watch["id"]: watch})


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
    if EVERY_SOURCE in incomplete:  # the run may not have come to them
        return before
    items = [source.removeprefix(MARK) for source in incomplete if source.startswith(MARK)]
    runs = {item: before.get(item, 0) + 1 for item in items}
    return {item: tried for item, tried in runs.items() if tried < RUNS_FOR_A_LINK}
