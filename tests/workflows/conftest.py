import pytest

from graftwork.workflows import GraphPlan, WorkflowStore
from tests.agent.conftest import authority, issuer, note, tracker
from tests.model_server import model_server
from tests.pipeline.x.conftest import grok, token, web, x

__all__ = ["authority", "grok", "issuer", "model_server", "note", "token", "tracker", "web", "x"]


@pytest.fixture
def save(engine):
    return lambda *steps, name="sample": WorkflowStore(engine).save_workflow(name, GraphPlan(steps))


def statuses(run):
    return {step["id"]: step["status"] for step in run["steps"]}


def step_of(run, id):
    return next(step for step in run["steps"] if step["id"] == id)
