import re
from collections.abc import Mapping
from typing import Any, Literal

from graftwork.access.limits import EXPERT
from graftwork.agent.results import Result, new_result
from graftwork.core.actor import Right
from graftwork.core.engine import Engine
from graftwork.core.tool import tool
from graftwork.errors import UsageError

REQUIRED = {"dispatch": "task", "execute_agent": "agent_name", "run_workflow": "name", "status": "run_id"}


def _needs(arguments: Mapping[str, Any]) -> list[Right]:
    """What a run does besides reading, it does only as far as the caller's other rights go."""
    return ["read", "write"] if arguments["action"] == "run_workflow" else ["read"]


@tool(_needs, destructive=True)
def graph_orchestrate(
    engine: Engine,
    action: Literal["dispatch", "execute_agent", "run_workflow", "status"],
    task: str = "",
    agent_name: str = "",
    name: str = "",
    run_id: str = "",
    queue: bool = False,
) -> Result:
    """Hand over open-ended work. dispatch: run the stored workflow that plainly fits the task, else ask the expert
    agent, which answers from the graph with checked citations. execute_agent: give the task to a named agent.
    run_workflow: run a named workflow. status: the result of an earlier or queued run.

    Args:
        task: The question or the work, in plain words.
        agent_name: For execute_agent: an agent template, such as graftwork-expert.
        name: For run_workflow: the workflow.
        run_id: For status: the run.
        queue: Leave the run to a worker, and return its run_id at once.
    """
    from graftwork.agent import runs, traces

    given = {"task": task, "agent_name": agent_name, "name": name, "run_id": run_id}
    if not given[REQUIRED[action]].strip():
        raise UsageError(f"graph_orchestrate: {action} needs {REQUIRED[action]}")
    if action == "status":
        return runs.status(engine, run_id)
    if run_id and not re.fullmatch(traces.PREFIX + "[0-9a-f]{16}", run_id):
        raise UsageError(f"graph_orchestrate: {action} makes its own run_id")
    if earlier := run_id and runs.finished(engine, run_id):
        return earlier
    return _start(engine, run_id or runs.new_id(), given | {"action": action}, queue)


def _start(engine: Engine, run_id: str, call: dict[str, str], queue: bool) -> Result:
    from graftwork.agent import runs, templates
    from graftwork.workflows import WorkflowStore
    from graftwork.workflows.dispatch import dispatch

    if call["action"] == "execute_agent":
        template = templates.load(engine, call["agent_name"])
        if queue:
            return runs.enqueue(engine, new_result(run_id, "agent", template.name), call)
        return runs.by_agent(engine, run_id, template, call["task"])
    if call["action"] == "run_workflow":
        WorkflowStore(engine).require(call["name"])
        if queue:
            return runs.enqueue(engine, new_result(run_id, "workflow", call["name"]), call)
        return runs.by_workflow(engine, run_id, call["name"], call["task"])
    if queue:
        return runs.enqueue(engine, new_result(run_id, "agent", EXPERT), call)
    return dispatch(engine, run_id, call["task"])
