"""The job that follows an ingest which brought new candidates: the workflow that turns them into plans."""

import time

from graftwork.access import policy
from graftwork.core.actor import ActorContext
from graftwork.core.engine import Engine
from graftwork.core.queue_settings import QueueSettings
from graftwork.graph import tables
from graftwork.graph.model import where
from graftwork.graph.store import Store
from graftwork.jobs import queue
from graftwork.jobs.queue import Outbox, Request
from graftwork.jobs.records import Record, Work, actor_from, tasks_of

WORKFLOW = "self_evolution_v2"
CALL = ["workflow", {"action": "run", "name": WORKFLOW}]


def queue_after(engine: Engine, job: Record, outbox: Outbox) -> None:
    """Inside the transaction that ends the job."""
    if request := _request(engine, actor_from(job["actor"]), job["asked_at"]):
        queue.open_job(engine.store, request, outbox)


def queue_now(engine: Engine) -> None:
    """For an ingest that was no job."""
    if request := _request(engine, engine.actor, time.time()):
        queue.transaction(engine, lambda outbox: queue.open_job(engine.store, request, outbox))


def bring_forward(store: Store) -> list[str]:
    """Make the open follow-up jobs ready now, and return their ids. Their delay is only for more work to gather."""

    def write() -> list[str]:
        ids = _open_ids(store)
        for id in ids:
            for task in tasks_of(store, id):
                if not task.lease and not task.retries:
                    task.not_before = time.time()
                    task.save(store)
        return ids

    return store.atomically(write) if _open_ids(store) else []


def _open_ids(store: Store) -> list[str]:
    return [id for id, job in tables.JOBS.all(store).items() if job["name"] == WORKFLOW]


def _request(engine: Engine, actor: ActorContext, asked_at: float) -> Request | None:
    settings = engine.settings.read(QueueSettings)
    if not settings.evolve or not _may_plan(engine, actor) or not _has_new_candidates(engine.store):
        return None
    # A caller that may only write still gets plans, and the workflow reads them back.
    actor = actor._replace(rights=actor.rights | {"read"}, run="")
    return Request(WORKFLOW, Work("tool", [CALL], settings.evolve_delay_seconds), actor, asked_at)


def _may_plan(engine: Engine, actor: ActorContext) -> bool:
    denied = policy.current(engine).deny if actor.remote else ()
    return "write" in actor.rights and "workflow" not in denied and "evolve" not in denied


def _has_new_candidates(store: Store) -> bool:
    """Not by the report: a batch whose worker died after storing it counts as unchanged the second time."""
    new = where("EvolutionCandidate", status="pending").having("compared", "missing")
    return bool(store.select(new, limit=1, fields=["name"]))
