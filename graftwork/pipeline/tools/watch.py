from typing import Literal

from typing_extensions import TypedDict

from graftwork.errors import SourceError, UsageError
from graftwork.pipeline import sources
from graftwork.pipeline.engine import Engine
from graftwork.pipeline.jobs import watches
from graftwork.pipeline.tool import tool


class Watches(TypedDict):
    watches: list[watches.Watch]
    job_ids: list[str]


@tool(lambda call: ["read"] if call["action"] == "list" else ["write"])
def watch(
    engine: Engine,
    action: Literal["list", "add", "remove", "run"] = "list",
    target: str | None = None,
    every: str | None = None,
    cron: str | None = None,
    kind: str | None = None,
) -> Watches:
    """List, add or remove scheduled crawls of feeds, pages, folders and searches, or queue those that are due.

    Args:
        target: What to watch. To remove a watch, its id will also do.
        every: An interval such as 30m, 1h or 7d.
        cron: A cron expression, in UTC.
        kind: Read the target as this kind, instead of going by its name and content.
    """
    if action in ("list", "run"):
        ids = watches.fire(engine) if action == "run" and engine.has_store else []
        return Watches(watches=watches.listing(engine.store) if engine.has_store else [], job_ids=ids)
    if not target:
        raise UsageError(f"{action} needs a target")
    if action == "remove":
        return Watches(watches=[watches.remove(engine.store, target)], job_ids=[])
    try:
        ref = sources.discover(engine, target, kind)
    except SourceError as error:
        raise SourceError(f"{target}: {error}") from error
    return Watches(watches=[watches.add(engine, target, ref, every, cron)], job_ids=[])
