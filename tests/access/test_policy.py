import pytest

from graftwork import tools
from graftwork.access import policy
from graftwork.core.actor import ALL_RIGHTS, ActorContext
from graftwork.errors import Denied, UsageError
from graftwork.jobs import queue, waiting
from tests.agent.conftest import caller
from tests.conftest import embedded_only
from tests.engines import open_engine


def status(engine, tenant):
    return tools.execute(engine.acting_as(ActorContext("someone", ALL_RIGHTS, tenant)), "status", {})


def test_a_store_keeps_its_first_tenant(location):
    first = open_engine(location, policy_tenant="acme")
    tools.execute(first, "status", {})
    unconfigured, other = open_engine(location), open_engine(location, policy_tenant="globex")
    for engine in first, unconfigured:
        assert status(engine, "acme") == tools.execute(engine, "status", {})
        for stranger in "globex", "":
            with pytest.raises(policy.WrongTenant):
                status(engine, stranger)
    with pytest.raises(UsageError, match="another tenant"):
        status(other, "globex")
    for engine in first, unconfigured, other:
        engine.close()


@embedded_only
def test_a_store_without_a_tenant_refuses_one_and_the_check_makes_no_store(engine):
    with pytest.raises(policy.WrongTenant):
        status(engine, "acme")
    policy.admit(engine.acting_as(ActorContext("someone", ALL_RIGHTS)))
    assert not engine.has_store


@embedded_only
def test_a_missing_right_is_named(engine):
    reader = engine.acting_as(ActorContext("someone", frozenset({"read"})))
    with pytest.raises(Denied, match="review needs the write right"):
        tools.execute(reader, "review", {"id": "a", "decision": "accept"})


@embedded_only
def test_a_denied_tool_is_the_operators_alone_and_changes_the_version(location):
    engine = open_engine(location, policy_deny="status")
    with pytest.raises(Denied, match="policy denies status"):
        status(engine, "")
    assert tools.execute(engine, "status", {})["format"]
    assert policy.current(engine).version != policy.ActionPolicy().version


def test_a_queued_calls_result_is_for_its_caller_and_admins(engine):
    ann, bob = (caller(engine, "read", subject=name) for name in ("ann", "bob"))
    job = queue.submit_tool(ann, "status", {})
    waiting.run_here(engine, [job])
    for reader, sees in (ann, True), (engine, True), (bob, False):
        shown = [*reader.call("jobs")["jobs"], *reader.call("jobs", id=job)["jobs"]]
        shown.append(reader.call("graph_ingest", action="status", job_id=job))
        assert [bool(each["result"]) for each in shown] == [sees] * 3
