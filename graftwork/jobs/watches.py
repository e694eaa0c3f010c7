"""Watches: targets that are read again on a schedule."""

import os
import time
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any, Literal

from typing_extensions import TypedDict

from graftwork.core import clock
from graftwork.core.engine import Engine
from graftwork.core.items import Ref
from graftwork.core.report import SCORED_LOW, shown
from graftwork.errors import NotFound, UsageError
from graftwork.graph import tables
from graftwork.graph.model import digest
from graftwork.graph.store import Store
from graftwork.jobs import queue
from graftwork.jobs.records import LANES, Record, actor_from, actor_row, public

STALE_SECONDS = 21 * 86_400
Health = Literal["waiting", "ok", "stale", "failing"]


class Watch(TypedDict):
    id: str
    target: str
    every: str | None
    cron: str | None
    health: Health
    next_at: str
    last_success: str | None
    last_new_item: str | None
    last_error: str | None
    last_error_at: str | None


def add(engine: Engine, target: str, ref: Ref, every: str | None, cron: str | None) -> Watch:
    """It is first due at once. Adding a target again changes its schedule, and keeps its cursor and history."""
    if bool(every) == bool(cron):
        raise UsageError("give a watch either an interval (--every 1h) or a cron expression (--cron '0 7 * * *')")
    store, id = engine.store, digest(ref.kind, ref.location)[:8]
    watched = replace(ref, discovered=True, watch=id)
    new = {"id": id, "target": shown(target) if ref.remote else ref.location, "every": every, "cron": cron}
    new_row = new | {"ref": watched.to_json(), "actor": actor_row(engine.actor), "next_at": clock.now()}
    _next_time(new_row, time.time())
    blank = dict.fromkeys(["last_success", "last_new_item", "last_error", "last_error_at"])
    history = blank | {"created_at": clock.now(), "newest": "", "failing": False}
    store.atomically(lambda: tables.WATCHES.put(store, {id: (tables.WATCHES.get(store, id) or history) | new_row}))
    return _public(tables.WATCHES.require(store, id))


def listing(store: Store) -> list[Watch]:
    return sorted(map(_public, tables.WATCHES.all(store).values()), key=lambda watch: watch["target"])


def remove(store: Store, name: str) -> Watch:
    """By target, or by a unique start of its id. What it brought stays."""
    spellings = shown(name), os.path.realpath(os.path.expanduser(name))
    found = [watch for watch in listing(store) if watch["target"] in spellings or watch["id"].startswith(name)]
    if len(found) != 1:
        raise NotFound(f"{name!r} names {'more than one watch' if found else 'no watch'}; see `graftwork watch list`")
    tables.WATCHES.delete(store, [found[0]["id"]])
    return found[0]


def fire(engine: Engine, now: float | None = None, even_early: bool = False) -> list[str]:
    """Queue a job for each due watch, and return their ids. However many times were missed, it runs once.

    A watch's owner has agreed to pay on its schedule. So an early run spends only if its caller may.
    """
    store, now, may_spend = engine.store, now or time.time(), "spend" in engine.actor.rights

    def is_early(row: dict[str, Any]) -> bool:
        return bool(row["next_at"] > clock.stamp(now))

    def is_due(row: dict[str, Any]) -> bool:
        return not is_early(row) or (even_early and (may_spend or row["ref"]["kind"] != "x.search"))

    def write() -> list[str]:
        ids = []
        for id, row in tables.WATCHES.all(store).items():
            if is_due(row):
                tables.WATCHES.put(store, {id: row | {"next_at": _next_time(row, now)}})
                actor = actor_from(row["actor"])
                if is_early(row) and not may_spend:
                    actor = actor._replace(rights=actor.rights - {"spend"})
                ids.append(queue.submit_ref(queue.quietly(engine, actor), Ref.from_json(row["ref"]), id))
        return ids

    return queue.announced(engine, write, LANES) if any(map(is_due, tables.WATCHES.all(store).values())) else []


def record_run(store: Store, job: Record) -> None:
    """Inside the transaction that ends the job."""
    if not (row := job["watch"] and tables.WATCHES.get(store, job["watch"])):
        return
    report, now = job["report"], clock.now()
    row["failing"] = bool(report["failed"]) and report["failed"] == job["progress"]
    row["newest"] = max(row["newest"], job["newest"])
    if not row["failing"]:
        row["last_success"] = now
    if report["failed"]:
        row["last_error"], row["last_error_at"] = job["error"], now
    if report["added"] or report["updated"] or report["skipped_because"].get(SCORED_LOW):
        row["last_new_item"] = now
    tables.WATCHES.put(store, {row["id"]: row})


def _next_time(row: dict[str, Any], now: float) -> str:
    if row["every"]:
        return clock.stamp(now + clock.duration(row["every"]))
    from cronsim import CronSim, CronSimError

    try:
        return clock.stamp(next(CronSim(row["cron"], datetime.fromtimestamp(now, UTC))))
    except (CronSimError, StopIteration) as error:
        raise UsageError(f"{row['cron']!r} is not a cron expression that ever fires: {error}") from error


def _public(row: dict[str, Any]) -> Watch:
    """A source that answers but has had nothing new for weeks is stale, so that it cannot pass for a quiet day."""
    last_sign = row["last_new_item"] or row["created_at"]
    stale = min(last_sign, row["newest"] or last_sign) < clock.stamp(time.time() - STALE_SECONDS)
    health = "failing" if row["failing"] else "waiting" if not row["last_success"] else "stale" if stale else "ok"
    return public(row | {"health": health}, Watch)
