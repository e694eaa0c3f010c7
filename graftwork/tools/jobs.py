from typing import Literal

from typing_extensions import TypedDict

from graftwork.core.engine import Engine
from graftwork.core.tool import Limit, tool
from graftwork.errors import UsageError
from graftwork.jobs import queue, retrying
from graftwork.jobs.records import Job, Status


class Jobs(TypedDict):
    jobs: list[Job]
    truncated: bool


@tool(lambda call: ["read"] if call["action"] in ("list", "failures") else ["write"])
def jobs(
    engine: Engine,
    action: Literal["list", "failures", "retry", "cancel"] = "list",
    id: str | None = None,
    status: Status | None = None,
    limit: Limit = 100,
) -> Jobs:
    """List jobs with their progress, give all of one job's failures, or retry or cancel one.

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
        return Jobs(jobs=[retrying.retry(engine, id)], truncated=False)
    act = {"list": queue.get, "failures": queue.with_every_failure, "cancel": queue.cancel}[action]
    return Jobs(jobs=[act(engine.store, id, engine.actor)], truncated=False)
