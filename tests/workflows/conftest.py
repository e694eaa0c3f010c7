import pytest

from graftwork.pipeline.workflows import GraphPlan, WorkflowStore
from tests.model_server import model_server
from tests.x.conftest import grok, token, web, x

__all__ = ["grok", "model_server", "token", "web", "x"]


@pytest.fixture
def save(engine):
    return lambda *steps, name="sample": WorkflowStore(engine).save_workflow(name, GraphPlan(steps))


def statuses(run):
    return {step["id"]: step["status"] for step in run["steps"]}


def step_of(run, id):
    return next(step for step in run["steps"] if step["id"] == id)
