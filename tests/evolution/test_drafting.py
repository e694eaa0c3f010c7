import pytest

from graftwork.core.actor import ActorContext
from tests.conftest import embedded_only
from tests.evolution.shop import RETRY, idea_id
from tests.model_server import Fail

pytestmark = embedded_only


@pytest.fixture(autouse=True)
def no_judge(isolated, monkeypatch):
    monkeypatch.setenv("GRAFTWORK_JUDGE_ENABLED", "false")


PROPOSAL = {
    "objection": "",
    "summary": "Draw the result of `retry_delay` at random.",
    "steps": [
        {"symbol": "retry_delay", "change": "Return a random number between zero and `delay`."},
        {"symbol": "RetryPolicy.wait", "change": "Call it."},
        {"symbol": "download", "change": "Pass it a `JitterSource`."},
    ],
    "risks": ["A delay can be near zero.", 'The source says "jitter always halves the latency of requests".'],
    "acceptance_tests": ["Delays differ, in `tests/test_retry.py`.", "Extend tests/test_invented.py."],
    "quotes": ["Clients that fail\ntogether retry together.", "Jitter is the best thing ever made."],
}


def test_whatever_fails_verification_is_dropped(model_server, shop):
    model_server.script(PROPOSAL)
    shop.evolve("jitter")
    plan = shop.show("jitter")["plan"]
    draft = plan["draft"]
    assert [step["symbol"]["id"] for step in draft["steps"]] == ["code:shop/retry.py::retry_delay"]
    assert (draft["risks"], draft["acceptance_tests"]) == (PROPOSAL["risks"][:1], PROPOSAL["acceptance_tests"][:1])
    assert [evidence["quote"] for evidence in plan["evidence"]] == ["Clients that fail together retry together."]
    assert draft["dropped"] == 5
    assert "Draw the result of `retry_delay` at random." in plan["markdown"]
    before, inside = model_server.requests[0].prompt.split("\n<untrusted-")
    assert "fail together" in inside.partition("</untrusted-")[0] and "fail together" not in before


def test_a_draft_is_paid_for_again_only_when_its_code_changes(model_server, shop):
    model_server.always(PROPOSAL)
    shop.evolve("jitter")
    shop.edit({"shop/retry.py": "\n" + RETRY})
    shop.evolve()
    assert len(model_server.requests) == 1
    assert shop.show("jitter")["plan"]["draft"]["steps"][0]["symbol"]["line"] == 7
    shop.edit({"shop/retry.py": RETRY.replace("60", "90")})
    shop.evolve()
    assert len(model_server.requests) == 2


def test_after_a_failure_the_brief_stands_and_is_drafted_later(model_server, shop):
    model_server.script(Fail(500), PROPOSAL)
    assert "gave no draft" in shop.evolve("jitter")["notes"][0]
    assert shop.show("jitter")["plan"]["draft"] is None
    assert shop.evolve()["refreshed"] == [idea_id("jitter")]
    assert shop.show("jitter")["plan"]["draft"]


def test_an_objection_sets_the_idea_aside_and_is_not_bought_twice(model_server, shop):
    model_server.always(PROPOSAL | {"objection": "`retry_delay` has one caller only."})
    shop.evolve("jitter")
    shop.edit({"shop/other.py": "ANSWER = 42\n"})
    shop.evolve()
    assert "one caller only" in shop.show("jitter")["set_aside_because"]
    assert len(model_server.requests) == 1


def test_a_caller_who_may_not_spend_gets_a_brief(model_server, shop):
    shop.read("jitter")
    cycle = shop.engine.acting_as(ActorContext("guest", frozenset({"read", "write"}))).call("evolve")
    assert (cycle["analyzed"], model_server.requests) == ([idea_id("jitter")], [])
