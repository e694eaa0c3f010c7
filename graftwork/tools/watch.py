from typing import Literal

from typing_extensions import TypedDict

from graftwork.access import policy
from graftwork.core.engine import Engine
from graftwork.core.tool import tool
from graftwork.errors import UsageError
from graftwork.graph import tables
from graftwork.jobs import feasibility, waiting, watches
from graftwork.jobs.records import Job
from graftwork.pipeline import sources
from graftwork.pipeline.ingest import reference


class Watches(TypedDict):
    watches: list[watches.Watch]
    jobs: list[Job]
    """Those that `run` ran."""
    follow_ups: list[Job]
    """The runs of self_evolution_v2 that followed them."""


@tool(lambda call: ["read"] if call["action"] == "list" else ["write"], destructive=True)
def watch(
    engine: Engine,
    action: Literal["list", "add", "remove", "run"] = "list",
    target: str | None = None,
    every: str | None = None,
    cron: str | None = None,
    kind: str | None = None,
    even_early: bool = False,
) -> Watches:
    """List, add or remove scheduled crawls of feeds, pages, folders and searches, or run those that are due.

    Args:
        target: What to watch. To remove a watch, its id will also do.
        every: An interval such as 30m, 1h or 7d. For `deps` it is 1d unless given.
        cron: A cron expression, in UTC.
        kind: Read the target as this kind, instead of going by its name and content.
        even_early: Run every watch, due or not. A search of X runs early only with the spend right.
    """
    if action == "list":
        return Watches(watches=watches.listing(engine.store), jobs=[], follow_ups=[])
    if action == "run":
        return _run(engine, even_early)
    if not target:
        raise UsageError(f"{action} needs a target")
    changed = watches.remove(engine.store, target) if action == "remove" else _add(engine, target, kind, every, cron)
    return Watches(watches=[changed], jobs=[], follow_ups=[])


def _add(engine: Engine, target: str, kind: str | None, every: str | None, cron: str | None) -> watches.Watch:
    policy.permit(engine, "ingest")
    is_deps = target.strip() == "deps"  # its reference carries settings, which may have changed
    watched = None if kind or is_deps else watches.watched_as(engine.store, target)
    ref = watched or reference(engine, target, kind)
    sources.permit(engine, ref)
    feasibility.require_runnable(engine.acting_as(watches.owner_for(engine, ref)), ref)
    if ref.kind == "deps" and not cron:
        every = every or "1d"
    return watches.add(engine, target, ref, every, cron)


def _run(engine: Engine, even_early: bool) -> Watches:
    left_over = [id for id, job in tables.JOBS.all(engine.store).items() if job["watch"]]
    ids = dict.fromkeys([*left_over, *watches.fire(engine, even_early=even_early)])
    jobs = waiting.run_here(engine, ids)
    is_served = engine.has_workers and engine.actor.remote  # then the server's own workers go on after this call
    follow_ups = [] if is_served else waiting.run_follow_ups(engine)
    return Watches(watches=watches.listing(engine.store), jobs=jobs, follow_ups=follow_ups)
