import pytest

from graftwork.evolution import targets
from graftwork.graph.model import Node, where
from tests.conftest import embedded_only
from tests.evolution.shop import NOTES, RETRY, idea_id, note


def test_a_brief_has_the_claim_the_code_and_what_to_check(shop):
    cycle = shop.evolve("jitter")
    idea = shop.show("jitter")
    plan = idea["plan"]
    assert (idea["source"], idea["date"]) == ("https://notes.example/jitter", "2026-03-02")
    assert [evidence["quote"] for evidence in plan["evidence"]] == [NOTES["jitter"][1]]
    (target,) = plan["targets"]
    assert (target["name"], target["path"], target["line"]) == ("retry_delay", "shop/retry.py", 6)
    assert target["excerpt"] in RETRY
    assert [dependent["name"] for dependent in plan["dependents"]][:2] == ["with_retries", "download"]
    assert [test["name"] for test in plan["tests"]] == ["test_delay"]
    assert any("40%" in check for check in plan["checks"])
    assert any("tests/test_retry.py" in check for check in plan["checks"])
    assert any("jitter" in term for term in plan["prior"]["missing"])
    assert NOTES["jitter"][1] in plan["markdown"]
    radius = idea["blast_radius"]
    assert {node["role"] for node in radius["nodes"]} == {"target", "dependent", "test"}
    assert {"source": "code:shop/retry.py::with_retries", "target": target["id"]} in radius["edges"]
    (logged,) = shop.engine.store.select(where("EvolutionCycle"))
    assert (logged.id, logged.props["analyzed"]) == (cycle["cycle"], [idea["id"]])


@embedded_only
def test_a_long_text_is_quoted_in_whole_exact_sentences(shop):
    claim = "We propose a random retry delay, e.g. full jitter,\ninstead of plain exponential backoff."
    filler = "The workshop took place in a pleasant town by the sea, and lunch was served at noon. " * 12
    shop.evolve(note("long", "Jitter for retry delays", f"{filler}{claim} {filler}"))
    assert [evidence["quote"] for evidence in shop.show("long")["plan"]["evidence"]] == [claim]


@embedded_only
def test_what_has_no_place_or_is_done_is_set_aside_and_takes_no_slot(shop):
    cycle = shop.evolve("bread", "lru", "jitter", "fusion", limit=2)
    assert len(cycle["analyzed"]) == 2
    shop.evolve()
    assert sorted(shop.listed()) == ["fusion", "jitter"]
    assert "place in the code" in shop.show("bread")["set_aside_because"]
    assert "shop/memcache.py:5" in shop.show("lru")["set_aside_because"]
    wish = 'def put(cache, key):\n    """Add an entry to the cache."""\n    # TODO: least recently used eviction\n'
    shop.edit({"shop/memcache.py": wish})
    assert shop.evolve()["analyzed"] == [idea_id("lru")]


@embedded_only
def test_a_dependency_counts_only_where_it_is_named_as_one(shop):
    shop.evolve(
        note("lib", "Random retry delays", "For a rich choice of backoff delays between retries, use Tenacity."),
        note("repo", "jd/tenacity", "Send a failed request again until it succeeds.", "Repository"),
    )
    assert shop.show("lib")["plan"]["prior"]["dependencies"] == ["tenacity"]
    assert "already depends on" in shop.show("repo")["set_aside_because"]


def test_a_plan_is_refreshed_when_its_code_changes(shop):
    shop.evolve("jitter", "fusion")
    shop.review("jitter", "accept")
    assert shop.evolve()["refreshed"] == []
    shop.edit({"shop/retry.py": "\n\n" + RETRY.replace("retry_delay", "backoff_delay")})
    assert [shop.show(key)["plan"]["stale"] for key in ("jitter", "fusion")] == [True, False]
    assert shop.evolve()["refreshed"] == [idea_id("jitter")]
    idea = shop.show("jitter")
    (target,) = idea["plan"]["targets"]
    assert (idea["status"], idea["plan"]["stale"], target["name"], target["line"]) == (
        "accepted",
        False,
        "backoff_delay",
        8,
    )


@embedded_only
@pytest.mark.parametrize(("decision", "is_promised"), [("accept", True), ("dismiss", False)])
def test_a_fresh_plan_is_promised_only_where_evolve_makes_one(shop, decision, is_promised):
    shop.evolve("jitter")
    shop.review("jitter", decision)
    shop.edit({"shop/retry.py": "\n\n" + RETRY})
    assert ("refreshes it" in shop.show("jitter")["plan"]["markdown"]) == is_promised
    assert bool(shop.evolve()["refreshed"]) == is_promised


@embedded_only
def test_ideas_can_be_asked_for_by_file_or_folder(shop):
    shop.evolve("jitter", "fusion")
    for path in "shop/retry.py", "./shop/retry.py", str(shop.root / "shop/retry.py"):
        assert shop.listed(path=path) == ["jitter"]
    assert (len(shop.listed(path="shop/")), shop.listed(path="sho")) == (2, [])
    assert shop.call("ideas", limit=1)["truncated"]


@embedded_only
def test_relayed_text_is_never_quoted(shop):
    shop.evolve(note("jitter", text_origin="model"), note("post", "", NOTES["fusion"][1], text_origin="model"))
    for key, words in ("jitter", "fail together"), ("post", "need no scaling"):
        idea = shop.show(key)
        assert idea["relayed"] and idea["plan"]["evidence"] == []
        assert "relayed" in idea["markdown"]
        assert words not in idea["markdown"] + idea["prompt"]


def test_the_excerpt_of_a_class_is_its_code_and_not_its_methods_docstrings():
    prose = ["        Requeue each message on the broker."] * 20
    body = ["class Consumer:", "    def requeue(self):", '        """', *prose, '        """', *["        send()"] * 16]
    node = Node("code:a.py::Consumer", "Class", {"name": "Consumer", "path": "a.py", "line": 1})
    assert targets._target(node, body, {"messag", "broker"})["excerpt"] == "\n".join(body[-16:])
