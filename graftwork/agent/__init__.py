"""The expert agent: its models, templates, toolsets, runs and traces."""

from typing import TYPE_CHECKING

from graftwork.core.engine import Engine
from graftwork.errors import GraftworkError

if TYPE_CHECKING:
    from graftwork.agent.results import Result


def carry_out(engine: Engine, task: str) -> "Result":
    """Do a workflow's step in prose. Only a model can, so no extract stands in for one; a failure is raised."""
    from graftwork import llm
    from graftwork.access import limits, policy
    from graftwork.agent import runs, templates

    policy.authorise(engine, "graph_orchestrate", ["read", "spend"])
    llm.require(engine)
    template = templates.load(engine, engine.settings.read(limits.AgentSettings).prose_steps)
    result = runs.by_agent(engine, runs.new_id(), template, task)
    if result["failed"]:
        raise GraftworkError(f"{result['error']} ({result['run_id']})")
    if result["undone"]:
        fix = "name an agent that has them as prose_steps under [agent]"
        raise GraftworkError(f"{template.name} lacks the tools for this step ({result['answer']}); {fix}")
    return result
