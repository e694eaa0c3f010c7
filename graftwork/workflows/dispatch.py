"""Gives a task to the stored workflow that plainly fits it, or else to the expert."""

from graftwork.agent import runs, templates
from graftwork.agent.results import Result
from graftwork.core.engine import Engine
from graftwork.workflows.matching import fitting


def dispatch(engine: Engine, run_id: str, task: str) -> Result:
    # A step of a run is never given to a workflow by guess, since it could be that same workflow.
    may_run_workflow = "write" in engine.actor.rights and not engine.actor.run
    if may_run_workflow and (fit := fitting(engine, task)):
        return runs.by_workflow(engine, run_id, fit.workflow, fit.task)
    return runs.by_agent(engine, run_id, templates.load(engine, templates.BUNDLED.name), task)
