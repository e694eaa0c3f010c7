from typing import Literal

from typing_extensions import TypedDict

from graftwork.core.engine import Engine
from graftwork.core.tool import tool
from graftwork.errors import UsageError
from graftwork.graph import tables
from graftwork.jobs import running, watches
from graftwork.jobs.records import Job
from graftwork.pipeline.ingest import reference

PATIENCE_SECONDS = 40
"""A retry that is further off than this is left to the next run."""


class Watches(TypedDict):
    watches: list[watches.Watch]
    jobs: list[Job]
    """Those that `run` ran."""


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
        every: An interval such as 30m, 1h or 7d.
        cron: A cron expression, in UTC.
        kind: Read the target as this kind, instead of going by its name and content.
        even_early: Run every watch, due or not. A search of X runs early only with the spend right.
    """
    if action in ("list", "run"):
        ran = _run(engine, even_early) if action == "run" else []
        return Watches(watches=watches.listing(engine.store), jobs=ran)
    if not target:
        raise UsageError(f"{action} needs a target")
    if action == "remove":
        return Watches(watches=[watches.remove(engine.store, target)], jobs=[])
    ref = reference(engine, target, kind)
    return Watches(watches=[watches.add(engine, target, ref, every, cron)], jobs=[])


def _run(engine: Engine, even_early: bool) -> list[Job]:
    left_over = [id for id, job in tables.JOBS.all(engine.store).items() if job["watch"]]
    ids = dict.fromkeys([*left_over, *watches.fire(engine, even_early=even_early)])
    return running.see_through(engine, ids, PATIENCE_SECONDS, here=True)
