from typing import Annotated, Any, Literal

from annotated_types import Ge
from typing_extensions import TypedDict

from graftwork.core.engine import Engine
from graftwork.core.tool import Limit, tool
from graftwork.errors import UsageError
from graftwork.workflows import GraphPlan, SkillCompiler, WorkflowStore, resume_run, run_workflow, traces
from graftwork.workflows.library import Summary
from graftwork.workflows.skills import Compiled

Action = Literal["list", "show", "save", "compile", "run", "resume", "status", "runs"]
READING = ("list", "show", "status", "runs")
REQUIRED = {
    "show": ["name"],
    "save": ["name", "plan"],
    "compile": ["skill_dir"],
    "run": ["name"],
    "resume": ["run_id"],
    "status": ["run_id"],
}


class Workflows(TypedDict):
    workflows: list[Summary]
    truncated: bool


class Shown(Summary):
    plan: dict[str, Any]


class Runs(TypedDict):
    runs: list[traces.RunSummary]
    truncated: bool


@tool(lambda call: ["read"] if call["action"] in READING else ["read", "write"], destructive=True)
def workflow(
    engine: Engine,
    action: Action = "list",
    name: str = "",
    task: str = "",
    run_id: str = "",
    version: Annotated[int, Ge(1)] | None = None,
    queue: bool = False,
    plan: dict[str, Any] | None = None,
    description: str = "",
    skill_dir: str = "",
    limit: Limit = 100,
) -> traces.Run | Shown | Compiled | Workflows | Runs:
    """List, show, save or run workflows, which are graphs of steps that call tools; compile a SKILL.md folder into one;
    or list, inspect and resume runs. Built in: x_research, knowledge_assimilation, self_evolution_v2 and
    implement_accepted. Each step needs the rights of its own tool.

    Args:
        name: The workflow, for show, save and run; for runs, only those of this workflow.
        task: For run: what `${task}` stands for, such as the topic to search.
        run_id: For status and resume.
        version: For show and run: an earlier version instead of the latest.
        queue: For run and resume: leave it to a worker, and return at once.
        plan: For save: {"steps": [{"id", "tool", "arguments", "depends_on"}]}; `${ID.key}` is an earlier result.
        description: For save.
        skill_dir: For compile: the folder that holds SKILL.md.
        limit: For list and runs.
    """
    given = {"name": name, "plan": plan, "skill_dir": skill_dir, "run_id": run_id}
    if missing := [argument for argument in REQUIRED.get(action, ()) if not given[argument]]:
        raise UsageError(f"workflow: {action} needs {' and '.join(missing)}")
    library = WorkflowStore(engine)
    match action:
        case "list":
            every = library.list_workflows()
            return Workflows(workflows=every[:limit], truncated=len(every) > limit)
        case "show" | "save":
            if action == "save":
                library.save_workflow(name, GraphPlan.from_json(plan or {}), description)
            summary, found = library.require(name, version if action == "show" else None)
            return Shown(**summary, plan=found.to_json())
        case "compile":
            return SkillCompiler.compile_skill(skill_dir, engine)
        case "run":
            return run_workflow(engine, name, task, version, queue)
        case "resume":
            return resume_run(engine, run_id, queue)
        case "status":
            return traces.run_status(engine, run_id)
        case "runs":
            runs = traces.recent_runs(engine, name, limit + 1)
            return Runs(runs=runs[:limit], truncated=len(runs) > limit)
