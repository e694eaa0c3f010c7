from pathlib import Path

import pytest

from graftwork.server.intents import routes, verbs
from graftwork.server.intents.arguments import KINDS
from tests.engines import open_engine


@pytest.fixture(scope="module")
def explain(tmp_path_factory):
    engine = open_engine(tmp_path_factory.mktemp("intents"))
    return lambda verb, intent, **hints: verbs.carry_out(engine, verb, intent, {"explain": True} | hints)


def test_requests_that_the_router_has_never_seen(explain):
    lines = Path(__file__).with_name("held_out_requests.txt").read_text().splitlines()
    requests = [line.split(" | ") for line in lines if not line.startswith("#")]
    assert not {text for _, _, text in requests} & {example for route in routes.every() for example in route.examples}
    right = sum(explain(verb, text)["routing"]["tool"] in wanted.split() for verb, wanted, text in requests)
    print(f"{right} of {len(requests)}")
    assert right / len(requests) >= 0.9


def test_every_route_fits_its_tool():
    for route in routes.every():
        fields = route.tool.input.model_json_schema()["properties"]
        assert {*route.fixed, *route.takes} <= fields.keys(), route.tool.name
        assert all(value in fields[name]["enum"] for name, value in route.fixed.items()), route.tool.name
        assert {kind.rstrip("?") for kind in route.takes.values()} <= KINDS.keys()


@pytest.mark.parametrize(
    ("verb", "intent", "arguments"),
    [
        ("find", "search for search engines", {"query": "search engines"}),
        ("find", 'top 3 results for "c++ modules"', {"query": "c++ modules", "top_k": 3}),
        ("find", "find papers from the last 2 weeks on jitter", {"query": "jitter", "since": "2w"}),
        ("ask", "what does `Pool.acquire` do?", {"symbol": "Pool.acquire"}),
        ("why", "what breaks if I change parse()?", {"action": "blast_radius", "node_id": "parse"}),
        ("ask", "run MATCH (n) RETURN count(n)", {"cypher": "MATCH (n) RETURN count(n)"}),
        ("ask", "what is related to Apache Kafka, 2 hops", {"entity": "Apache Kafka", "depth": 2}),
        ("ask", "classify this: Pools cut latency. A lot.", {"text": "Pools cut latency. A lot."}),
        ("write", "remember never to deploy on Fridays", {"content": "never to deploy on Fridays"}),
        (
            "write",
            "dismiss idea:1a2b because it is slow",
            {"decision": "dismiss", "id": "idea:1a2b", "reason": "it is slow"},
        ),
        ("act", "ingest https://example.org/a?b=1.", {"action": "ingest", "target_path": "https://example.org/a?b=1"}),
        (
            "manage",
            "watch arxiv:type inference every 2 days",
            {"action": "add", "target": "arxiv:type inference", "every": "2d"},
        ),
    ],
)
def test_arguments_are_drawn_from_the_words(explain, verb, intent, arguments):
    routed = explain(verb, intent)
    assert routed["routing"]["arguments"] == arguments and "needs" not in routed


@pytest.mark.parametrize(
    ("verb", "intent", "needs"),
    [
        ("act", "ingest my papers", {"target_path"}),
        ("ask", "classify this text", {"text"}),
        ("ask", "run a cypher query that counts the authors", {"cypher"}),
        ("write", "add an edge from concept:a to concept:b", {"rel_type"}),
        ("write", "remember this", {"content"}),
        ("manage", "delete that item", {"target"}),
    ],
)
def test_what_the_words_do_not_give_is_asked_for(explain, verb, intent, needs):
    assert explain(verb, intent)["needs"].keys() == needs
    assert "needs" not in explain(verb, intent, **dict.fromkeys(needs, "given"))


def test_no_guess_goes_into_a_change_that_runs_unconfirmed(explain):
    routed = explain("manage", "keep https://example.org/a, and delete the other", tool="forget")
    assert routed["needs"].keys() == {"target"}
