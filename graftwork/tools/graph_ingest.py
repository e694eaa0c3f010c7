from typing import Annotated, Literal

from annotated_types import Interval

from graftwork.core.engine import Engine
from graftwork.core.tool import tool
from graftwork.errors import UsageError
from graftwork.jobs import queue, waiting
from graftwork.jobs.records import Job
from graftwork.pipeline.ingest import reference


class Ingest(Job):
    job_id: str


@tool(lambda call: ["read"] if call["action"] == "status" else ["write"])
def graph_ingest(
    engine: Engine,
    action: Literal["ingest", "ingest_knowledge_pack", "status"] = "ingest",
    target_path: str | None = None,
    job_id: str | None = None,
    wait: Annotated[float, Interval(ge=0, le=600)] = 20,
) -> Ingest:
    """Ingest a folder, file, URL, search or knowledge pack into the graph. A short ingest returns its report; a long
    one returns while it runs, with a job_id to ask the status of.

    Args:
        target_path: What to ingest.
        job_id: The job whose status is wanted.
        wait: Seconds to wait for an ingest to end.
    """
    if action == "status":
        if not job_id:
            raise UsageError("status needs a job_id")
        return _with_job_id(queue.get(engine.store, job_id, engine.actor))
    if not target_path:
        raise UsageError(f"{action} needs a target_path")
    ref = reference(engine, target_path, "pack" if action == "ingest_knowledge_pack" else None)
    ids = [queue.submit_ref(engine, ref)]
    follow = waiting.wait_for if engine.has_workers or not wait else waiting.run_here
    [job] = follow(engine, ids, wait)
    return _with_job_id(job)


def _with_job_id(job: Job) -> Ingest:
    return Ingest(**job, job_id=job["id"])
