"""Watches: targets that are read again on a schedule.

A watch's row is the one place that keeps the credentials in its target's address, in `ref`.
"""

import os
import time
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from typing_extensions import TypedDict

from graftwork.access import grants
from graftwork.core import clock, project
from graftwork.core.actor import ActorContext
from graftwork.core.engine import Engine
from graftwork.core.items import Ref
from graftwork.core.report import printable
from graftwork.errors import NotFound, UsageError
from graftwork.graph import tables
from graftwork.graph.model import digest
from graftwork.graph.store import Store
from graftwork.jobs import health, queue
from graftwork.jobs.queue import Outbox, Request
from graftwork.jobs.records import Work, actor_from, actor_row, public

Row = dict[str, Any]


class Watch(TypedDict):
    id: str
    target: str
    owner: str
    """Whose rights it runs with."""
    every: str | None
    cron: str | None
    health: health.Health
    next_at: str
    last_success: str | None
    last_new_item: str | None
    last_error: str | None
    last_error_at: str | None


def id_of(engine: Engine, ref: Ref) -> str:
    return digest(ref.kind, ref.location if ref.remote else project.first_path(engine, ref.location))[:8]


def add(engine: Engine, target: str, ref: Ref, every: str | None, cron: str | None) -> Watch:
    """It is first due at once. Adding a target again changes its schedule, and keeps its cursor and history."""
    if bool(every) == bool(cron):
        raise UsageError("give a watch either an interval (--every 1h) or a cron expression (--cron '0 7 * * *')")
    store = engine.store
    id = id_of(engine, ref)
    given = {
        "id": id,
        "target": printable(target) if ref.remote else ref.location,
        "every": every,
        "cron": cron,
        "ref": replace(ref, discovered=True, watch=id).to_json(),
        "actor": actor_row(owner_for(engine, ref)),
        "asked_at": time.time(),
        "next_at": clock.now(),
    }
    _next_time(given, time.time())  # refuses a schedule that it cannot read

    def write() -> Row:
        row = (tables.WATCHES.get(store, id) or _no_history()) | given
        tables.WATCHES.put(store, {id: row})
        return row

    row = store.atomically(write)
    engine.notify([])  # an idle scheduler must look at the watches again
    return _public(row)


def watched_as(store: Store, target: str) -> Ref | None:
    """The reference of the one watch that is listed as this target, with the credentials that the list leaves out."""
    rows = [row for row in tables.WATCHES.all(store).values() if row["target"] == target.strip()]
    return Ref.from_json(rows[0]["ref"]) if len(rows) == 1 else None


def owner_for(engine: Engine, ref: Ref) -> ActorContext:
    """Whom the watch will run as. One that the operator added keeps its reach when a remote caller adds it again."""
    row = tables.WATCHES.get(engine.store, id_of(engine, ref))
    caller = engine.actor._replace(run="")
    if not row or not caller.remote:
        return caller
    owner = actor_from(row["actor"])
    if owner.remote or Ref.from_json(row["ref"]).read_as != ref.read_as:
        return caller
    return owner._replace(rights=owner.rights & caller.rights)


def listing(store: Store) -> list[Watch]:
    return sorted(map(_public, tables.WATCHES.all(store).values()), key=lambda watch: watch["target"])


def remove(store: Store, name: str) -> Watch:
    """By target, or by a unique start of its id. Its open jobs are cancelled, and what it brought stays."""

    def write() -> Row:
        row = _named(store, name)
        for job in tables.JOBS.all(store).values():
            if job["watch"] == row["id"]:
                queue.end(store, job, "cancelled")
        tables.WATCHES.delete(store, [row["id"]])
        return row

    return _public(store.atomically(write))


def fire(engine: Engine, now: float | None = None, even_early: bool = False) -> list[str]:
    """Queue a job for each due watch, and return their ids. However many times were missed, it runs once."""
    store = engine.store
    moment = now or time.time()

    def is_early(row: Row) -> bool:
        return bool(row["next_at"] > clock.stamp(moment))

    def due() -> list[Row]:
        rows = tables.WATCHES.all(store).values()
        return [row for row in rows if not is_early(row) or (even_early and _may_run_early(engine, row))]

    def write(outbox: Outbox) -> list[str]:
        ids = []
        for row in due():
            tables.WATCHES.put(store, {row["id"]: row | {"next_at": _next_time(row, moment)}})
            ids.append(queue.open_job(store, request_for(engine, row, is_early(row)), outbox))
        return ids

    return queue.transaction(engine, write) if due() else []


def next_due(store: Store) -> str | None:
    return min((row["next_at"] for row in tables.WATCHES.all(store).values()), default=None)


def request_for(engine: Engine, row: Row, is_early: bool) -> Request:
    """A watch's owner has agreed to pay on its schedule. So an early run spends only if its caller may."""
    asked_at = row.get("asked_at", 0.0)
    owner = grants.as_now(engine, actor_from(row["actor"]), asked_at)
    if is_early and "spend" not in engine.actor.rights:
        owner = owner.without("spend")
    name = printable(row["ref"]["location"])
    return Request(name, Work("read", [row["ref"]]), owner, asked_at, row["id"])


def _may_run_early(engine: Engine, row: Row) -> bool:
    return "spend" in engine.actor.rights or row["ref"]["kind"] != "x.search"


def _named(store: Store, name: str) -> Row:
    rows = list(tables.WATCHES.all(store).values())
    spellings = printable(name), os.path.realpath(os.path.expanduser(name))
    found = [row for row in rows if row["ref"]["location"] == name]
    found = found or [row for row in rows if row["target"] in spellings or row["id"].startswith(name)]
    if len(found) != 1:
        how_many = "more than one watch" if found else "no watch"
        raise NotFound(f"{printable(name)!r} names {how_many}; see `graftwork watch list`")
    return found[0]


def _no_history() -> Row:
    never = dict.fromkeys(["last_success", "last_new_item", "last_error", "last_error_at"])
    return never | {"created_at": clock.now(), "newest": "", "failing": False}


def _next_time(row: Row, now: float) -> str:
    if row["every"]:
        return clock.stamp(now + clock.duration(row["every"]))
    from cronsim import CronSim, CronSimError

    try:
        return clock.stamp(next(CronSim(row["cron"], datetime.fromtimestamp(now, UTC))))
    except (CronSimError, StopIteration) as error:
        raise UsageError(f"{row['cron']!r} is not a cron expression that ever fires: {error}") from error


def _public(row: Row) -> Watch:
    return public(row | {"health": health.of(row), "owner": row["actor"]["subject"]}, Watch)
