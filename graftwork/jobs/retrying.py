"""Running an ended job again from its start. What it has stored already is passed over as unchanged."""

import time

from graftwork.core.actor import ActorContext
from graftwork.core.engine import Engine
from graftwork.errors import UsageError
from graftwork.graph import tables
from graftwork.graph.store import Store
from graftwork.jobs import queue, watches
from graftwork.jobs.queue import Request
from graftwork.jobs.records import Job, Record, Work, actor_from


def retry(engine: Engine, id: str) -> Job:
    job = queue.find(engine.store, id)
    if not job["ended_at"]:
        raise UsageError(f"job {job['id']} is still {job['status']}")
    request = _request(engine, job)
    if job["report"]["partial"]:
        _forget_failed_pages(engine.store, job["report"]["notes"])
    again = queue.transaction(engine, lambda outbox: queue.open_job(engine.store, request, outbox))
    return queue.get(engine.store, again, engine.actor)


def _forget_failed_pages(store: Store, notes: list[str]) -> None:
    """A page that failed for good has a receipt, so that no later run asks for it. A retry is meant to ask."""
    named = {note.partition(": ")[0] for note in notes}
    failed = []
    for key, receipt in tables.RECEIPTS.all(store).items():
        if any(failure["item"] in named for failure in receipt.get("partial", ())):
            failed.append(key)
    tables.RECEIPTS.delete(store, failed)


def _request(engine: Engine, job: Record) -> Request:
    if watch := tables.WATCHES.get(engine.store, job["watch"] or ""):
        return watches.request_for(engine, watch, is_early=True)
    if not job["repeatable"]:
        raise UsageError(f"job {job['id']} was given a credential, which is not kept; submit it again")
    kind, load = job["first"]
    if kind == "tool":
        queue.authorise_call(engine, *load[0])
        return Request(job["name"], Work(kind, load), engine.actor, time.time())
    return Request(job["name"], Work(kind, load), _reader(engine.actor, job), time.time())


def _reader(caller: ActorContext, job: Record) -> ActorContext:
    """The caller; but an admin may have read again what the operator named, though it is private or a local file."""
    submitter = actor_from(job["actor"])
    if "admin" in caller.rights and not submitter.remote:
        return submitter._replace(rights=submitter.rights & caller.rights)
    return caller
