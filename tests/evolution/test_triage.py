import pytest

from graftwork.core import project
from graftwork.errors import NotFound, UsageError
from graftwork.graph import tables
from tests.conftest import embedded_only
from tests.evolution.shop import idea_id, note

STEP = {"symbol": "retry_delay", "change": "Return a random number between zero and `delay`."}
RELEASE = """# fetchly 2.0

## Added

- Add a circuit breaker, which stops retrying requests to a host after repeated failures.
- Support stale-while-revalidate in the response cache, so that an expired entry is served while it is refreshed.
"""


def shortlisted(shop, **options):
    return [claim["item"].removeprefix("article:") for claim in shop.call("triage", **options)["claims"]]


def assess(shop, id, potential=0.9, reason="The delay has no random part.", **draft):
    return shop.call("assess", id=id, evolution_potential=potential, reason=reason, **draft)


def test_a_round_judges_each_claim_once_and_decides_nothing(shop):
    shop.read("jitter", "fusion")
    claims = {claim["item"]: claim for claim in shop.call("triage")["claims"]}
    jitter = claims["article:jitter"]
    assert "jitter" in jitter["text"] and "2**attempt" in jitter["code"][0]["excerpt"]
    assert shop.call("triage", limit=1)["truncated"]

    steps = [STEP, {"symbol": "RetryPolicy.wait", "change": "Call it."}]
    done = assess(shop, jitter["id"], steps=steps, risks=['It says "jitter always halves the latency of requests".'])
    assert [step["symbol"]["name"] for step in done["draft"]["steps"]] == ["retry_delay"]
    assert (done["status"], done["draft"]["risks"], done["draft"]["dropped"]) == ("analyzed", [], 2)
    assert shortlisted(shop) == ["fusion"]

    project.change(shop.engine, threshold=0.5)
    assert assess(shop, claims["article:fusion"]["id"], 0.1, "The scores share a scale.")["idea"] is None
    assert (shortlisted(shop), shop.listed()) == ([], ["jitter"])

    shop.edit({"shop/other.py": "x = 1\n"})
    shop.evolve()
    shown = shop.show("jitter")
    assert "An agent's model says: The delay has no random part." in shown["why"]
    assert shown["plan"]["draft"] == done["draft"]
    assert shown["decisions"] == [] and not tables.DECISIONS.all(shop.engine.store)

    shop.call("forget", target="article:fusion")
    assert [kept["item"] for kept in tables.JUDGEMENTS.all(shop.engine.store).values()] == ["article:jitter"]


@embedded_only
def test_the_claims_of_one_item_are_judged_apart(shop):
    shop.read(note("release", "fetchly 2.0", RELEASE))
    first, second = shop.call("triage")["claims"]
    assess(shop, first["id"], 0.2)
    assert [(claim["id"], claim["evolution_potential"]) for claim in shop.call("triage")["claims"]] == [
        (second["id"], second["evolution_potential"])
    ]
    assert assess(shop, second["idea"])["id"] == second["id"]
    with pytest.raises(NotFound):
        assess(shop, "article:release#claim:invented")


@embedded_only
def test_a_claim_just_under_the_bar_can_become_an_idea(shop):
    shop.read("fusion")
    (claim,) = shop.call("triage")["claims"]
    project.change(shop.engine, threshold=claim["evolution_potential"] + 0.01)
    assert shop.listed() == [] and shop.call("triage")["claims"][0]["idea"] is None
    assert assess(shop, claim["id"], 1.0)["status"] == "pending" and shop.listed() == ["fusion"]


@embedded_only
def test_the_users_decisions_stand_and_a_bad_answer_loses_nothing(shop):
    shop.evolve("jitter", "fusion")
    shop.review("jitter", "accept")
    shop.review("fusion", "dismiss")
    assert shortlisted(shop) == []
    with pytest.raises(UsageError, match="the user's decision stands"):
        assess(shop, idea_id("fusion"))
    for wrong in {"potential": 7}, {"reason": "]["}:
        with pytest.raises(UsageError):
            assess(shop, idea_id("jitter"), **wrong)
    good = assess(shop, idea_id("jitter"), 0.0, steps=[STEP])
    invented = assess(shop, idea_id("jitter"), steps=[{"symbol": "nowhere", "change": "Change it."}])
    assert (good["status"], invented["draft"]) == ("accepted", good["draft"])
    assert "No step is kept" in invented["notes"][0]


@embedded_only
def test_the_llm_is_not_asked_what_the_agent_has_answered(model_server, shop):
    without_spend = shop.engine.acting_as(shop.engine.actor._replace(rights=frozenset({"read", "write"})))
    shop.engine, engine = without_spend, shop.engine
    shop.read("jitter")
    assess(shop, idea_id("jitter"), steps=[STEP])
    engine.evolve()
    assert model_server.requests == []
