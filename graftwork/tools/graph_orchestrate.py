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
    from graftwork.agent import runs, templates, traces
    from graftwork.workflows import WorkflowStore

    given = {"task": task, "agent_name": agent_name, "name": name, "run_id": run_id}
    if not given[REQUIRED[action]].strip():
        raise UsageError(f"graph_orchestrate: {action} needs {REQUIRED[action]}")
    if action == "status":
        return runs.status(engine, run_id)
    if run_id and not re.fullmatch(traces.PREFIX + "[0-9a-f]{16}", run_id):
        raise UsageError(f"graph_orchestrate: {action} makes its own run_id")
    if earlier := run_id and runs.finished(engine, run_id):
        return earlier
    run_id = run_id or runs.new_id()
    template = templates.load(engine, agent_name) if action == "execute_agent" else None
    if action == "run_workflow":
        WorkflowStore(engine).require(name)
    if queue:
        handler = template.name if template else name or EXPERT
        pending = new_result(run_id, "workflow" if action == "run_workflow" else "agent", handler)
        return runs.enqueue(engine, pending, given | {"action": action})
    if template:
        return runs.by_agent(engine, run_id, template, task)
    if action == "run_workflow":
        return runs.by_workflow(engine, run_id, name, task)
    from graftwork.workflows.dispatch import dispatch

    return dispatch(engine, run_id, task)
