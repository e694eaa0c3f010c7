"""Runs: each is held to its limits, ends done, partial or failed, and leaves a trace."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NotRequired, TypedDict

from graftwork import llm
from graftwork.access import limits, policy
from graftwork.agent import extract, failures, traces
from graftwork.agent.results import Result, new_result
from graftwork.agent.templates import NAME, Template
from graftwork.agent.traces import Call, Failure, Trace
from graftwork.core.engine import Engine
from graftwork.errors import Denied, GraftworkError, NotFound, StoreError, UsageError, reason
from graftwork.graph import tables
from graftwork.graph.model import digest


class _Record(TypedDict):
    caller: str
    result: Result
    job: NotRequired[str]
    """Until the run has ended."""


def new_id() -> str:
    return traces.PREFIX + os.urandom(8).hex()


def by_agent(engine: Engine, run_id: str, template: Template, task: str) -> Result:
    if not llm.available(engine):
        result = new_result(run_id, "extract", template.name)
        with _recorded(engine, result) as (engine, trace, _):
            extract.answer(engine, task.strip() or template.role, result, trace)
        return result
    llm.require(engine)
    from graftwork.agent.conversation import Conversation
    from graftwork.llm import models

    result = new_result(run_id, "agent", template.name)
    with _recorded(engine, result) as (engine, trace, allowance):
        conversation = Conversation(engine, template, allowance, result, trace)
        models.finish(conversation.hold(task.strip() or f"Carry out your role: {template.role}"))
    return result


def by_workflow(engine: Engine, run_id: str, name: str, task: str) -> Result:
    result = new_result(run_id, "workflow", name)
    with _recorded(engine, result) as (engine, trace, _):
        call = Call("workflow")
        trace.calls.append(call)
        run = engine.tools.execute(engine, call.tool, {"action": "run", "name": name, "task": task})
        call.outcome = "done"
        call.seconds = time.time() - trace.started
        trace.steps = len(run["steps"])
        _adopt(result, run)
        if result["failed"]:
            trace.failures.add(Failure("step"))
    return result


def enqueue(engine: Engine, pending: Result, arguments: dict[str, Any]) -> Result:
    from graftwork.jobs.queue import submit_tool

    store = engine.store
    run_id = pending["run_id"]
    job = submit_tool(engine, "graph_orchestrate", arguments | {"run_id": run_id})
    pending["status"] = "queued"
    record = {"caller": _caller(engine, run_id), "result": pending, "job": job}
    # A quick worker may have written the result already.
    store.atomically(lambda: tables.AGENT_RUNS.put(store, {run_id: tables.AGENT_RUNS.get(store, run_id) or record}))
    return pending


def finished(engine: Engine, run_id: str) -> Result | None:
    """The result of an earlier try, so that a job that is delivered twice pays once."""
    record = _record(engine, run_id)
    return record["result"] if record and "job" not in record else None


def status(engine: Engine, run_id: str) -> Result:
    if not run_id.startswith(traces.PREFIX):
        run = engine.tools.execute(engine, "workflow", {"action": "status", "run_id": run_id})
        result = new_result(run_id, "workflow", run["workflow"])
        _adopt(result, run)
        return result
    if (record := _record(engine, run_id)) is None:
        raise NotFound(f"there is no run {run_id!r}")
    result = record["result"]
    if "job" not in record:
        return result
    from graftwork.jobs import queue

    job = queue.get(engine.store, record["job"])
    if job["status"] in ("queued", "running"):
        result["status"] = "queued" if job["status"] == "queued" else "running"
        return result
    _fail(result, job["error"] or f"its job was {job['status']}")
    return finished(engine, run_id) or result


@contextmanager
def _recorded(engine: Engine, result: Result) -> Iterator[tuple[Engine, Trace, limits.Allowance]]:
    """A failure inside the block becomes the result's. A caller's own mistake is raised, and leaves no trace."""
    trace = Trace(policy.current(engine).version)
    with limits.allow(engine, result["run_id"]) as (within, allowance):
        try:
            limits.check(within)
            yield within, trace, allowance
        except (StoreError, UsageError, NotFound, Denied):
            raise
        except GraftworkError as error:
            _fail(result, reason(error))
            if isinstance(error, limits.LimitReached):
                trace.failures.add(Failure(error.limit))
            elif isinstance(error, llm.ModelFailed):
                trace.failures.add(Failure("model"))
    result["cost_usd"] = round(allowance.usd, 6)
    _write(engine, result, trace, allowance.limits.keep_days)


def _write(engine: Engine, result: Result, trace: Trace, keep_days: float) -> None:
    store = engine.store
    run_id = result["run_id"]
    now = time.time()
    handler = result["name"] if NAME.fullmatch(result["name"]) else f"workflow {traces.reference(result['name'])}"
    patch = traces.trace_patch(trace, result, handler, now)
    patch.state[tables.AGENT_RUNS.at(run_id)] = {"caller": _caller(engine, run_id), "result": result}

    def write() -> None:
        store.apply([*traces.expired(store, now - keep_days * 86400), patch])
        for failure in sorted(trace.failures):
            failures.note(store, handler, failure, run_id, now)

    store.atomically(write)


def _record(engine: Engine, run_id: str) -> _Record | None:
    """A run's answer is for its caller, and for admins."""
    record: _Record | None = tables.AGENT_RUNS.get(engine.store, run_id) if engine.has_store else None
    if record and record["caller"] != _caller(engine, run_id) and "admin" not in engine.actor.rights:
        raise Denied(f"{run_id} is another caller's run")
    return record


def _caller(engine: Engine, run_id: str) -> str:
    return digest(run_id, engine.actor.subject)


def _adopt(result: Result, run: dict[str, Any]) -> None:
    """Take a workflow's outcome as the result's."""
    result["workflow"] = run
    if run["status"] in ("failed", "interrupted"):
        faults = [f"{step['id']}: {step['reason']}" for step in run["steps"] if step["status"] == "failed"]
        _fail(result, "; ".join(faults) or f"the workflow's run is {run['status']}")
    else:
        result["status"] = run["status"]


def _fail(result: Result, error: str) -> None:
    result["status"] = "failed"
    result["failed"] = True
    result["error"] = error
