from typing import Annotated

from annotated_types import Len
from typing_extensions import TypedDict

from graftwork.core.engine import Engine
from graftwork.core.items import Ref
from graftwork.core.report import Failure, failure_of
from graftwork.core.tool import tool
from graftwork.jobs import queue
from graftwork.pipeline.ingest import discover


class Queued(TypedDict):
    job_ids: list[str]
    failed: int
    errors: list[Failure]
    """Targets that could not be queued."""


@tool(["write"])
def enqueue(engine: Engine, targets: Annotated[list[str], Len(1, 10_000)], kind: str | None = None) -> Queued:
    """Queue targets for a worker to ingest, one job each. A target that is already queued keeps its job.

    Args:
        targets: Folders, files, URLs, searches, or `deps` for news of the project's dependencies.
        kind: Read them as this kind, instead of going by their name and content.
    """
    found = discover(engine, targets, kind)
    errors = [failure_of(one) for one in found if not isinstance(one, Ref)]
    ids = [queue.submit_ref(engine, one) for one in found if isinstance(one, Ref)]
    return Queued(job_ids=ids, failed=len(errors), errors=errors)
