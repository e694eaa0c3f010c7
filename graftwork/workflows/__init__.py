"""Workflows: graphs of steps that call tools, their versions, their recorded runs, and skills compiled into them."""

from graftwork.workflows.library import WorkflowStore, get_workflow_plan
from graftwork.workflows.plan import GraphPlan, Step
from graftwork.workflows.runner import resume_run, run_workflow
from graftwork.workflows.skills import SkillCompiler
from graftwork.workflows.traces import Run, run_status

__all__ = [
    "GraphPlan",
    "Run",
    "SkillCompiler",
    "Step",
    "WorkflowStore",
    "get_workflow_plan",
    "resume_run",
    "run_status",
    "run_workflow",
]
