"""What `deps` does with the work that GitHub's rate limit leaves."""

import pytest

from graftwork.cli import run
from graftwork.pipeline.ingest import ingest
from tests.conftest import embedded_only
from tests.pipeline.sources.dependency_services import release
from tests.pipeline.sources.test_deps import app, many, services, take
from tests.web_server import Reply

__all__ = ["app", "services"]
pytestmark = embedded_only


@pytest.fixture(autouse=True)
def three_behind(app, services, monkeypatch):
    monkeypatch.setattr("graftwork.pipeline.ingest.PATIENCE_SECONDS", 0)
    services.releases |= {f"team/{name}": [release("v1.1")] for name in many(app, services, 3)}


@pytest.mark.parametrize("requests_left", [0, 1])
def test_the_command_goes_on_and_says_what_is_left_and_what_to_do(
    location, services, monkeypatch, capsys, requests_left
):
    monkeypatch.setenv("GRAFTWORK_STORE", location)
    services.requests_left = requests_left
    assert run(["ingest", "deps", "--no-embed"]) == 0
    printed = capsys.readouterr().out
    assert f"skipped {3 - requests_left}: a dependency's release notes are put off" in printed
    assert "again in an hour, or set GRAFTWORK_GITHUB_TOKEN" in printed


@pytest.mark.parametrize("status", [401, 503])
def test_any_other_trouble_with_github_is_a_failure(engine, services, status):
    services.api.routes["*"] = Reply(status=status)
    assert take(engine)["failed"] == 3


def test_a_worker_gets_the_error_on_which_its_job_waits(engine, services):
    services.requests_left = 0
    as_a_worker = engine.acting_as(engine.actor)
    report = ingest(as_a_worker, ["deps"], embed=False)
    assert (report["skipped"], report["failed"]) == (0, 3)
    assert all("rate limit is reached for" in error["reason"] for error in report["errors"])
