from typing import Literal

from typing_extensions import TypedDict

from graftwork.core.engine import Engine
from graftwork.core.tool import Limit, tool
from graftwork.errors import UsageError
from graftwork.jobs import queue
from graftwork.jobs.records import Job, Status


class Jobs(TypedDict):
    jobs: list[Job]
    truncated: bool


@tool(lambda call: ["read"] if call["action"] == "list" else ["write"])
def jobs(
    engine: Engine,
    action: Literal["list", "retry", "cancel"] = "list",
    id: str | None = None,
    status: Status | None = None,
    limit: Limit = 100,
) -> Jobs:
    """List queued, running and ended jobs with their progress, or retry or cancel one.

    Args:
        id: A job's id, or a unique start of one. A retry is a new job, with its own id.
        status: List only jobs with this status.
    """
    if action == "list" and not id:
        found = queue.listing(engine.store, limit + 1, status, engine.actor)
        return Jobs(jobs=found[:limit], truncated=len(found) > limit)
    if not id:
        raise UsageError(f"{action} needs a job's id")
    if action == "retry":
        return Jobs(jobs=[queue.retry(engine, id)], truncated=False)
    job = queue.cancel(engine.store, id) if action == "cancel" else queue.get(engine.store, id, engine.actor)
    return Jobs(jobs=[job], truncated=False)
